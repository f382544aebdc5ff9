import type { GitHubError } from '../github/errors.ts';
import { type Gate, refuse, wait } from '../rails/gate.ts';
import type { Memo } from '../rails/memo.ts';
import { gatesOf, objectionsIn } from '../rails/merge-rules.ts';
import { deniedMerge, rememberedRefusal } from '../rails/mergeability.ts';
import type { InspectedPull, Snapshot } from '../rails/snapshot.ts';
import { type Attempts, isDenial, mergeTask } from './attempts.ts';

export interface Readiness {
  gates: Gate[];
  refused?: Memo['refused'];
}

/** An open pull request's gates, together with what GitHub said if this run asked it to merge. */
export function readinessOf(pull: InspectedPull, snapshot: Snapshot, attempts: Attempts): Readiness {
  const gates = gatesOf(pull, snapshot);
  const failure = attempts.failureOf(mergeTask(pull));
  if (!failure || objectionsIn(gates).length > 0) return { gates, refused: rememberedRefusal(pull, snapshot) };
  if (!isDenial(failure)) return { gates: gates.with(-1, { name: 'mergeable', ...failedMerge(failure) }) };

  // This is what the next run will work out from the memo, so it will have nothing to write.
  const refused = { head: pull.head.sha, by: snapshot.repository.viewer.login, reason: failure.message.slice(0, 300) };
  const denied = gates.map((gate) =>
    gate.name === 'method' ? { name: gate.name, ...deniedMerge(refused.reason) } : gate,
  );
  return { gates: denied.slice(0, -1), refused };
}

function failedMerge({ passesWithTime, message }: GitHubError) {
  return (passesWithTime ? wait : refuse)(`The merge failed: ${message}`, 'The next run tries again.');
}
