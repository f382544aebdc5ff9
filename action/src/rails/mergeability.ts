// The gates that ask whether GitHub can and will merge it.
import { isInstabilityExplained } from './checks.ts';
import {
  type GateAnswer,
  listOf,
  MERGE_BY_HAND,
  MOST_RECHECKS,
  pass,
  readAgain,
  refuse,
  restack,
  unknown,
  wait,
} from './gate.ts';
import { memoOf } from './memo.ts';
import { eventsOf, type MergeMethod } from './pull-request.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { happenedSincePush, howToStart } from './trunk-ci.ts';
import { isActionsBot, isSameActor } from './trust.ts';

/** A page that was not read may hold the review, label or verdict that says no. */
export function completenessGate(pull: InspectedPull): GateAnswer {
  const unread = pull.unread.filter((name) => name !== 'files');
  if (unread.length > 0) return unknown(`GitHub did not list all of its ${unread.join(' and ')}.`, MERGE_BY_HAND);
  if (pull.fork) return pass('Nothing more is read of a fork.');
  if (pull.head.tip && pull.head.tip !== pull.head.sha)
    return readAgain('GitHub has not caught up with the last push.');
  return pass('All of it was read.');
}

export function methodFor(pull: InspectedPull, { rules, repository }: Snapshot): MergeMethod | undefined {
  const allowed = repository.methods.filter((method) => !pull.baseRules.forbiddenMethods.includes(method));
  return allowed.find((method) => method === (rules.policy.merge_method ?? method));
}

export function methodGate(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const { viewer } = snapshot.repository;
  const refused = rememberedRefusal(pull, snapshot);
  if (refused) return deniedMerge(refused.reason);
  if (pull.baseRules.mergeQueue) {
    if (isActionsBot(viewer)) {
      return refuse(
        `\`${pull.base.name}\` has a merge queue, which runs no checks for what \`GITHUB_TOKEN\` adds to it.`,
        "Give the Action a GitHub App's token in its `token` input, or add it to the queue yourself.",
      );
    }
    const removal = eventsOf(pull, 'dequeued').at(-1);
    if (removal && !pull.queued && removal.at >= (pull.pushedAt ?? 0) && !isSameActor(removal.actor, viewer)) {
      return refuse(`It was taken out of the merge queue: ${removal.reason}`, 'Push a fix, or queue it yourself.');
    }
    return pass('It goes through the merge queue.');
  }
  const method = methodFor(pull, snapshot);
  if (method) return pass(`The method is \`${method}\`.`);
  return refuse(
    `\`${pull.base.name}\` does not allow ${listOf([snapshot.rules.policy.merge_method ?? 'any method'])}.`,
    "Change `merge_method` in the policy, or the repository's settings.",
  );
}

export function rememberedRefusal(pull: InspectedPull, { access, repository, rules }: Snapshot) {
  const { refused } = memoOf(pull, access);
  const stands = refused?.head === pull.head.sha && refused.by === repository.viewer.login && !rules.retryRefused;
  return stands ? refused : undefined;
}

export function deniedMerge(reason: string): GateAnswer {
  return refuse(
    `GitHub refused the merge: ${reason}`,
    "Merge it yourself. Or remove the cause, then push or run yah's workflow by hand.",
  );
}

/** A conflict, or a branch that strict checks want updated. These are shown even while other gates object. */
export function branchObjection(pull: InspectedPull): GateAnswer | undefined {
  if (pull.mergeable === 'conflicting' || pull.mergeState === 'DIRTY') {
    return restack(`It conflicts with \`${pull.base.name}\`.`);
  }
  if (pull.mergeState === 'BEHIND') return restack(`The branch rules want it up to date with \`${pull.base.name}\`.`);
  return undefined;
}

/** GitHub's merge state. It is asked last, because whatever holds another gate shows in it too. */
export function mergeabilityGate(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const { rules } = snapshot;
  if (pull.queued) return wait('It is in the merge queue.', "The queue's checks.");
  if (pull.mergeable === 'unknown' || pull.mergeState === 'UNKNOWN') {
    return readAgain('GitHub is still working out whether it can merge.');
  }
  if (pull.mergeState === 'CLEAN' || pull.mergeState === 'HAS_HOOKS') return pass('GitHub can merge it.');
  if (pull.mergeState === 'UNSTABLE') {
    // The label stands in for `yah/phase`, but GitHub still counts a status that is there.
    const status = pull.statuses.find(({ state }) => state !== 'success');
    if (status) return wait(`\`${status.context}\` is ${status.state}.`, 'Its success, or a new commit.');
    return isInstabilityExplained(pull)
      ? pass('GitHub can merge it.')
      : readAgain('GitHub says that a check is not passing, and shows none.');
  }
  if (pull.baseRules.requiredChecks.some(({ name }) => name === rules.railsJob.name)) {
    return refuse(
      `The branch rules require \`${rules.railsJob.name}\`, which is the job that merges.`,
      'Take it off the required checks.',
    );
  }
  const { requiredResults, resolvedThreads } = pull.baseRules;
  if (requiredResults.length > 0 && eventsOf(pull, 'retargeted').length > 0) {
    const reason = `A rule of \`${pull.base.name}\` blocks the merge. It wants the results of ${requiredResults.join(' and ')}, which a stacked pull request may not get.`;
    const needsRestack = happenedSincePush(pull, 'retargeted');
    const clears = `${howToStart(snapshot)} The merge box names any other rule.`;
    return { ...wait(reason, clears), isUntested: true, needsRestack, rechecks: MOST_RECHECKS.rule };
  }
  const clears = resolvedThreads
    ? 'Resolve its conversations, and see the merge box for anything else.'
    : 'The merge box names the rule.';
  return { ...wait(`A rule of \`${pull.base.name}\` blocks the merge.`, clears), rechecks: MOST_RECHECKS.rule };
}
