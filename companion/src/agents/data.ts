/** Marks other people's text, so that a model can tell it from its instructions. The text cannot end the mark. */
export function asData(source: string, text: string): string {
  return `<data source="${source}">\n${text.replace(/<(?=\s*\/?\s*data\b)/gi, '&lt;')}\n</data>`;
}

/** Sets a maintainer's words apart. They are not data, since the session is to act on them. */
export const asQuotation = (text: string) => text.replace(/\r\n?/g, '\n').replace(/^/gm, '> ');
