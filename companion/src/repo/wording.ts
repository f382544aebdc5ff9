/** The first few items, and how many more there are. */
export function someOf(items: string[], shown = 3): string {
  const more = items.length > shown ? ` and ${items.length - shown} more` : '';
  return `${items.slice(0, shown).join(', ')}${more}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Lines under one label, in the column layout that all the repository commands print. */
export function labelled(label: string, lines: string[], shown = Infinity): string[] {
  const kept =
    lines.length > shown ? [...lines.slice(0, shown), `… ${lines.length - shown} more (--json has all)`] : lines;
  return kept.map((line, index) => `${(index === 0 ? label : '').padEnd(8)} ${line}`);
}
