// Colour and width in a terminal. `util.styleText` would load the streams, which the statusline cannot afford.
const STYLES = { bold: 1, dim: 2, red: 31, green: 32, amber: 33 };

export type Style = keyof typeof STYLES;

export const NOT_PLAIN_ASCII = /[^ -~]/;

export const styled = (style: Style, text: string) => `\x1b[${STYLES[style]}m${text}\x1b[0m`;

/** East Asian letters and emoji take two columns. Where unsure it counts two, so the line errs on the short side. */
export function columnsOf(text: string): number {
  if (!NOT_PLAIN_ASCII.test(text)) return text.length;
  const bare = text.replace(/[\u0300-\u036f\u200b-\u200d]/g, '');
  // A character beyond the basic plane already has a length of two.
  return bare.length + (bare.match(/[\u1100-\u115f\u231a-\ud7a3\uf900-\uff60\uffe0-\uffe6]/g)?.length ?? 0);
}
