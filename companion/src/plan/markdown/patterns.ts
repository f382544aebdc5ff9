// Patterns that ignore case. With the `u` flag beside `i`, as `\p{L}` needs, V8 takes ten times as long to compile one:
// 90 ms for those that read a plan.

/** Letters and digits of any script, to stand between brackets. */
export const ALNUM = String.raw`a-z\d\xc0-\xd6\xd8-\xf6\xf8-\u1fff\u3005\u3041-\u30fa\u30fc-\u31ff\u3400-\ud7ff\uf900-\ufdcf\uff21-\uff3a\uff41-\uff5a\uff66-\uffdc\u2150-\u2189\u2460-\u249b\uff10-\uff19`;

export const anyCase = (source: TemplateStringsArray, ...parts: string[]) =>
  new RegExp(String.raw(source, ...parts), 'i');
