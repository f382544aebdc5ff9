// Plans quote Markdown that has fences of its own, inside a fence of the same length. To a parser the first inner
// fence ends the quote, so that samples pass for the plan and the plan for code.

const FENCE = /^( {0,3})(`{3,})([^`]*)$/;
const QUOTES_MARKDOWN = /^(?:md|markdown|mdx)\b/i;

/** The same text, offset for offset, in which such inner fences are no fences. A quote that never closes is left alone. */
export function withoutInnerFences(source: string): string {
  const lines = source.split(/(?<=\n)/);
  const textAt = (index: number) => (lines[index] ?? '').trimEnd();
  let outer: { length: number; isMarkdown: boolean; depth: number; inner: number[] } | undefined;
  for (const index of lines.keys()) {
    const [, , ticks = '', info = ''] = textAt(index).match(FENCE) ?? [];
    if (!ticks || ticks.length < (outer?.length ?? 0)) continue;
    if (!outer) {
      outer = { length: ticks.length, isMarkdown: QUOTES_MARKDOWN.test(info.trim()), depth: 0, inner: [] };
      continue;
    }
    // A closing fence follows its content. A bare one that follows a gap, and has content right after it, opens.
    const opens = info !== '' || (/^$|:$/.test(textAt(index - 1)) && textAt(index + 1) !== '');
    if (outer.isMarkdown && (opens || outer.depth > 0)) {
      outer.depth += opens && (info !== '' || outer.depth === 0) ? 1 : -1;
      outer.inner.push(index);
    } else if (info === '') {
      for (const at of outer.inner) lines[at] = (lines[at] ?? '').replaceAll('`', "'");
      outer = undefined;
    }
  }
  return lines.join('');
}
