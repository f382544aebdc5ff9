// `${{ … }}`, by GitHub's own evaluator.
import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import { truthy } from '@actions/expressions/result';

function evaluate(expression: string, { failed = false, ...contexts }) {
  const answers = { always: true, cancelled: false, success: !failed, failure: failed };
  const functions = Object.entries(answers).map(([name, answer]) => ({
    name,
    minArgs: 0,
    maxArgs: 0,
    call: () => new data.BooleanData(answer),
  }));
  const tree = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), functions).parse();
  const values = JSON.parse(JSON.stringify(contexts), data.reviver);
  return new Evaluator(tree, values, new Map(functions.map((each) => [each.name, each]))).evaluate();
}

export const interpolate = (text, contexts) =>
  String(text ?? '').replace(/\$\{\{(.*?)\}\}/gs, (_, expression) => evaluate(expression, contexts).coerceString());

export const interpolateAll = (values, contexts) =>
  Object.fromEntries(Object.entries(values ?? {}).map(([name, text]) => [name, interpolate(text, contexts)]));

/** An `if:`. Unless it asks about failure itself, it holds only while nothing has `failed`. */
export function holds(condition, contexts) {
  if (condition === undefined) return !contexts.failed;
  const expression = String(condition).replace(/^\s*\$\{\{(.*)\}\}\s*$/s, '$1');
  const asksItself = /\b(always|success|failure|cancelled)\(/.test(expression);
  return (asksItself || !contexts.failed) && truthy(evaluate(expression, contexts));
}
