// A slice's own account of how it went. It is a claim, which the driver goes on to check.

export type SliceResult = { summary: string } & (
  | { kind: 'progress' | 'phase-done' }
  | { kind: 'needs-human' | 'blocked'; detail: string }
);

const RESULT_LINE = /^YAH-RESULT:[\s*`]*(?:(progress|phase-done)\.?|(needs-human|blocked)\b[\s:*`—-]*(.*))$/;

/** Only the very last line counts, so a result that the session quotes or reads somewhere is not its own. */
export function readSliceResult(finalMessage: string): SliceResult | undefined {
  // The skill shows the line in a code fence, and a model may copy that too.
  const lines = finalMessage
    .trim()
    .replace(/```\w*\s+(\S(?:.*\S)?)\s+```$/, '$1')
    .split(/\r?\n/);
  const last = (lines.pop() ?? '')
    .trim()
    .replace(/^([*`]{1,6})(.*?)\1$/, '$2')
    .replace(/^\*\*(?=YAH)/, '');
  const [, plain, explained, detail] = last.match(RESULT_LINE) ?? [];
  const summary = lines.join('\n').trim();
  if (plain === 'progress' || plain === 'phase-done') return { kind: plain, summary };
  if (explained !== 'needs-human' && explained !== 'blocked') return undefined;
  return { kind: explained, detail: detail?.trim() || summary || 'It gave no reason.', summary };
}
