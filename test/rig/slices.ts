// Scripts a run's sessions by what each request says, so a script holds whatever order, or how often, they come in.
//
//   const sessions = scriptSessions(({ phase, kind }) => finish({ [`${phase}.js`]: '' }));
//   const model = await startModel({ steps: [sessions.step] });
//
// The script is asked once for each session, and answers with that session's steps: see model.ts.

import { posix } from 'node:path';
import { codexRuns } from './codex.ts';

export const bash = (command: string, more = {}) => ({ tool: 'Bash', input: { command }, ...more });
export const result = (line: string, summary = '') => ({ text: `${summary}\nYAH-RESULT: ${line}`.trim() });

const writing = (files: Record<string, string>) =>
  Object.entries(files).map(([path, text]) =>
    bash(`mkdir -p ${posix.dirname(path)} && cat > ${path} <<'FILE'\n${text.trimEnd()}\nFILE`),
  );

/** Writes the files, and wraps as the skill says to. */
export function finish(
  files: Record<string, string>,
  { done = true, message = `Write ${Object.keys(files)[0]}`, next = 'Go on', summary = '' } = {},
) {
  const wrap = `yah wrap --stdin${done ? ' --done' : ''} <<'EOF'\n${message}\nNext: ${next}\nEOF`;
  return [...writing(files), bash(wrap), result(done ? 'phase-done' : 'progress', summary)];
}

/** Writes the files and only says how it went, which leaves the commit and the checks to the driver. */
export const claim = (files: Record<string, string>, line = 'phase-done') => [...writing(files), result(line)];

export function verdict(findings = [], more = {}) {
  const input = { done_when_met: true, findings, summary: 'Read it all.', verdict: findings.length ? 'block' : 'pass' };
  return [{ tool: 'StructuredOutput', input: { ...input, ...more } }, { text: 'Done.' }];
}

/** Every string in a request's messages. */
export function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  return value && typeof value === 'object' ? Object.values(value).map(textOf).join('\n') : '';
}

/** The same step, as Codex's model would take it. */
function forCodex(step) {
  if (step.tool === 'StructuredOutput') return { text: JSON.stringify(step.input) };
  return step.tool === 'Bash' ? codexRuns(step.input.command) : step;
}

/** How many steps the model has taken in this conversation. */
const repliesIn = ({ messages, input }) =>
  (messages ?? input).filter(({ role, type }) => role === 'assistant' || type === 'custom_tool_call').length;

const sinceLastReply = ({ messages }) => messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);

export function scriptSessions(script) {
  const byId = new Map();
  /**
   * `{ phase, kind, agent, text, body, isResumed }` for each session. `text` is all that its first request said, less
   * the earlier conversation of one that is resumed.
   */
  const seen = [];
  const begin = async (body) => {
    const text = textOf(body.messages ? [body.system, sinceLastReply(body)] : body.input);
    const [, phase, slice] = text.match(/(?:<command-args>|# Your slice: )(\S+) ([\w-]+)/) ?? [];
    const isJudge = body.text?.format || body.tools?.some(({ name }) => name === 'StructuredOutput');
    const agent = body.messages ? 'claude' : 'codex';
    const session = {
      phase,
      kind: slice ?? (isJudge ? 'judge' : 'critique'),
      agent,
      text,
      body,
      isResumed: repliesIn(body) > 0,
    };
    seen.push(session);
    return (await script(session)) ?? [result(`blocked the script has no ${session.kind} session`)];
  };
  const step = async (body) => {
    const id = body.prompt_cache_key ?? JSON.parse(body.metadata.user_id).session_id;
    if (!byId.has(id)) byId.set(id, { script: begin(body), earlier: repliesIn(body) });
    const steps = await byId.get(id).script;
    const next = steps[Math.min(repliesIn(body) - byId.get(id).earlier, steps.length - 1)];
    const reply = await (typeof next === 'function' ? next(body) : next);
    return body.messages ? reply : forCodex(reply);
  };
  return {
    step: Object.assign(step, { repeat: true }),
    seen,
    /** Such as `['P1 build', 'judge']`. */
    names: () => seen.map(({ phase, kind }) => [phase, kind].filter(Boolean).join(' ')),
  };
}
