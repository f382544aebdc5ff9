// What runs and sessions leave on a machine, in the formats that yah and Claude Code write.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from '../../rig/project.ts';
import { responseLine } from '../../rig/session.ts';
import { AREAS, THINGS } from '../notes.ts';

const DAY_MS = 86_400_000;
const RUNS_A_DAY = 5;
const SESSIONS_A_RUN = 10;
const WORDS = AREAS.flatMap((area) => THINGS.map((thing) => area + thing));

const lines = (entries: object[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');

/** The books, the usage log and the setbacks of `days` days. Every setback is a finding in other words. */
export function writeRunLogs(sandbox, repo, planFile: string, days: number) {
  const [books, setbacks, usage] = [[], [], ['date,time,five_hour_pct,week_pct,week_pace_pct,model']];
  for (let run = 0; run < days * RUNS_A_DAY; run++) {
    const at = Date.now() - days * DAY_MS + (run * DAY_MS) / RUNS_A_DAY;
    const common = { at, project: 'shop', plan: `${repo.path}: ${planFile}` };
    const phase = `P${(run % 10) + 1}`;
    books.push({ type: 'run', id: `run-${run}`, ...common });
    for (let session = 0; session < SESSIONS_A_RUN; session++) {
      const kind = ['build', 'fix', 'judge'][session % 3];
      const begun = {
        type: 'session',
        id: `${run}-${session}`,
        ...common,
        run: `run-${run}`,
        phase,
        kind,
        model: 'opus',
      };
      books.push(begun, { ...begun, usd: 0.7, ms: 200_000, result: 'answered' });
    }
    books.push({ type: 'run', id: `run-${run}`, ...common, ms: 2_400_000, exit: 0, closed: [phase] });
    const words = Array.from({ length: 12 }, (_, word) => WORDS[(run * (word + 1) + word * (run >> 7)) % WORDS.length]);
    setbacks.push({ at, branch: `old/${run}`, source: 'judge', subject: 'src/cart/f1.js', detail: words.join(' ') });
    if (run % RUNS_A_DAY === 0) usage.push(`${new Date(at).toISOString().slice(0, 10)},12:00,31,48,52,opus`);
  }
  sandbox.data.write({ 'runs/spend.jsonl': lines(books), 'usage-log.csv': `${usage.join('\n')}\n` });
  repo.write({ '.git/yah/setbacks.jsonl': lines(setbacks) });
}

/** A captured turn over and over, with a tool's output and a new response after each. Returns the file's path. */
export function writeTranscript(sandbox, session: string, megabytes: number) {
  const path = join(sandbox.env.CLAUDE_CONFIG_DIR, 'projects/shop', `${session}.jsonl`);
  const output = { type: 'user', message: { content: [{ type: 'tool_result', content: 'a line\n'.repeat(2000) }] } };
  const turn = readFileSync(projectPath('test/fixtures/transcript/main.jsonl'), 'utf8') + lines([output]);
  sandbox.at(sandbox.root).write({ [path]: '' });
  for (let index = 0; index * turn.length < megabytes * 2 ** 20; index++)
    appendFileSync(path, turn + responseLine(90_000, { id: `msg_${index}` }));
  return path;
}
