import { GitHubError } from '../../../action/src/github/errors.ts';
import { PolicyError } from '../../../action/src/rails/policy.ts';
import { EXIT } from '../base/exit-codes.ts';
import { messageOf, Refusal } from '../base/refusal.ts';
import type { Stop } from './stop.ts';

/** What git, GitHub or a file refused is for a person to put right. Only the unforeseen is the driver's own failure. */
export function stopFor(error: unknown): Stop {
  const reason = messageOf(error);
  if (error instanceof Refusal && error.exitCode !== EXIT.broke) return { exit: error.exitCode, reason };
  const isForeseen = error instanceof Refusal || error instanceof GitHubError || error instanceof PolicyError;
  return { exit: isForeseen ? EXIT.needsYou : EXIT.broke, reason };
}
