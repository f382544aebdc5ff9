// When a session that has wrapped is cleared and goes on by itself. Pure.
import { asRecord, asText } from '../../base/files/json.ts';

export interface WrapSeen {
  hasCommitted: boolean;
  next?: string;
}

/** What a Bash call's result says of a wrap. Undefined unless the call was a wrap that succeeded. */
export function wrapIn(command: string, result: unknown): WrapSeen | undefined {
  const { isError, result: output } = asRecord(result) ?? {};
  const printed = asText(asRecord(output)?.stdout) ?? '';
  if (isError || !/\bwrap\b/.test(command) || !/^Safe to \/clear\.$/m.test(printed)) return undefined;
  return { hasCommitted: /^Committed /m.test(printed), next: printed.match(/^NEXT (.+)/m)?.[1] };
}

/** A session that would start where the last one started could go round for ever. */
export const hasMovedOn = (wrap: WrapSeen, before: WrapSeen | undefined) =>
  !before || wrap.hasCommitted || wrap.next !== before.next;

/** Whether a step of `yah auto here` is work for a new session. A question, a run that is going, and the rest are not. */
export const isWorkToTakeUp = (step: unknown) => step === 'start' || step === 'continue';
