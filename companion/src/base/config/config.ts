import { existsSync, rmSync } from 'node:fs';
import { messageOf } from '../errors.ts';
import { writeCache } from '../files/cache.ts';
import { asRecord } from '../files/json.ts';
import { readJsonIfSound } from '../files/read.ts';
import { readTextIfPresent } from '../files/text.ts';
import { dataPath } from './data-folder.ts';
import type { ConfigProblem } from './settings.ts';
import { DEFAULTS, type Effort, readSettings } from './settings.ts';

export interface Role {
  model: string;
  effort: Effort;
}

export type Config = ReturnType<typeof parseConfig>['config'];

const TIER_PRESETS = {
  pro: { amber: 100_000, wrap_soon: 120_000, wrap_now: 160_000, run_budget_usd: 5 },
  max5: { amber: 120_000, wrap_soon: 150_000, wrap_now: 200_000, run_budget_usd: 10 },
  max20: { amber: 150_000, wrap_soon: 200_000, wrap_now: 260_000, run_budget_usd: 15 },
  api: { amber: 80_000, wrap_soon: 100_000, wrap_now: 150_000, run_budget_usd: 5 },
};

export function configPath(): string {
  return dataPath('config.json');
}

/** The config with a default in place of each bad value. Code that spends money uses `loadConfig`, which also gives the problems. */
export function readConfig(): Config {
  return loadConfig().config;
}

/** The config, and what is wrong with the file. Never throws. */
export function loadConfig(): { config: Config; problems: ConfigProblem[] } {
  let text = '';
  try {
    text = readTextIfPresent(configPath()) ?? '';
    return parseConfig(text.trim() === '' ? {} : JSON.parse(text));
  } catch (error) {
    const cause = messageOf(error).replace(/\s+/g, ' ');
    const position = /at position (\d+)/.exec(cause)?.[1];
    const line = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    const fault = error instanceof SyntaxError ? `is not valid JSON${line}` : 'cannot be read';
    return { config: parseConfig({}).config, problems: [{ key: '', message: `the file ${fault} (${cause})` }] };
  }
}

/** A mistyped cap must not quietly become the default. An opt-in that stays off, or a role's default, is safe. */
export const stopsARun = ({ key }: ConfigProblem) =>
  !/^(auto_merge|ultracode|codex|statusline|clear_and_continue|catch_up_pct|roles\..*)$/.test(key);

export function parseConfig(json: unknown) {
  const problems: ConfigProblem[] = asRecord(json) ? [] : [{ key: '', message: 'the file must hold one JSON object' }];
  const given = readSettings(asRecord(json) ?? {}, '', problems) ?? {};
  const tier = given.tier ?? 'max5';
  const role = (name: keyof NonNullable<typeof given.roles>, model: string, effort: Effort): Role => ({
    model: given.roles?.[name]?.model ?? model,
    effort: given.roles?.[name]?.effort ?? effort,
  });
  const roles = {
    main: role('main', 'opus', 'high'),
    scout: role('scout', 'sonnet', 'low'),
    mechanical: role('mechanical', 'opus', 'medium'),
    judge: role('judge', 'opus', 'high'),
    critic: role('critic', given.codex ? 'codex' : 'fable', 'high'),
    review_fallback: role('review_fallback', 'opus', 'high'),
    premium: role('premium', 'fable', 'high'),
  };
  const config = { ...DEFAULTS, ...TIER_PRESETS[tier], ...given, tier, roles, projects: given.projects ?? {} };
  // The three thresholds must stay in order, or the nudge to wrap would repeat on every prompt.
  config.wrap_soon = Math.min(config.wrap_soon, given.wrap_now ?? Infinity);
  config.wrap_now = Math.max(config.wrap_now, config.wrap_soon);
  config.amber = Math.min(config.amber, config.wrap_soon);
  return { config, problems };
}

/** A message about the problems that the person has not been told of. One that is fixed and comes back is new. */
export function reportOnce(problems: ConfigProblem[]): string | undefined {
  const file = dataPath('config-reported.json');
  if (problems.length === 0) {
    if (existsSync(file)) rmSync(file, { force: true });
    return undefined;
  }
  const reported = [readJsonIfSound(file) ?? []].flat();
  const messages = problems.map(({ message }) => message);
  const fresh = messages.filter((message) => !reported.includes(message));
  if (fresh.length > 0 || reported.length !== messages.length) writeCache(file, messages);
  return fresh.length > 0 ? `${configPath()}: ${fresh.join('; ')}. Defaults apply until that is fixed.` : undefined;
}
