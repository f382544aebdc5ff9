import type { CommitStatus, PullOutline } from './pull-request.ts';

export const PHASE_CONTEXT = 'yah/phase';
export const JUDGE_CONTEXT = 'yah/judge';

/** GitHub ignores the case of a context. */
export function isYahContext(context: string): boolean {
  return context.toLowerCase().startsWith('yah/');
}

export function statusOf(pull: Pick<PullOutline, 'statuses'>, context: string): CommitStatus | undefined {
  return pull.statuses.find((status) => status.context.toLowerCase() === context);
}

/**
 * Ends a `yah/phase` that a verdict will follow. yah's workflow starts no job for that, since nothing can merge yet.
 */
export const JUDGE_IS_NEXT = 'The judge is next.';

export function formatPhaseDescription(proof: string, isJudgeNext: boolean): string {
  const verified = `Verified: ${proof}`;
  // GitHub takes 140 characters, and the ending must not be what is cut off.
  return isJudgeNext ? `${verified.slice(0, 120)}. ${JUDGE_IS_NEXT}` : verified;
}

export function formatJudgeDescription(mergeBase: string, note = ''): string {
  return `base:${mergeBase} ${note}`.trim();
}

/** Only a whole commit id binds a verdict: an abbreviation can come to mean another commit. */
export function parseJudgeDescription(description: string): { mergeBase: string; note: string } | undefined {
  const match = /^base:([0-9a-f]{64}|[0-9a-f]{40})\b(.*)$/is.exec(description);
  return match?.[1] ? { mergeBase: match[1].toLowerCase(), note: match[2]?.trim() ?? '' } : undefined;
}
