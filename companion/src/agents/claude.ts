import { envInClaudeSettings } from '../base/config/claude-settings.ts';
import type { Config, Role } from '../base/config/config.ts';
import { MODEL_SECRETS } from '../base/secrets/names.ts';
import type { Agent, Session, Terms } from './agent.ts';
import { denialsOf, hear, type Needs, nothingHeard, parseEvent, toolCallsIn } from './claude-stream.ts';
import { costOnRecord } from './cost.ts';
import { endingOf } from './ending.ts';
import { supervise } from './supervise.ts';
import { limitsFromEvent, saveLimits } from './usage/limits.ts';

export interface ClaudeCall {
  cwd: string;
  args: string[];
  /** For `--settings`, of which only the last would count. */
  settings?: object;
  needs: Needs;
  input?: string;
}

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
  { args, settings = {} }: Pick<ClaudeCall, 'args' | 'settings'>,
  { id, budgetUsd }: Pick<Terms, 'id' | 'budgetUsd'>,
  billing: Billing,
): string[] {
  const limits = ['--permission-prompts', 'none', '--max-budget-usd', String(budgetUsd)];
  const stream = ['--output-format', 'stream-json', '--verbose'];
  return [...args, ...settingsFlags(settings, billing), ...limits, ...stream, '--session-id', id];
}

/** A key under `env` in the person's settings would come back after the environment lost it. An empty one outranks it. */
export function settingsFlags(settings: { env?: object }, { tier }: Billing): string[] {
  const env = { ...settings.env, ...(tier !== 'api' && { ANTHROPIC_API_KEY: '' }) };
  return ['--settings', JSON.stringify({ ...settings, env })];
}

/** Runs one headless session to its end. */
export async function runClaude(call: ClaudeCall, terms: Terms, billing: Billing): Promise<Session> {
  const heard = nothingHeard();
  const exit = await supervise({
    ...terms,
    ...call,
    program: 'claude',
    args: claudeArgs(call, terms, billing),
    env: { ...terms.env, ...sessionEnvironment(billing) },
    onLine(line) {
      terms.record?.(line);
      const event = parseEvent(line);
      if (event) {
        hear(heard, event, call.needs);
        for (const toolCall of toolCallsIn(event)) terms.onToolCall?.(toolCall);
        if (event.type === 'rate_limit_event') saveLimits(limitsFromEvent(event.rate_limit_info, Date.now()));
      }
      if (heard.unfit) return 'unfit';
      return heard.finished ? 'finished' : 'working';
    },
  });
  return {
    ending: endingOf(heard, exit, loginAdvice(billing)),
    usd: (heard.finished ? heard.results.at(-1)?.total_cost_usd : undefined) ?? (await costOnRecord(terms.id)),
    turns: heard.results.reduce((turns, result) => turns + (result.num_turns ?? 0), 0),
    model: heard.model ?? '?',
    denials: denialsOf(heard),
  };
}

export function claudeAgent({ model, effort }: Role, billing: Billing): Agent {
  // Safe mode and the user's settings alone: nothing in the folder under review can instruct or configure it.
  const sealedOff = ['--safe-mode', '--setting-sources', 'user', '--strict-mcp-config'];
  const readOnly = ['--tools', 'Read,Grep,Glob', '--permission-mode', 'dontAsk'];
  return {
    name: `${model} ${effort}`,
    ask({ cwd, material, instructions, schema }, terms) {
      // Only the last block is searched for @file mentions, so the material cannot attach a file.
      const content = [material, instructions].map((text) => ({ type: 'text', text }));
      const input = `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`;
      const args = ['-p', '--input-format', 'stream-json', '--model', model, '--effort', effort];
      if (schema) args.push('--json-schema', JSON.stringify(schema));
      return runClaude(
        { cwd, input, args: [...args, ...sealedOff, ...readOnly], needs: { mode: 'dontAsk' } },
        terms,
        billing,
      );
    },
  };
}

export function sessionEnvironment({ tier }: Billing): NodeJS.ProcessEnv {
  const withheld = Object.keys(process.env).filter((name) => PARENT_SESSION.test(name));
  // An exported key would silently move a subscriber's whole run to metered billing.
  if (tier !== 'api') withheld.push('ANTHROPIC_API_KEY');
  return {
    // Also where a runner keeps them from everything else.
    ...Object.fromEntries(MODEL_SECRETS.map((name) => [name, process.env[name]])),
    ...Object.fromEntries(withheld.map((name) => [name, undefined])),
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  };
}

export function loginAdvice({ tier }: Billing): string {
  if (tier === 'api') return 'Check ANTHROPIC_API_KEY, or run `claude auth login`.';
  const advice = `Run \`claude auth login\`. An ANTHROPIC_API_KEY is used only with "tier": "api" in config.json, and yours is ${tier}.`;
  return process.env.CLAUDECODE
    ? `${advice} A session keeps CLAUDE_CODE_OAUTH_TOKEN from its commands, so with that, start the run in a terminal.`
    : advice;
}
