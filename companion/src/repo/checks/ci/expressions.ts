// `${{ … }}`, by GitHub's own evaluator, with what can be known of a pull request's run before there is one.
import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import { truthy } from '@actions/expressions/result';

export interface Contexts {
  /** Absent where a run computes it. */
  matrix?: Record<string, unknown>;
  inputs: Record<string, unknown>;
  /** A variable that could not be worked out holds the reason. */
  env: Record<string, string | Unknown>;
  os: string;
}

/** Thrown for a value that only a real run has. */
export class Unknown extends Error {
  get isSecret(): boolean {
    return /^secrets\.|^github\.token$/i.test(this.message);
  }
}

/** Stands for the top of the checkout, and is set by the command that uses it. */
export const WORKSPACE = '$GITHUB_WORKSPACE';

const STATUS = new Map(
  Object.entries({ always: true, success: true, cancelled: false, failure: false }).map(([name, answer]) => [
    name,
    { name, minArgs: 0, maxArgs: 0, call: () => new data.BooleanData(answer) },
  ]),
);
const EVENTS = [
  { event_name: 'pull_request', ref: 'refs/pull/1/merge', ref_type: 'branch' },
  { event_name: 'push', ref: 'refs/heads/a-branch', ref_type: 'branch' },
];
const ONLY_IN_A_RUN = ['secrets', 'vars', 'steps', 'needs', 'job', 'strategy'];

const asData = (value: unknown): data.ExpressionData => JSON.parse(JSON.stringify(value ?? null), data.reviver);

/** A context in which a missing name is unknown, and not empty. */
class Incomplete extends data.Dictionary {
  constructor(
    private readonly name: string,
    private readonly known: Record<string, unknown> = {},
  ) {
    super();
  }

  override pairs(): never {
    throw new Unknown(this.name);
  }

  override get(key: string): data.ExpressionData {
    const value = this.known[key];
    if (value instanceof Unknown) throw value;
    if (!(key in this.known)) throw new Unknown(`${this.name}.${key}`);
    return asData(value);
  }
}

function evaluate(expression: string, { matrix, inputs, env, os }: Contexts, event = EVENTS[0]): data.ExpressionData {
  const pairs = [
    { key: 'matrix', value: matrix ? asData(matrix) : new Incomplete('matrix') },
    ...Object.entries({ inputs, env, runner: { os }, github: { ...event, workspace: WORKSPACE } }).map(
      ([key, known]) => ({
        key,
        value: new Incomplete(key, known),
      }),
    ),
    ...ONLY_IN_A_RUN.map((key) => ({ key, value: new Incomplete(key) })),
  ];
  try {
    const names = pairs.map(({ key }) => key);
    const tree = new Parser(new Lexer(expression).lex().tokens, names, [...STATUS.values()]).parse();
    return new Evaluator(tree, new data.Dictionary(...pairs), STATUS).evaluate();
  } catch (error) {
    throw error instanceof Unknown ? error : new Unknown(expression.trim());
  }
}

/** The text with its expressions filled in, or what keeps that from being done. */
export function fillIn(text: string, contexts: Contexts): string | Unknown {
  try {
    return text.replace(/\$\{\{(.*?)\}\}/gs, (_, expression) => evaluate(expression, contexts).coerceString());
  } catch (error) {
    if (error instanceof Unknown) return error;
    throw error;
  }
}

/** Whether an `if:` may hold for a pull request or a push to its branch. One that cannot be worked out may. */
export function mayHold(condition: string | undefined, contexts: Contexts): boolean {
  if (condition === undefined) return true;
  const expression = condition.replace(/^\s*\$\{\{(.*)\}\}\s*$/s, '$1');
  try {
    return EVENTS.some((event) => truthy(evaluate(expression, contexts, event)));
  } catch {
    return true;
  }
}
