// Which events stop a phase or the whole run, and with what words. Pure. Stops that come before a step are in next-step.ts
// and allowance.ts.
import { clip } from '../../../../action/src/map/escape.ts';
import { isInterruption } from '../../agents/agent.ts';
import { EXIT } from '../../base/errors.ts';
import { isReview } from '../records/spend.ts';
import { GO_ON, type Stop } from '../stop.ts';
import type { RunEvent, SliceEnded } from './events.ts';

/** GitHub and git can each be a moment behind the other, so a step that fails on that is decided afresh. */
export const TRIES_OF_A_STEP = 4;

const needsYou = (reason: string): Stop => ({ exit: EXIT.needsYou, reason });
/** Nothing has to be put right, but another session would cost money, so a person decides. */
const cutOff = (reason: string): Stop => ({ ...needsYou(reason), next: GO_ON });
const endsRun = (reason: string): Stop => ({ ...needsYou(reason), endsRun: true });

export function stopAfter(label: string, event: RunEvent): Stop | undefined {
  switch (event.type) {
    case 'step-started':
      // Sessions have their own caps. Any other step that leaves everything as it was would go round for ever.
      return event.tries > TRIES_OF_A_STEP
        ? needsYou(`${label}: the ${event.step} step was tried ${TRIES_OF_A_STEP} times and keeps changing nothing.`)
        : undefined;
    case 'stopped':
      return event.stop;
    case 'slice-ended':
      return stopAfterSlice(label, event);
    case 'session-ended':
      // A review that cannot start has a fallback, or is a verdict of its own.
      return event.ending.kind === 'cannot-start' && !isReview(event) ? endsRun(event.ending.reason) : undefined;
    case 'push-denied':
      return endsRun(`The push guard denied ${event.by} of ${label}: ${clip(event.reason, 500)}`);
    case 'command-failed':
      return endsRun(event.reason);
    case 'undecided':
      return needsYou(event.reason);
    case 'changed-nothing':
      return needsYou(
        `${label} says it is done, but its branch changes nothing. If that is right, run \`yah plan close ${label}\`.`,
      );
    case 'spike-undecided':
      return {
        exit: EXIT.capped,
        next: 'Once you have done either, go on with `yah run --continue`.',
        reason: `The spike ${label} reached its cap with no decision: ${event.cap}. Raise \`Cap:\` in its section of the plan file and run \`yah plan adopt\` on that, or decide it yourself (\`yah guide spike\`).`,
      };
    case 'judged': {
      const { kind, summary } = event.judged.verdict;
      if (kind !== 'did-not-run') return undefined;
      return needsYou(`The judge of ${label} did not run, which holds its merge: ${summary}`);
    }
    case 'asked':
      return {
        ...needsYou(`${label} asks: ${event.question}${event.where ? `\nAnswer ${event.where}.` : ''}`),
        next: 'Once you have answered, go on with `yah run --continue`.',
        nextIfWaiting: 'Once you have answered, this run goes on by itself.',
        canWait: true,
      };
    default:
      return undefined;
  }
}

function stopAfterSlice(label: string, slice: SliceEnded): Stop | undefined {
  const { ending, result, denial } = slice;
  if (isInterruption(ending)) return undefined;
  if (slice.leftBranch)
    return cutOff(`The slice left ${slice.leftBranch}. The next run keeps what it did on a ref, and goes back.`);
  if (ending.kind !== 'answered') {
    // It was ended because its work is no longer wanted, and the next survey shows what follows from that.
    if (slice.isAtCap || ending.kind === 'aborted') return undefined;
    return slice.lateStop ?? cutOff(`${label}: ${ending.reason} Its work is kept for the next run.`);
  }
  if (!result) {
    return cutOff(
      `${label}: the slice ended without a YAH-RESULT line, so it is unfinished. It said: ${clip(ending.text, 300)}`,
    );
  }
  if (denial && !slice.moved && !slice.answers?.length)
    return needsYou(`${label}: a tool call was denied, and the slice got nowhere: ${denial}`);
  return result.kind === 'blocked' ? needsYou(`${label} is blocked: ${result.detail}`) : undefined;
}
