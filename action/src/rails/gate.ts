/** "Not yet", "no" and "could not tell" are three answers, and each of them holds the merge. */
export interface GateObjection {
  kind: 'wait' | 'refuse' | 'unknown';
  reason: string;
  clears: string;
  /** Bringing the base into the branch is what clears it. */
  needsRestack?: boolean;
  /** No workflow that tests the code has run on this commit. */
  isUntested?: boolean;
  /** The workflow that has not run may be switched off, which takes a request to find out. */
  mayBeDisabled?: boolean;
  /** Set when no event will announce that this has cleared: how many runs in a row may check it again. */
  rechecks?: number;
  /** It clears when enough time has passed, even if nothing changes on GitHub. */
  endsByTheClock?: boolean;
  /** What the Action itself can do to get an answer. */
  next?: 'read-again' | 'read-renames' | 'read-merge-base' | 'read-content';
}

/**
 * A running check is sure to end, while a branch rule may never be met, so a rule is checked again fewer times. The wait
 * for a late check may begin in the last run of either, so it has one run more, which outlasts it.
 */
export const MOST_RECHECKS = { rule: 4, check: 7, lateCheck: 8 };

export type GateAnswer = { kind: 'pass'; reason: string } | GateObjection;
export type Gate = GateAnswer & { name: string };

export const pass = (reason: string): GateAnswer => ({ kind: 'pass', reason });
export const wait = (reason: string, clears: string): GateObjection => ({ kind: 'wait', reason, clears });
export const refuse = (reason: string, clears: string): GateObjection => ({ kind: 'refuse', reason, clears });
export const unknown = (reason: string, clears: string): GateObjection => ({ kind: 'unknown', reason, clears });

export const MERGE_BY_HAND = 'Review it and merge it yourself.';

export function readAgain(reason: string): GateObjection {
  return { ...unknown(reason, 'Nothing: yah asks again.'), next: 'read-again' };
}

export function restack(reason: string): GateObjection {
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
