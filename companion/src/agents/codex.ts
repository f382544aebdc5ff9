// Runs `codex exec`, and finds out beforehand whether it could log in and start its sandbox.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse as parseToml } from 'smol-toml';
import type { Config } from '../base/config/config.ts';
import { quietly, Refusal } from '../base/errors.ts';
import { asText, parseJson } from '../base/files/json.ts';
import { expandHome } from '../base/files/paths.ts';
import { commandOf } from '../base/files/program.ts';
import { readIfPresent } from '../base/files/read.ts';
import { withScratchFolder } from '../base/files/write.ts';
import { type Agent, cutShort, type Ending, isInterruption, type Session, type Terms } from './agent.ts';
import { readOnlyFlags, sandboxFlags } from './codex-sandbox.ts';
import { ASSUMED_PRICES, assumedCostOf, costOf, endingOfFailure, parseCodexEvent, toolCallIn } from './codex-stream.ts';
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
export function runCodex(
  { unreadable, ...call }: CodexCall & { unreadable?: string[] },
  terms: Terms,
  settings: CodexSettings,
): Promise<Session> {
  const timeoutMs = Math.min(terms.timeoutMs, settings.codex_timeout_minutes * 60_000);
  // A command that a rule allows would run outside the sandbox.
  const sandbox = unreadable ? ['--ignore-rules', ...readOnlyFlags(unreadable)] : ['-s', 'read-only'];
  return runCodexSession({ ...call, args: [...sandbox, ...call.args] }, { ...terms, timeoutMs }, settings);
}

/** Runs `codex exec` to its end. The call's flags say what it may touch. */
export async function runCodexSession(call: CodexCall, terms: Terms, settings: CodexSettings): Promise<Session> {
  let text = '';
  let usd: number | undefined;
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
        usd = event.usage && costOf(event.usage, settings.codex_prices);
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
  // After a limit, an outage or a failed start, the last request was not served.
  usd ??= assumedCostOf(
    isInterruption(ending) || ending.kind === 'cannot-start' ? turns - 1 : turns,
    settings.codex_prices,
  );
  return { ending, usd, turns, model: 'codex', denials: [] };
}

export function codexAgent(settings: CodexSettings, unreadableFrom: (cwd: string) => Promise<string[]>): Agent {
  return {
    name: `codex ${settings.codex_effort}`,
    ask: ({ cwd, material, instructions, schema }, terms) =>
      withScratchFolder(async (scratch) => {
        const args = ['-c', 'web_search="disabled"', '-c', 'project_doc_max_bytes=0'];
        if (schema) {
          writeFileSync(join(scratch, 'schema.json'), JSON.stringify(schema));
          args.push('--output-schema', join(scratch, 'schema.json'));
        }
        return runCodex(
          { cwd, args, unreadable: await unreadableFrom(cwd), prompt: `${material}\n\n${instructions}` },
          terms,
          settings,
        );
      }),
  };
}

type CodexBilling = Pick<Config, 'tier' | 'codex_prices'>;

/** An exported key would silently move a subscriber's whole run to metered billing. */
export const codexEnvironment = ({ tier }: CodexBilling): NodeJS.ProcessEnv =>
  tier === 'api' ? {} : { CODEX_API_KEY: undefined };

/** Who pays, where that is not the account that `codex login` knows. */
function payerWithoutLogin({ tier }: CodexBilling): string | undefined {
  const settings = readIfPresent(join(process.env.CODEX_HOME || expandHome('~/.codex'), 'config.toml')) ?? '';
  const provider = asText(quietly(() => parseToml(settings))?.model_provider) ?? 'openai';
  if (provider !== 'openai') return `the provider "${provider}" in Codex's settings`;
  return tier === 'api' && process.env.CODEX_API_KEY
    ? 'the CODEX_API_KEY in this environment, by the token'
    : undefined;
}

export function whoPaysForCodex(billing: CodexBilling): string {
  const payer = payerWithoutLogin(billing) ?? 'the account that `codex` is logged in to';
  if (billing.codex_prices) return payer;
  return `${payer}; their cost is estimated at $${ASSUMED_PRICES.input} and $${ASSUMED_PRICES.output} for a million tokens in and out, unless you set codex_prices`;
}

/** Refuses unless a session could log in, and run a command in the kind of sandbox that a run gives it. */
export async function checkCodex(cwd: string, billing: CodexBilling): Promise<{ payer: string }> {
  const [file, ...leading] = commandOf('codex');
  const options = { cwd, env: codexEnvironment(billing), stdin: 'ignore', reject: false, timeout: 60_000 } as const;
  const ask = (...args: string[]) => execa(file, [...leading, ...args], options);
  const flags = sandboxFlags({ writable: [], readOnly: [cwd], unreadable: [], hasNetwork: false });
  const [login, trial] = await Promise.all([
    ask('login', 'status'),
    ask('sandbox', ...flags, '--permission-profile', 'yah', '--', 'git', '--version'),
  ]);
  if (login.code === 'ENOENT') throw new Refusal('codex is not on PATH. Run `npm install -g @openai/codex`.');
  if (trial.failed) {
    throw new Refusal(
      `Codex cannot run a command in its sandbox here. Update it, and see \`codex doctor\`.\n${trial.stderr}`.trim(),
    );
  }
  if (login.failed && !payerWithoutLogin(billing)) {
    throw new Refusal(
      'codex is not signed in. Run `codex login`. A CODEX_API_KEY is used only with "tier": "api" in config.json.',
    );
  }
  return { payer: whoPaysForCodex(billing) };
}
