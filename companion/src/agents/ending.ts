import type { Heard } from './claude-stream.ts';
import type { Exit } from './supervise.ts';

/** How a session ended. An outage, a spent allowance and a failure each ask for something else. */
export type Ending =
  | { kind: 'answered'; text: string; structured?: unknown }
  /** `resetsAt` is in epoch seconds. */
  | { kind: 'limited'; window: string; resetsAt?: number; reason: string }
  | { kind: 'overloaded'; reason: string }
  /** No other session would fare better until a person acts. */
  | { kind: 'cannot-start'; reason: string }
  /** With `lacksModel`, the account cannot use the model that was asked for. */
  | { kind: 'failed'; reason: string; lacksModel?: boolean }
  | { kind: 'aborted'; reason: string };

/** It says nothing about the work, so it counts as no iteration. */
export type Interruption = Extract<Ending, { kind: 'limited' | 'overloaded' }>;

export const isInterruption = (ending: Ending): ending is Interruption =>
  ending.kind === 'limited' || ending.kind === 'overloaded';

const MODEL_REFUSED = /\b(model|opus|fable)\b.*\b(not available|access)|\b(access|invalid)\b.*\bmodel\b/i;

/** The ending of a program that yah cut short, or undefined when its own words decide. */
export function cutShort({ cutOff }: Exit): Ending | undefined {
  if (cutOff === 'aborted') return { kind: 'aborted', reason: 'The session was stopped.' };
  if (cutOff === 'timeout') return { kind: 'failed', reason: 'The session ran out of time.' };
  if (cutOff === 'idle') return { kind: 'failed', reason: 'The session went silent for longer than run_idle_minutes.' };
  return undefined;
}

export function endingOf(heard: Heard, exit: Exit, loginAdvice: string): Ending {
  if (heard.unfit) return { kind: 'cannot-start', reason: heard.unfit };
  const cut = cutShort(exit);
  if (cut && (cut.kind === 'aborted' || !heard.finished)) return cut;

  const last = heard.results.at(-1);
  if (!last) {
    const said = exit.complaint ? ` It said: ${exit.complaint}` : '';
    if (heard.model === undefined) return { kind: 'cannot-start', reason: `claude did not start.${said}` };
    return { kind: 'failed', reason: `claude ended without a result.${said}` };
  }
  const said = last.result || last.errors?.join(' ') || last.terminal_reason || 'no reason given';
  if (!last.is_error) {
    if (last.num_turns === 0) return { kind: 'cannot-start', reason: `The prompt never reached the model: ${said}` };
    const text = last.result?.includes('YAH-RESULT:') ? last.result : (heard.closing?.text ?? last.result);
    return { kind: 'answered', text: text ?? '', structured: last.structured_output };
  }
  if (last.terminal_reason === 'budget_exhausted') {
    return { kind: 'failed', reason: 'The session reached its budget. Raise --budget, or split the phase.' };
  }
  if (last.terminal_reason !== 'api_error') return { kind: 'failed', reason: `The session ended in an error: ${said}` };

  const status = last.api_error_status;
  // On extra usage the limit reads as rejected while requests go on being served.
  if (heard.limit && status === 429) return { kind: 'limited', ...heard.limit, reason: said };
  if (status === 404 || ((status === 400 || status === 403) && !heard.signedOut && MODEL_REFUSED.test(said)))
    return { kind: 'failed', reason: `The API refused the request (${status}): ${said}`, lacksModel: true };
  if (heard.signedOut || status === 401 || status === 403) {
    return { kind: 'cannot-start', reason: `claude could not log in: ${said.replace(/\.?$/, '.')} ${loginAdvice}` };
  }
  // No status means that the server was never reached.
  if (status === undefined || status === 408 || status === 429 || status >= 500) {
    return { kind: 'overloaded', reason: said };
  }
  return { kind: 'failed', reason: `The API refused the request (${status}): ${said}` };
}
