// The keys of config.json. Every hook reads them, and a schema library would cost a third of a hook's time budget.
import { asNumber, asRecord, asText } from '../files/json.ts';

export interface ConfigProblem {
  /** The key at fault, such as `roles.critic`; empty when it is the whole file. */
  key: string;
  message: string;
}

/** Reads one value. What it cannot accept it adds to `problems`, and answers undefined. */
type Reader<T> = (value: unknown, key: string, problems: ConfigProblem[]) => T | undefined;
type Values<Table> = { [Key in keyof Table]?: Table[Key] extends Reader<infer T> ? T : never };

function expecting<T>(expected: string, accept: (value: unknown) => T | undefined): Reader<T> {
  return (value, key, problems) => {
    const accepted = accept(value);
    if (accepted === undefined) {
      problems.push({ key, message: `${key} must be ${expected}, not ${JSON.stringify(value).slice(0, 60)}` });
    }
    return accepted;
  };
}

function numberWhere(expected: string, holds: (value: number) => boolean): Reader<number> {
  return expecting(expected, (value) => {
    const number = asNumber(value);
    return number !== undefined && holds(number) ? number : undefined;
  });
}

function oneOf<T extends string>(choices: readonly T[]): Reader<T> {
  return expecting(`one of ${choices.join(', ')}`, (value) =>
    choices.find((choice) => choice === asText(value)?.trim().toLowerCase()),
  );
}

const anObject = expecting('an object', asRecord);

/** An object whose keys `readerOf` knows. Keys such as `//` are comments. */
function entries<T>(readerOf: (name: string) => Reader<T> | undefined): Reader<Record<string, T>> {
  return (value, key, problems) => {
    const given = Object.entries(anObject(value, key, problems) ?? {});
    const read = given.flatMap(([name, each]) => {
      const path = key ? `${key}.${name}` : name;
      const reader = readerOf(name);
      if (!reader && !/^[$/_#]/.test(name)) problems.push({ key: path, message: `${path} is not a setting` });
      const accepted = reader?.(each, path, problems);
      return accepted === undefined ? [] : [[name, accepted] as const];
    });
    return Object.fromEntries(read);
  };
}

function table<Table extends Record<string, Reader<unknown>>>(readers: Table) {
  return entries((name) => (Object.hasOwn(readers, name) ? readers[name] : undefined)) as Reader<Values<Table>>;
}

const positive = numberWhere('a number above 0', (value) => value > 0);
const notNegative = numberWhere('a number from 0 up', (value) => value >= 0);
const count = numberWhere('a whole number above 0', (value) => Number.isInteger(value) && value > 0);
const optIn = expecting('true or false', (value) => (typeof value === 'boolean' ? value : undefined));
const text = expecting('text', (value) => (value === null ? '' : typeof value === 'string' ? value.trim() : undefined));
const name = expecting('a name', (value) => asText(asText(value)?.trim()));
const names = expecting('a list of names', (value) =>
  Array.isArray(value) && value.every(asText) ? (value as string[]) : undefined,
);
const folderInRepo = expecting('a folder inside the repository', (value) => {
  const path = asText(value)?.trim().replaceAll('\\', '/') ?? '';
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  return /^([/~]|[a-z]:)/i.test(path) || parts.includes('..') ? undefined : asText(parts.join('/'));
});

export const TIERS = ['pro', 'max5', 'max20', 'api'] as const;
export type Tier = (typeof TIERS)[number];
export const AGENTS = ['claude', 'codex'] as const;
export type AgentName = (typeof AGENTS)[number];
const EFFORTS = ['low', 'medium', 'high', 'xhigh'] as const;
export type Effort = (typeof EFFORTS)[number];

/** "model effort". A bad effort leaves the model standing. */
const role: Reader<{ model: string; effort?: Effort }> = (value, key, problems) => {
  const [model, ...rest] = name(value, key, problems)?.split(/\s+/) ?? [];
  if (!model) return undefined;
  if (rest.length === 0) return { model };
  const effortProblems: ConfigProblem[] = [];
  const effort = oneOf(EFFORTS)(rest.join(' '), `the effort of ${key}`, effortProblems);
  problems.push(...effortProblems.map(({ message }) => ({ key, message })));
  return { model, effort };
};

const project = table({ path: name, prod: text, trunks: names });

export const readSettings = table({
  tier: oneOf(TIERS),
  amber: positive,
  wrap_soon: positive,
  wrap_now: positive,
  pace_slack: notNegative,
  catch_up_pct: positive,
  premium_models: names,
  recent_days: notNegative,
  brain_dir: folderInRepo,
  recall_max_chars: count,
  auto_merge: optIn,
  ultracode: optIn,
  sandbox: optIn,
  roles: table({
    main: role,
    scout: role,
    mechanical: role,
    judge: role,
    critic: role,
    review_fallback: role,
    premium: role,
  }),
  critic_week_skip_pct: notNegative,
  agent: oneOf(AGENTS),
  codex: optIn,
  codex_takes_over: optIn,
  codex_prices: table({ input: notNegative, cached_input: notNegative, output: notNegative }),
  codex_model: name,
  codex_effort: name,
  codex_timeout_minutes: positive,
  proof_time_box_seconds: notNegative,
  run_iterations: count,
  run_budget_usd: positive,
  run_iteration_minutes: positive,
  run_idle_minutes: positive,
  run_total_hours: positive,
  run_checks_wait_minutes: notNegative,
  run_watch_days: notNegative,
  run_week_stop_pct: positive,
  notify_command: text,
  statusline: optIn,
  statusline_command: text,
  clear_and_continue: optIn,
  projects: entries(() => project),
});
