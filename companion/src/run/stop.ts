import { GitHubError } from '../../../action/src/github/errors.ts';
import { PolicyError } from '../../../action/src/rails/policy.ts';
import { EXIT, messageOf, Refusal } from '../base/errors.ts';

export interface Stop {
  exit: number;
  reason: string;
  /** No further step starts. Otherwise only the phase is held up, with those that stand on it. */
  endsRun?: boolean;
  /** All that was asked is built, and only a person's look is missing. */
  isBuilt?: boolean;
  /** Trying again costs no session until a person has acted, so `--watch` stays. */
  canWait?: boolean;
}

export const refused = (reason: string) => new Refusal(reason, EXIT.refused);

/** What git, GitHub or a file refused is for a person to put right. Only the unforeseen is the driver's own failure. */
export function stopFor(error: unknown): Stop {
  const reason = messageOf(error);
  if (error instanceof Refusal && error.exitCode !== EXIT.broke) return { exit: error.exitCode, reason };
  const isForeseen = error instanceof Refusal || error instanceof GitHubError || error instanceof PolicyError;
  return isForeseen ? { exit: EXIT.needsYou, reason } : { exit: EXIT.broke, reason, endsRun: true };
}
