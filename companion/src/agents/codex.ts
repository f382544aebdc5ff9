import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Config } from '../base/config/config.ts';
import { parseJson } from '../base/files/json.ts';
import { withScratchFolder } from '../base/files/scratch.ts';
import type { Agent, Session, Terms } from './agent.ts';
import { cutShort, type Ending } from './ending.ts';
import { supervise } from './supervise.ts';

export type CodexSettings = Pick<Config, 'codex_model' | 'codex_effort' | 'codex_timeout_minutes'>;

export interface CodexCall {
  cwd: string;
  prompt: string;
  /** More flags for `codex exec`. */
  args: string[];
}

const eventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('item.completed'),
    item: z.object({ type: z.string(), text: z.string().optional(), command: z.string().optional() }),
  }),
  z.object({ type: z.literal('turn.completed') }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

/** Runs `codex exec` in its read-only sandbox. It spends a ChatGPT allowance, so its cost counts as nothing. */
export async function runCodex(call: CodexCall, terms: Terms, settings: CodexSettings): Promise<Session> {
  const model = ['-m', settings.codex_model, '-c', `model_reasoning_effort=${settings.codex_effort}`];
  const sandbox = ['-s', 'read-only', '-c', 'approval_policy="never"', '--ephemeral', '--skip-git-repo-check'];
  let text = '';
  let ending: Ending | undefined;
  const exit = await supervise({
    ...terms,
    timeoutMs: Math.min(terms.timeoutMs, settings.codex_timeout_minutes * 60_000),
    program: 'codex',
    args: ['exec', '--json', ...model, ...sandbox, ...call.args, '--', '-'],
    cwd: call.cwd,
    env: { ...terms.env, GH_TOKEN: undefined, GITHUB_TOKEN: undefined },
    input: call.prompt,
    onLine(line) {
      terms.record?.(line);
      const event = eventSchema.safeParse(parseJson(line)).data;
      if (event?.type === 'turn.completed') ending = { kind: 'answered', text, structured: parseJson(text) };
      if (event?.type === 'turn.failed') ending = { kind: 'failed', reason: `codex failed: ${event.error.message}` };
      if (event?.type === 'item.completed' && event.item.type === 'agent_message') text = event.item.text ?? '';
      if (event?.type === 'item.completed' && event.item.command) terms.onToolCall?.(event.item.command);
      return ending ? 'finished' : 'working';
    },
  });
  ending ??= cutShort(exit) ?? { kind: 'failed', reason: `codex ended without an answer. ${exit.complaint}`.trim() };
  return { ending, usd: 0, turns: 1, model: 'codex', denials: [] };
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
