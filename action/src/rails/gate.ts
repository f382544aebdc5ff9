/** "Not yet", "no" and "could not tell" are three answers, and each of them holds the merge. */
export interface Objection {
  kind: 'wait' | 'refuse' | 'unknown';
  reason: string;
  clears: string;
  /** Bringing the base into the branch is what clears it. */
  needsRestack?: boolean;
  /** Nothing that tests this commit has run on it. */
  isUntested?: boolean;
  /** The workflow that has not run may be switched off, which takes a request to find out. */
  mayBeDisabled?: boolean;
  /** No event will say when this has cleared. It is how many runs in a row may look again. */
  looks?: number;
  /** What the Action itself can do to get an answer. */
  next?: 'read-again' | 'read-renames' | 'read-merge-base' | 'read-content';
}

/** A check that is running will end. Whether anybody will meet a rule is less sure, so it gets fewer. */
export const LOOKS = { check: 7, rule: 4 };

export type Answer = { kind: 'pass'; reason: string } | Objection;
export type Gate = Answer & { name: string };

export const pass = (reason: string): Answer => ({ kind: 'pass', reason });
export const wait = (reason: string, clears: string): Objection => ({ kind: 'wait', reason, clears });
export const refuse = (reason: string, clears: string): Objection => ({ kind: 'refuse', reason, clears });
export const unknown = (reason: string, clears: string): Objection => ({ kind: 'unknown', reason, clears });

export const MERGE_BY_HAND = 'Review it and merge it yourself.';

export function readAgain(reason: string): Objection {
  return { ...unknown(reason, 'Nothing: yah asks again.'), next: 'read-again' };
}

export function restack(reason: string): Objection {
  return { ...refuse(reason, 'Run `yah restack`.'), needsRestack: true };
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

/** Names the first few, so that a reason stays one line. */
export function listOf(names: string[], shown = 5): string {
  const distinct = [...new Set(names)];
  const listed = distinct.slice(0, shown).map((name) => `\`${name}\``);
  return distinct.length > shown ? `${listed.join(', ')} and ${distinct.length - shown} more` : listed.join(', ');
}
