export { counted } from '../../../../action/src/map/phase-map.ts';

/** The first few items, and how many more there are. */
export function someOf(items: string[], shown = 3): string {
  const more = items.length > shown ? ` and ${items.length - shown} more` : '';
  return `${items.slice(0, shown).join(', ')}${more}`;
}

export const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** For comparing texts that are the same but for how an editor stores accents, spaces, quotes and dashes. */
export const asTyped = (text: string) =>
  oneLine(text.normalize('NFKC')).replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[–—]/g, '-');
