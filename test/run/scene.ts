// A small project with a plan, a scripted model and, unless told otherwise, a GitHub stand-in.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { findFamily } from '../../companion/src/agents/processes.ts';
import { githubForTest, modelForTest, sandboxForTest } from '../rig/for-test.ts';
import { claim, scriptSessions } from '../rig/slices.ts';

/** The project's one check, which fails while a file named `broken` exists. */
const CHECK = 'test ! -e broken';

/** The rails let a new head settle for some seconds before they merge it, which these tests need not wait for. */
const aMinuteAgo = () => Date.now() - 60_000;

/** Each phase adds a file of its own. */
export const building = ({ phase }) => claim({ [`src/${phase}.js`]: `// ${phase}` });

export function planOf(phases: number, fields = '') {
  const lines = Array.from(
    { length: phases },
    (_, index) => `- [ ] P${index + 1} Part ${index + 1} | branch shop/p${index + 1}${fields}`,
  );
  return `## Plan: Shop (plan.md)\n${lines.join('\n')}\n`;
}

export async function scene({
  script = building,
  phases = 1,
  state = planOf(phases),
  plan = '# Shop\n\n### P1 Part 1\nDone when: part 1 exists.\n',
  policy = '',
  files = {},
  config = {},
  github: hosted = {},
  headers = {},
  /** A run judges by default. Here that is left to the tests which are about it, since it costs a session a phase. */
  isJudged = config.ultracode === true,
  /** A family of models that the account does not have. */
  lacksModel = undefined,
  /** The steps for Codex, in order. Without them it follows `script`, as Claude does. */
  codex = undefined,
  sandbox = sandboxForTest(),
} = {}) {
  const rules = files['.github/yah.yml'] ?? `commands: { test: ${CHECK} }\n${policy}`;
  const judge = isJudged || /^judge:/m.test(rules) ? '' : 'judge: off\n';
  const repo = await sandbox.repo({ 'plan.md': plan, ...files, '.github/yah.yml': judge + rules });
  repo.write({ 'STATE.md': state });
  sandbox.data.write({ 'config.json': JSON.stringify(config) });
  const sessions = scriptSessions(script);
  const answer = (body) => {
    if (lacksModel && body.model.includes(lacksModel))
      return { status: 404, error: { type: 'not_found_error', message: `model: ${body.model}` } };
    return body.messages || !codex ? sessions.step(body) : codex.shift();
  };
  const step = Object.assign(answer, { repeat: true });
  const model = await modelForTest(sandbox, { steps: [step], headers });
  const github = hosted ? await githubForTest(sandbox, { ci: 'true', now: aMinuteAgo, ...hosted }) : undefined;
  await github?.adopt(repo);
  const runs = join(sandbox.data.path, 'runs');
  return {
    sandbox,
    repo,
    /** The first build clone, once a run has made it. */
    clone: sandbox.at(`${repo.path}.worktrees/build-1`),
    model,
    github,
    sessions,
    run: (...args: string[]) => withItsWayOn(repo.yah(['run', ...args]), args),
    phases: async () => JSON.parse((await repo.yah(['plan', 'show', '--json'])).stdout).phases,
    /** The state of each status on a branch or commit, by context. */
    statuses: (ref: string) => Object.fromEntries(github.statuses(ref).map(({ context, state }) => [context, state])),
    /** Every file that runs have written in the data folder, by name. */
    logs: () =>
      Object.fromEntries(
        readdirSync(runs)
          // A running driver renames these away at any moment.
          .filter((name) => !name.endsWith('.tmp'))
          .map((name) => [name, readFileSync(join(runs, name), 'utf8')]),
      ),
  };
}

/** Every run of every test is held to this: a stop or a refusal is followed by a command that goes on. */
function withItsWayOn(running, args: string[]) {
  const checked = running.then((ended) => {
    const said = ended.all.slice(Math.max(0, ended.all.lastIndexOf('stop, exit ')));
    if (args.includes('--json')) return ended;
    if (said.startsWith('stop, exit ')) expect(said).toMatch(/^\[yah\] Next: .*`yah [^`]+`/m);
    else if (ended.exitCode === 5 && !said.startsWith('error:')) expect(said).toMatch(/`yah [^`]+`/);
    return ended;
  });
  Object.defineProperty(checked, 'exitCode', { get: () => running.exitCode });
  return Object.assign(checked, { pid: running.pid, stdout: running.stdout, kill: (signal) => running.kill(signal) });
}

/** The limit only ends a hang, and is within the test's own so that the failure names this line. */
export const until = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 240_000, interval: 50 });

/** The pids of the processes whose environment names this sandbox. */
export async function processesIn(sandbox): Promise<number[]> {
  return (await findFamily({ mark: `HOME=${sandbox.home}` })).map(({ pid }) => pid);
}
