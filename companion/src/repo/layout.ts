/** Lines under one label, in the column layout that all the repository commands print. */
export function labelled(label: string, lines: string[], shown = Infinity): string[] {
  const kept =
    lines.length > shown ? [...lines.slice(0, shown), `… ${lines.length - shown} more (--json has all)`] : lines;
  return kept.map((line, index) => `${(index === 0 ? label : '').padEnd(8)} ${line}`);
}
