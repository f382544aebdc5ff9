import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../base/config/config.ts';
import { parseJson } from '../base/files/json.ts';
import { withScratchFolder } from '../base/files/write.ts';
import type { Agent, Session, Terms } from './agent.ts';
import { costOf, endingOfFailure, parseCodexEvent, toolCallIn } from './codex-stream.ts';
import { cutShort, type Ending } from './ending.ts';
import { supervise } from './supervise.ts';

export type CodexSettings = Pick<Config, 'codex_model' | 'codex_effort' | 'codex_timeout_minutes' | 'codex_prices'>;

export interface CodexCall {
  cwd: string;
  prompt: string;
  /** More flags for `codex exec`. */
  args: string[];
}

/** The whole command line of a session, whose prompt comes on stdin. */
export function codexArgs(args: string[], { codex_model, codex_effort }: CodexSettings): string[] {
  const model = ['-m', codex_model, '-c', `model_reasoning_effort=${codex_effort}`];
  const unattended = ['-c', 'approval_policy="never"', '--ephemeral', '--skip-git-repo-check'];
  return ['exec', '--json', ...model, ...unattended, ...args, '--', '-'];
}

/** Asks Codex one thing, in its read-only sandbox. */
export function runCodex(call: CodexCall, terms: Terms, settings: CodexSettings): Promise<Session> {
  const timeoutMs = Math.min(terms.timeoutMs, settings.codex_timeout_minutes * 60_000);
  return holdCodexSession({ ...call, args: ['-s', 'read-only', ...call.args] }, { ...terms, timeoutMs }, settings);
}

/** Runs `codex exec` to its end. The call's flags say what it may touch. */
export async function holdCodexSession(call: CodexCall, terms: Terms, settings: CodexSettings): Promise<Session> {
  let text = '';
  let usd = 0;
  let turns = 1;
  let hasStarted = false;
  let ending: Ending | undefined;
  const exit = await supervise({
    ...terms,
    program: 'codex',
    args: codexArgs(call.args, settings),
    cwd: call.cwd,
    env: { ...terms.env, GH_TOKEN: undefined, GITHUB_TOKEN: undefined },
    input: call.prompt,
    onLine(line) {
      terms.record?.(line);
      const event = parseCodexEvent(line);
      hasStarted ||= event !== undefined;
      if (event?.type === 'turn.failed') ending = endingOfFailure(event.error.message, Date.now());
      if (event?.type === 'turn.completed') {
        ending = { kind: 'answered', text, structured: parseJson(text) };
        usd = costOf(event.usage, settings.codex_prices);
      }
      if (event?.type === 'item.completed') {
        const toolCall = toolCallIn(event.item);
        if (event.item.type === 'agent_message') text = event.item.text ?? '';
        if (toolCall) {
          turns++;
          terms.onToolCall?.(toolCall);
        }
      }
      return ending ? 'finished' : 'working';
    },
  });
  ending ??=
    cutShort(exit) ??
    (hasStarted
      ? { kind: 'failed', reason: `codex ended without an answer. ${exit.complaint}`.trim() }
      : { kind: 'cannot-start', reason: `codex did not start. ${exit.complaint}`.trim() });
  return { ending, usd, turns, model: 'codex', denials: [] };
}

export function codexAgent(settings: CodexSettings): Agent {
  return {
    name: `codex ${settings.codex_effort}`,
    ask: ({ cwd, material, instructions, schema }, terms) =>
      withScratchFolder((scratch) => {
        const args = ['-c', 'web_search="disabled"', '-c', 'project_doc_max_bytes=0'];
        if (schema) {
          writeFileSync(join(scratch, 'schema.json'), JSON.stringify(schema));
          args.push('--output-schema', join(scratch, 'schema.json'));
        }
        return runCodex({ cwd, args, prompt: `${material}\n\n${instructions}` }, terms, settings);
      }),
  };
}
