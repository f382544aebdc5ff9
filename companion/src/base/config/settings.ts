// The keys of config.json. Every hook reads them, and a schema library would cost a third of a hook's time budget.
import { asNumber, asRecord, asText } from '../files/json.ts';

export interface ConfigProblem {
  /** The key at fault, such as `roles.critic`; empty when it is the whole file. */
  key: string;
  message: string;
}

/** Reads one value. What it cannot accept it adds to `problems`, and answers undefined. */
type ValueReader<T> = (value: unknown, key: string, problems: ConfigProblem[]) => T | undefined;
type Values<Table> = { [Key in keyof Table]?: Table[Key] extends ValueReader<infer T> ? T : never };

function expecting<T>(expected: string, accept: (value: unknown) => T | undefined): ValueReader<T> {
  return (value, key, problems) => {
    const accepted = accept(value);
    if (accepted === undefined) {
      problems.push({ key, message: `${key} must be ${expected}, not ${JSON.stringify(value).slice(0, 60)}` });
    }
    return accepted;
  };
}

function numberWhere(expected: string, holds: (value: number) => boolean): ValueReader<number> {
  return expecting(expected, (value) => {
    const number = asNumber(value);
    return number !== undefined && holds(number) ? number : undefined;
  });
}

function oneOf<T extends string>(choices: readonly T[]): ValueReader<T> {
  return expecting(`one of ${choices.join(', ')}`, (value) =>
    choices.find((choice) => choice === asText(value)?.trim().toLowerCase()),
  );
}

const anObject = expecting('an object', asRecord);

/** An object whose keys `readerOf` knows. Keys such as `//` are comments. */
function entries<T>(readerOf: (name: string) => ValueReader<T> | undefined): ValueReader<Record<string, T>> {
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

function table<Table extends Record<string, ValueReader<unknown>>>(readers: Table) {
  return entries((name) => (Object.hasOwn(readers, name) ? readers[name] : undefined)) as ValueReader<Values<Table>>;
}

const positive = numberWhere('a number above 0', (value) => value > 0);
const notNegative = numberWhere('a number from 0 up', (value) => value >= 0);
const count = numberWhere('a whole number above 0', (value) => Number.isInteger(value) && value > 0);
const optIn = expecting('true or false', (value) => (typeof value === 'boolean' ? value : undefined));
const text = expecting('text', (value) => (value === null ? '' : typeof value === 'string' ? value.trim() : undefined));
const name = expecting('a name', (value) => asText(asText(value)?.trim()));
const names = expecting('a list of names', (value) =>
  Array.isArray(value) && value.every(asText) ? value.map((each: string) => each.trim()) : undefined,
);
/** A stray comma, full stop or wildcard would match no model, and so turn the warning off unseen. */
const modelNames = expecting('a list of parts of model names, such as ["fable", "opus-5"]', (all) => {
  const parts = names(all, '', []);
  return parts?.every((part) => /^[\w[](?:[\w[\] :/@-]|\.(?=\w))*$/.test(part)) ? parts : undefined;
});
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
const role: ValueReader<{ model: string; effort?: Effort }> = (value, key, problems) => {
  const [model, ...rest] = name(value, key, problems)?.split(/\s+/) ?? [];
  if (!model) return undefined;
  if (rest.length === 0) return { model };
  const effortProblems: ConfigProblem[] = [];
  const effort = oneOf(EFFORTS)(rest.join(' '), `the effort of ${key}`, effortProblems);
  problems.push(...effortProblems.map(({ message }) => ({ key, message })));
  return { model, effort };
};

const project = table({ path: name, prod: text, trunks: names });

function withDefault<T>(reader: ValueReader<T>, usual: NoInfer<T>): ValueReader<T> & { usual: T } {
  return Object.assign(reader.bind(undefined), { usual });
}

const SETTINGS = {
  tier: oneOf(TIERS),
  amber: positive,
  wrap_soon: positive,
  wrap_now: positive,
  pace_slack: withDefault(notNegative, 15),
  catch_up_pct: withDefault(positive, 20),
  premium_models: withDefault(modelNames, ['fable', 'mythos']),
  recent_days: withDefault(notNegative, 14),
  brain_dir: withDefault(folderInRepo, 'docs/brain'),
  recall_max_chars: withDefault(count, 10_000),
  auto_merge: withDefault(optIn, false),
  ultracode: withDefault(optIn, false),
  sandbox: withDefault(optIn, false),
  roles: table({
    main: role,
    scout: role,
    mechanical: role,
    judge: role,
    critic: role,
    review_fallback: role,
    premium: role,
  }),
  critic_week_skip_pct: withDefault(notNegative, 50),
  agent: withDefault(oneOf(AGENTS), 'claude'),
  codex: withDefault(optIn, false),
  codex_takes_over: withDefault(optIn, false),
  codex_prices: table({ input: notNegative, cached_input: notNegative, output: notNegative }),
  codex_model: withDefault(name, 'gpt-6.1-sol'),
  codex_effort: withDefault(name, 'high'),
  codex_timeout_minutes: withDefault(positive, 15),
  proof_time_box_seconds: withDefault(notNegative, 30),
  run_iterations: withDefault(count, 8),
  run_budget_usd: positive,
  run_iteration_minutes: withDefault(positive, 45),
  run_idle_minutes: withDefault(positive, 15),
  run_total_hours: withDefault(positive, 6),
  run_checks_wait_minutes: withDefault(notNegative, 30),
  run_watch_days: withDefault(notNegative, 7),
  run_week_stop_pct: withDefault(positive, 80),
  notify_command: text,
  statusline: withDefault(optIn, true),
  statusline_command: text,
  clear_and_continue: withDefault(optIn, false),
  projects: entries(() => project),
};

export const readSettings = table(SETTINGS);

type Defaults<Table> = Required<
  Values<{ [Key in keyof Table as 'usual' extends keyof Table[Key] ? Key : never]: Table[Key] }>
>;

export const DEFAULTS = Object.fromEntries(
  Object.entries(SETTINGS).flatMap(([key, reader]) => ('usual' in reader ? [[key, reader.usual]] : [])),
) as Defaults<typeof SETTINGS>;
