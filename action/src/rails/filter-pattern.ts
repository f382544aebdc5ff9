// GitHub's filter patterns, for branches and for the names in `workflow_run`. They are not globs:
// `?` and `+` repeat the character before them, so an unescaped "C++" stops the whole workflow from starting.

const TOKENS = /\\.|\*\*\/?|\[[a-z\d-]+\]|[\s\S]/gi;
const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '?', '+': '+' };

/** The pattern that matches this name and no other. */
export function patternFor(name: string): string {
  return name.replace(/[\\*?+![\]]/g, '\\$&');
}

/** The last pattern that matches decides, and one that starts with `!` decides against. */
export function matchesFilter(patterns: readonly string[], name: string, flags = ''): boolean {
  const deciding = patterns.findLast((pattern) => expressionOf(pattern.replace(/^!/, ''), flags)?.test(name));
  return deciding !== undefined && !deciding.startsWith('!');
}

/** Undefined for a pattern that GitHub could not read either. */
function expressionOf(pattern: string, flags: string): RegExp | undefined {
  const source = pattern.replace(TOKENS, (token) => {
    if (token.startsWith('[') && token.length > 2) return token;
    return WILDCARDS[token] ?? token.slice(-1).replace(/[$()*+.?[\\\]^{|}]/, '\\$&');
  });
  try {
    return new RegExp(`^${source}$`, flags);
  } catch {
    return undefined;
  }
}
