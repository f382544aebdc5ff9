/** Marks other people's text, so that a model can tell it from its instructions. The text cannot end the mark. */
export function asData(source: string, text: string): string {
  return `<data source="${source}">\n${text.replace(/<(?=\s*\/?\s*data\b)/gi, '&lt;')}\n</data>`;
}
