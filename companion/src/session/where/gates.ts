// What holds a pull request besides its checks and reviews, read from the statuses and labels that the rails read.
import type { TrackedPull } from '../../../../action/src/github/pulls.ts';
import { AUTO_MERGE_LABEL, HOLD_LABEL } from '../../../../action/src/rails/names.ts';
import { hasLabel } from '../../../../action/src/rails/pull-request.ts';
import { requestsOf } from '../../../../action/src/rails/requests.ts';
import { PLAN_REVISED } from './pull-cache.ts';

const VERDICTS = { pending: 'judge pending', failure: 'judge blocked', error: 'judge did not run', success: undefined };

export function holdsOf(pull: TrackedPull): string[] {
  const { judge, phase, record, commits, restackedFrom } = pull;
  // After the Action's own restack, the statuses of the head before it still count.
  const isRestacked = (restackedFrom?.length ?? 0) > 0;
  const earlier = commits.findLast((commit) => commit.judge)?.judge;
  const verdict = judge ?? (isRestacked ? earlier : undefined);
  const lacksProof = phase ? phase.state !== 'success' : !isRestacked;
  // Without the policy's review bots, since reading the policy would cost a YAML parser.
  const { open, declined } = requestsOf(pull, [], pull.access);
  return [
    open.length > 0 && 'a review awaits its answer',
    declined.length > 0 && 'a request was declined',
    verdict ? VERDICTS[verdict.state] : earlier?.state === 'failure' && 'not judged since a block',
    phase?.state === 'pending'
      ? PLAN_REVISED
      : record && !pull.draft && lacksProof && !hasLabel(pull, AUTO_MERGE_LABEL) && 'not proven',
    hasLabel(pull, HOLD_LABEL) && 'on hold',
    pull.reviewRequired && 'needs approval',
  ].filter((hold) => typeof hold === 'string');
}
