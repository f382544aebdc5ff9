import { GitHubError } from '../../../action/src/github/errors.ts';
import { PolicyError } from '../../../action/src/rails/policy.ts';
import { EXIT, messageOf, Refusal } from '../base/errors.ts';

export interface Stop {
  exit: number;
  /** What happened, and what has to be put right. */
  reason: string;
  /** The sentence with the command that goes on, where the usual one for its exit code would mislead. */
  next?: string;
  /** What takes its place when `--watch` stays. */
  nextIfWaiting?: string;
  /** No further step starts. Otherwise only the phase is held up, with those that stand on it. */
  endsRun?: boolean;
  /** All that was asked is built, and only a person's look is missing. */
  isBuilt?: boolean;
  /** Trying again costs no session until a person has acted, so `--watch` stays. */
  canWait?: boolean;
  /** A merge is held by a wait that ends with no event on GitHub, so `--watch` has to look again by itself. */
  endsByTheClock?: boolean;
}

const CONTINUE = '`yah run --continue`';
export const GO_ON = `Go on with ${CONTINUE}.`;

/** The last line of every run. */
export function nextLine({ exit, next }: Stop): string {
  const usual: Record<number, string> = {
    [EXIT.done]: 'See how the stack stands with `yah where`.',
    [EXIT.capped]: GO_ON,
    [EXIT.interrupted]: GO_ON,
    [EXIT.week]: `Once your usage allows it, go on with ${CONTINUE}.`,
  };
  return `Next: ${next ?? usual[exit] ?? `Put that right, then go on with ${CONTINUE}.`}`;
}

export const refused = (reason: string) => new Refusal(reason, EXIT.refused);

/** What git, GitHub or a file refused is for a person to put right. Only the unforeseen is the driver's own failure. */
export function stopFor(error: unknown): Stop {
  const reason = messageOf(error);
  if (error instanceof Refusal && error.exitCode !== EXIT.broke) return { exit: error.exitCode, reason };
  const isForeseen = error instanceof Refusal || error instanceof GitHubError || error instanceof PolicyError;
  return isForeseen ? { exit: EXIT.needsYou, reason } : { exit: EXIT.broke, reason, endsRun: true };
}
