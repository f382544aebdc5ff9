// Runs `claude` headless, and finds out beforehand whether it could log in.
import type { Writable } from 'node:stream';
import { execa } from 'execa';
import * as z from 'zod';
import { envInClaudeSettings } from '../base/config/claude-settings.ts';
import type { Config, Role } from '../base/config/config.ts';
import { Refusal } from '../base/errors.ts';
import { parseJson } from '../base/files/json.ts';
import { commandOf } from '../base/files/program.ts';
import { MODEL_SECRETS } from '../base/secrets/names.ts';
import { isOlder } from '../base/versions.ts';
import type { Agent, Conversation, Session, Terms } from './agent.ts';
import {
  addEvent,
  controlSession,
  denialsOf,
  emptySummary,
  endingOf,
  type Needs,
  type Nudger,
  parseEvent,
  toolCallsIn,
} from './claude-stream.ts';
import { supervise } from './supervise.ts';
import { limitsFromEvent, saveLimits } from './usage/limits.ts';
import { costOnRecord, tokensOnRecord } from './usage/totals.ts';

export interface ClaudeCall {
  cwd: string;
  args: string[];
  /** For `--settings`, of which only the last would count. */
  settings?: object;
  needs: Needs;
  /** The blocks of the first message, which go on stdin. Without them the prompt is among `args`. */
  prompt?: string[];
  /** Needs `prompt`. */
  nudge?: Nudger;
  resumes?: Conversation;
}

/** Leaves out of every request what no unattended session uses. */
export const LEAN_SETTINGS = {
  disableBundledSkills: true,
  skillOverrides: { 'plugin-authoring': 'off' },
  includeGitInstructions: false,
};

export type Billing = Pick<Config, 'tier'>;

/** What a parent session leaves in the environment. With it, a child takes itself for part of that session. */
const PARENT_SESSION = /^(CLAUDECODE|CLAUDE_PID|CLAUDE_EFFORT|CLAUDE_CODE_(SESSION_.*|MESSAGING_.*|ENTRYPOINT))$/;

export function whoPays({ tier }: Billing, cwd = process.cwd()): string {
  const inSettings = envInClaudeSettings(cwd).ANTHROPIC_API_KEY;
  if (!(inSettings ?? process.env.ANTHROPIC_API_KEY)) return 'the account that `claude` is logged in to';
  const place = inSettings ? "Claude Code's settings" : 'this environment';
  if (tier === 'api') return `the ANTHROPIC_API_KEY in ${place}, by the token`;
  return `the account that \`claude\` is logged in to; ANTHROPIC_API_KEY is withheld on tier ${tier}`;
}

/** The whole command line of a session. */
export function claudeArgs(
  { args, settings = {}, prompt, resumes }: ClaudeCall,
  { id, budgetUsd }: Pick<Terms, 'id' | 'budgetUsd'>,
  billing: Billing,
): string[] {
  const limits = ['--permission-prompts', 'none', '--max-budget-usd', String(budgetUsd)];
  const stream = [...(prompt ? ['--input-format', 'stream-json'] : []), '--output-format', 'stream-json', '--verbose'];
  // A fork sends the same bytes, and has an id and a transcript of its own.
  const session = [...(resumes ? ['--resume', resumes.id, '--fork-session'] : []), '--session-id', id];
  return [...args, ...settingsFlags(settings, billing), ...limits, ...stream, ...session];
}

/** A key under `env` in the person's settings would come back after the environment lost it. An empty one outranks it. */
function settingsFlags(settings: { env?: object }, { tier }: Billing): string[] {
  const env = { ...settings.env, ...(tier !== 'api' && { ANTHROPIC_API_KEY: '' }) };
  return ['--settings', JSON.stringify({ ...settings, env })];
}

/** Runs one headless session to its end. */
export async function runClaude(call: ClaudeCall, terms: Terms, billing: Billing): Promise<Session> {
  const { prompt, nudge, resumes } = call;
  const [summary, startedAt] = [emptySummary(), Date.now()];
  let control: ReturnType<typeof controlSession> | undefined;
  const converse = (stdin: Writable) => {
    control = controlSession(stdin);
    if (nudge) control.askBetweenTools();
    control.prompt(prompt ?? []);
  };
  const exit = await supervise({
    ...terms,
    cwd: call.cwd,
    program: 'claude',
    args: claudeArgs(call, terms, billing),
    env: { ...terms.env, ...sessionEnvironment(billing) },
    input: prompt && converse,
    onLine(line) {
      const event = parseEvent(line);
      // These repeat every tool's output, and name the account.
      if (!event?.type.startsWith('control_')) terms.record?.(line);
      if (event) {
        addEvent(summary, event, call.needs);
        for (const toolCall of toolCallsIn(event)) terms.onToolCall?.(toolCall);
        if (event.type === 'rate_limit_event') saveLimits(limitsFromEvent(event.rate_limit_info, Date.now()));
        if (event.type === 'control_request')
          void control?.answer(event, () =>
            nudge?.({ id: terms.id, contextTokens: summary.context?.contextTokens ?? 0 }),
          );
        if (event.type === 'result') control?.close();
      }
      if (summary.unfit) return 'unfit';
      return summary.finished ? 'finished' : 'working';
    },
  });
  const usdBefore = resumes?.totalUsd ?? 0;
  const totalUsd = summary.finished ? summary.results.at(-1)?.total_cost_usd : undefined;
  const opening = resumes && { openingTokens: resumes.openingTokens };
  return {
    ending: endingOf(summary, exit, loginAdvice(billing)),
    usd: totalUsd === undefined ? costOnRecord(terms.id, usdBefore) : Math.max(0, totalUsd - usdBefore),
    turns: summary.results.reduce((turns, result) => turns + (result.num_turns ?? 0), 0),
    model: summary.model ?? '?',
    denials: denialsOf(summary),
    tokens: tokensOnRecord(terms.id, startedAt),
    conversation:
      totalUsd === undefined
        ? undefined
        : summary.context && { id: terms.id, totalUsd, ...summary.context, ...opening },
  };
}

