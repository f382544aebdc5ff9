// What is left of a file without its comments. Strings are matched too, so that a comment's mark in one stays code.

const QUOTED = String.raw`\\.|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const TRIPLE_QUOTED = `"""[^]*?"""|'''[^]*?'''`;
const BACKTICKED = '`(?:\\\\[^]|[^`\\\\])*`';
const BLOCK = String.raw`/\*[^]*?\*/`;
/** Neither a `#!` line, a Go build tag nor the middle of a URL is a comment. */
const HASH = String.raw`(?<!\S)#(?!!).*`;
const SLASHES = '(?<!:)//(?!go:).*';
const MARKUP = '<!--[^]*?-->';
/** A string that opens the file, or follows a line that ends in a colon. */
const DOCSTRING = String.raw`(?=r?"""|r?''')(?<=(?:^|:[ \t]*(?:#.*)?\n)(?:[ \t]*(?:#.*)?\n)*[ \t]*)r?(?:${TRIPLE_QUOTED})`;

const syntax = (extensions: string, ...comments: string[]) => ({
  path: new RegExp(`(${extensions})$`),
  token: new RegExp(`(${comments.join('|')})|${TRIPLE_QUOTED}|${QUOTED}|${BACKTICKED}`, 'g'),
});

const SYNTAXES = [
  syntax(String.raw`\.py[ix]?`, DOCSTRING, HASH),
  syntax(String.raw`\.([cm]?[jt]sx?|go|rs|java|kts?|scala|groovy|gradle|cs|fs|swift|mm?|dart)`, SLASHES, BLOCK),
  syntax(String.raw`\.([ch](pp|xx)?|cc|cu|zig|sol|proto|prisma|jsonc|s?css|less)`, SLASHES, BLOCK),
  syntax(String.raw`\.(php|tf)`, SLASHES, BLOCK, String.raw`(?<!\S)#\s.*`),
  syntax(String.raw`\.(vue|svelte|astro)`, SLASHES, BLOCK, MARKUP),
  syntax(String.raw`\.(html|xml|\w+proj)`, MARKUP),
  syntax(String.raw`\.(sql|lua|hs|elm)`, '--.*', BLOCK),
  syntax(
    String.raw`\.((ba|z)?sh|ps1|rb|rake|p[lm]|r|jl|exs?|nim|nix|graphql|ya?ml|toml|ini|cfg|mk)|(^|/)\.?[^./]+`,
    HASH,
  ),
];

/** Nobody writes a longer file by hand, and one long enough would overflow the matcher's stack. */
const MOST_CHARACTERS = 1_000_000;

/** In a language that is not known here, every line that is not blank. */
export function codeLines(path: string, text: string): string[] {
  const token = text.length <= MOST_CHARACTERS && SYNTAXES.find((each) => each.path.test(path))?.token;
  const plain = text.replaceAll('\r\n', '\n');
  const code = token ? plain.replace(token, (whole, comment) => (comment ? '' : whole)) : plain;
  return code.split('\n').flatMap((line) => line.trimEnd() || []);
}
