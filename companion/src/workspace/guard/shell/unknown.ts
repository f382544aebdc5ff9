// Text that only running the command would tell is stood in for by a character that Unicode never assigns,
// so it travels through variables, pipes and nested scripts like any other text.

export const UNKNOWN = '\uFDD0';
/** Unknown output of a program whose input spoke of a push or a merge, as from `sed 's/^/git push origin :/'`. */
export const SUSPECT = '\uFDD1';
/** Unknown, but only letters and digits that name no branch: a commit id or a date. */
export const OPAQUE = '0000000';

export function isKnown(text: string): boolean {
  return !text.includes(UNKNOWN) && !text.includes(SUSPECT);
}

export const knownStart = (text: string) => text.replace(/[\uFDD0\uFDD1].*/s, '');

export function startsUnknown(text: string): boolean {
  return !isKnown(text.trimStart().slice(0, 1));
}

/** Whether text that cannot be followed might do something that the guard denies. */
export function soundsRisky(text: string): boolean {
  const bare = text.replace(/["'\\]/g, '');
  return (
    bare.includes(SUSPECT) ||
    (/git\b/i.test(bare) && /push|-pack\b/.test(bare)) ||
    (/\bgh\b|github/i.test(bare) && /merge|delete|approve|\bapi\b|yah:/i.test(bare))
  );
}

/** What stands for text that the command computes. Only whether it mentions a push is kept. */
export const computed = (text: string) => (soundsRisky(text) ? SUSPECT : UNKNOWN);

// Past this, text is treated as unknown, so that a loop that doubles a string cannot exhaust memory.
export const MAX_TEXT = 1_000_000;

export const bounded = (text: string) => (text.length > MAX_TEXT ? text.slice(0, MAX_TEXT) + UNKNOWN : text);
