// Titles, paths, branch names and findings are other people's text. These keep it text wherever yah writes it.

/** GitHub links mentions and references after it has undone backslashes, so only a real character breaks one. */
const BREAK = '\u200b';
const CONTROLS = /[\p{Cc}\u2028\u2029]/gu;
const DIRECTION_OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;
const REFERENCE_STARTS = /@(?=\w)|#(?=\d)|(?<![a-z\d])GH-(?=\d)|:(?=\/\/)|(?<![a-z\d])www(?=\.)/gi;
const CLOSING_KEYWORDS = /(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s*(?:[\w./-]{0,140}#\d|GH-\d|https?:))/gi;
const ENDS_IN_KEYWORD = /(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s*$/i;
const COMMIT_COMMANDS = /(?<!\w)@(?=\w)|\[(?=(?:skip|no) (?:ci|actions)\]|(?:ci|actions) skip\])|^skip(?=-checks:)/gi;

/** At most `max` characters, with an ellipsis where some were cut. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  return `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** One line for a terminal or an Actions log: it cannot move the cursor or give the runner a command. */
export function plainLine(text: string): string {
  return text
    .replace(CONTROLS, ' ')
    .replace(DIRECTION_OVERRIDES, '')
    .replace(/^\s*:(?=:)|#(?=#\[)/g, `$&${BREAK}`);
}

/** One line of Markdown that shows exactly this text, in a paragraph, heading, list item or table cell. */
export function inlineText(text: string): string {
  return escapeInline(plainLine(text).trim());
}

/** As `inlineText`, but what the writer put in backticks is shown as code. */
export function inlineProse(text: string): string {
  return plainLine(text)
    .trim()
    .split(/(?<!`)`([^`]+)`(?!`)/)
    .map((part, index) => (index % 2 === 1 ? inlineCode(part) : escapeInline(part)))
    .join('');
}

/** Several lines of prose, with their line breaks and paragraphs kept. */
export function blockText(text: string): string {
  return linesOf(text)
    .map(inlineProse)
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '<code>': '`', '</code>': '`' };

/** Undoes `blockText`. A model that is shown the escapes copies them, and they would then be escaped again. */
export function asWritten(markdown: string): string {
  return markdown
    .replace(/\\(.)|`[^`\n]+`|&(?:amp|lt|gt);|<\/?code>/g, (found, escaped) => escaped ?? ENTITIES[found] ?? found)
    .replaceAll(BREAK, '');
}

/**
 * A line of `blockText` for a commit's message, where Markdown means nothing. It still cannot close an issue, mention
 * anyone or skip CI, so a break stays where it would. The line `above` may end in a closing keyword.
 */
export function asCommitText(markdown: string, above = ''): string {
  const text = defuseCode(asWritten(markdown)).replace(COMMIT_COMMANDS, `$&${BREAK}`);
  return ENDS_IN_KEYWORD.test(above) ? text.replace(REFERENCE_STARTS, `$&${BREAK}`) : text;
}

export function inlineCode(text: string): string {
  const code = plainLine(text).trim();
  if (code === '') return '';
  // No one spelling of a pipe works in a code span both inside and outside a table.
  return /[`|]/.test(code) ? `<code>${escapeInline(code)}</code>` : `\`${defuseCode(code)}\``;
}

export function codeBlock(text: string, language = ''): string {
  const code = defuseCode(
    linesOf(text)
      .map((line) => line.split('\t').map(plainLine).join('\t'))
      .join('\n'),
  );
  const longestRun = (code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

// Named, because a numbered entity after the word "fix" would read as a closing keyword.
const MERMAID_ENTITIES: Record<string, string> = {
  '"': 'quot',
  '#': 'num',
  $: 'dollar',
  '%': 'percnt',
  '&': 'amp',
  '*': 'ast',
  ':': 'colon',
  '<': 'lt',
  '>': 'gt',
  '@': 'commat',
  '[': 'lsqb',
  '\\': 'bsol',
  ']': 'rsqb',
  _: 'lowbar',
  '`': 'grave',
};

/** Text for the inside of a quoted Mermaid label. */
export function mermaidText(text: string): string {
  // Mermaid 11 reads `$$` as maths and `fa:fa-` as an icon, even when they are written as entities.
  return defuseCode(plainLine(text).trim())
    .replace(/\$(?=\$)|:(?=fa-)/g, `$&${BREAK}`)
    .replace(/[^a-z\d ]/gi, (character) =>
      character in MERMAID_ENTITIES ? `#${MERMAID_ENTITIES[character]};` : character,
    );
}

/** JSON that cannot end the HTML comment that holds it, or mention or close anything from there. */
export function commentJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[<>@#`\u2028\u2029]|(?<=-|GH)-|:(?=\/\/)/gi,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function escapeInline(text: string): string {
  return text
    .replace(REFERENCE_STARTS, `$&${BREAK}`)
    .replace(/[\\`*[\]|~$#]|(?<![a-z\d])_|_(?![a-z\d])|^[-+=:]|(?<=^\d{1,9})[.)](?= |$)/gi, '\\$&')
    .replace(/&(?=\S)/g, '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
}

/** Code is inert on the page, but a squash merge can copy the raw body into a commit message. */
function defuseCode(code: string): string {
  return code.replace(CLOSING_KEYWORDS, `$&${BREAK}`).replace(/<(?=!--)/g, `$&${BREAK}`);
}

function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}
