// When a session that has wrapped is cleared and goes on by itself. Pure.
import { asRecord, asText } from '../../base/files/json.ts';

export interface WrapSeen {
  hasCommitted: boolean;
  next?: string;
}

/**
 * The wrap that still ends the turn after one more tool call. Only the hand-over may follow it: a new session would know
 * nothing of any other work, and nobody would see a failure.
 */
export function wrapAfterCall(before: WrapSeen | undefined, command: string, result: unknown): WrapSeen | undefined {
  const { isError, result: output } = asRecord(result) ?? {};
  if (isError) return undefined;
  const printed = asText(asRecord(output)?.stdout) ?? '';
  if (/\bwrap\b/.test(command) && /^Safe to \/clear\.$/m.test(printed))
    return { hasCommitted: /^Committed /m.test(printed), next: printed.match(/^NEXT (.+)/m)?.[1] };
  return command.includes('auto --hand-over') ? before : undefined;
}

/** Whether the model's last words ask the person something, which clearing would take off the screen. */
export const asksAQuestion = (answer: string) => /[?？][*_)"”]*(\s|$)/.test(answer);

/** Nothing else limits what these sessions spend, and where STATE.md is tracked even a reworded NEXT is a commit. */
const MOST_CLEARS_IN_A_ROW = 10;

/**
 * `earlier` are the wraps that led to a clear since the person last spoke. A model can reword NEXT for ever, so a new NEXT
 * excuses only one session in a row that commits nothing.
 */
export function mayGoOn(wrap: WrapSeen, earlier: WrapSeen[]): boolean {
  const before = earlier.at(-1);
  if (earlier.length >= MOST_CLEARS_IN_A_ROW) return false;
  return !before || wrap.hasCommitted || (before.hasCommitted && wrap.next !== before.next);
}

/**
 * The task for `/yah:start`, by the step that `yah auto here` names. A question, a run that is going, and the rest have
 * none. A phase that no run has taken over was kept on purpose, and the new session has not heard the person say so.
 */
export function taskAfterClear(step: unknown): string | undefined {
  if (step === 'start') return 'Take up NEXT. The user wants no run, so skip the hand-over when you wrap.';
  return step === 'continue' ? '' : undefined;
}
