// FNV-1a, because loading node:crypto would cost the statusline a fifth of its time.
export const HASH_SEED = 0x811c9dc5 | 0;

export const hashStep = (value: number, code: number) => Math.imul(value ^ code, 0x01000193);

/** A signed 32-bit integer. */
export function fnv1a(text: string): number {
  let value = HASH_SEED;
  for (let index = 0; index < text.length; index++) value = hashStep(value, text.charCodeAt(index));
  return value;
}