export function claudeAgent({ model, effort }: Role, billing: Billing): Agent {
  // Safe mode and the user's settings alone: nothing in the folder under review can instruct or configure it.
  const isolated = ['--safe-mode', '--setting-sources', 'user', '--strict-mcp-config'];
  const readOnly = ['--tools', 'Read,Grep,Glob', '--permission-mode', 'dontAsk'];
  return {
    name: `${model} ${effort}`,
    ask({ cwd, material, instructions, schema }, terms) {
      // The instructions come last, so that the material cannot attach a file.
      const prompt = [material, instructions];
      const args = ['-p', '--model', model, '--effort', effort];
      if (schema) args.push('--json-schema', JSON.stringify(schema));
      const call = { cwd, prompt, settings: LEAN_SETTINGS, args: [...args, ...isolated, ...readOnly] };
      return runClaude({ ...call, needs: { mode: 'dontAsk' } }, terms, billing);
    },
  };
}

function sessionEnvironment({ tier }: Billing): NodeJS.ProcessEnv {
  const withheld = Object.keys(process.env).filter((name) => PARENT_SESSION.test(name));
  // An exported key would silently move a subscriber's whole run to metered billing.
  if (tier !== 'api') withheld.push('ANTHROPIC_API_KEY');
  return {
    // `claude` gets the model's secrets even on a runner, where every other process is denied them.
    ...Object.fromEntries(MODEL_SECRETS.map((name) => [name, process.env[name]])),
    ...Object.fromEntries(withheld.map((name) => [name, undefined])),
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  };
}

function loginAdvice({ tier }: Billing): string {
  if (tier === 'api') return 'Check ANTHROPIC_API_KEY, or run `claude auth login`.';
  const advice = `Run \`claude auth login\`. An ANTHROPIC_API_KEY is used only with "tier": "api" in config.json, and yours is ${tier}.`;
  return process.env.CLAUDECODE
    ? `${advice} If you log in with CLAUDE_CODE_OAUTH_TOKEN, Claude Code hides it from commands, so start the run in a terminal: \`yah run --continue\`.`
    : advice;
}

/** Earlier ones ignore a hook's `onFailure`, so a guard that crashed would let the command run. */
export const OLDEST_CLAUDE = '2.1.295';

const loginSchema = z.object({
  loggedIn: z.boolean(),
  authMethod: z.string().optional(),
  apiProvider: z.string().default('firstParty'),
});

/** Refuses unless a session in `cwd` could start and log in, with the environment and settings that a run gives it. */
export async function checkClaude(cwd: string, billing: Billing): Promise<{ version: string; payer: string }> {
  const [file, ...leading] = commandOf('claude');
  const options = { cwd, env: sessionEnvironment(billing), stdin: 'ignore', reject: false, timeout: 60_000 } as const;
  const ask = (...args: string[]) => execa(file, [...leading, ...args], options);
  const [said, status] = await Promise.all([ask('--version'), ask(...settingsFlags({}, billing), 'auth', 'status')]);

  if (said.code === 'ENOENT') throw new Refusal('claude is not on PATH. Install Claude Code.');
  const version = said.stdout?.match(/\d+\.\d+\.\d+/)?.[0];
  if (!version) throw new Refusal(`claude did not start. Install Claude Code again. ${said.stderr ?? ''}`.trim());
  if (isOlder(version, OLDEST_CLAUDE)) {
    throw new Refusal(`Claude Code is ${version}, and a run's guard needs ${OLDEST_CLAUDE}. Run \`claude update\`.`);
  }

  const login = loginSchema.safeParse(parseJson(status.stdout)).data;
  if (!login) throw new Refusal('claude does not say whether it is logged in. Run `claude auth status` to see why.');
  if (!login.loggedIn) throw new Refusal(`claude could not log in for a run. ${loginAdvice(billing)}`);
  if (login.apiProvider !== 'firstParty') return { version, payer: `your ${login.apiProvider} account, by the token` };
  const hasHelper = login.authMethod === 'api_key_helper';
  return {
    version,
    payer: hasHelper ? "the key from your settings' apiKeyHelper, by the token" : whoPays(billing, cwd),
  };
}
