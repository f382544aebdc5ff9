// What a step does to the snapshot. A real run uses it to ask the right questions next; a dry run, to look ahead.

import { requiresChecks } from './checks-gate.ts';
import { type Content, plainContent } from './content.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { formerParentOf, parentOf } from './stack.ts';
import { contentKeyOf } from './stack-gate.ts';
import { isYahContext } from './statuses.ts';
import type { PullStep } from './steps.ts';
import { isSameActor } from './trust.ts';

const PREDICTED_COMMIT = '0'.repeat(40);

/** The pull request as the step leaves it. */
export function afterStep(step: PullStep, snapshot: Snapshot, mergeSha = PREDICTED_COMMIT): InspectedPull {
  const { pull } = step;
  const { viewer } = snapshot.repository;
  switch (step.kind) {
    case 'merge': {
      const merge = { sha: mergeSha, by: viewer, keptHead: step.method === 'merge' };
      return { ...pull, state: 'merged', closedAt: snapshot.now, merge };
    }
    case 'retarget':
      return retargeted(pull, step.to, snapshot);
    case 'restore':
      return {
        ...pull,
        state: 'open',
        closedAt: undefined,
        base: { ...pull.base, tip: pull.base.tip ?? step.baseSha },
      };
    case 'delete':
      return { ...pull, head: { ...pull.head, tip: undefined } };
    case 'enqueue':
      return { ...pull, queued: { by: viewer } };
    case 'dequeue':
      return { ...pull, queued: undefined };
    default:
      return pull;
  }
}

function retargeted(pull: InspectedPull, to: string, snapshot: Snapshot): InspectedPull {
  const parent = snapshot.pulls.get(parentOf(pull, snapshot)?.number ?? 0);
  const ancestry = new Map(pull.ancestry);
  const lastHead = parent && ancestry.get(parent.head.sha);
  if (lastHead && parent.merge) ancestry.set(parent.head.sha, { ...lastHead, inBase: parent.merge.keptHead !== false });
  return {
    ...pull,
    ancestry,
    base: { ...pull.base, name: to },
    baseRules: parent?.baseRules ?? pull.baseRules,
    events: [...pull.events, { kind: 'retargeted', from: pull.base.name, at: snapshot.now }],
    oldNames: undefined,
    mergeBase: undefined,
  };
}

/** For a dry run: git cannot be asked about a merge that never happened, so only the commits are compared. */
export function predictedContent(pull: InspectedPull, snapshot: Snapshot): Content {
  const parent = formerParentOf(pull, snapshot);
  const isOutdated = parent && pull.ancestry.get(parent.head.sha)?.inHead === false;
  const heads = [{ sha: pull.head.sha, bases: parent ? [parent.head.sha] : [], hasFinalParents: !isOutdated }];
  return {
    ...plainContent(pull),
    key: contentKeyOf(pull, snapshot),
    heads,
    outdated: isOutdated ? parent.number : undefined,
  };
}

/** For a dry run: the pull request as if its head were the restack, which keeps the checks only where those hold. */
export function predictedRestack(pull: InspectedPull): InspectedPull {
  const { content, statuses } = pull;
  const restacked: InspectedPull = {
    ...pull,
    mergeable: 'yes',
    mergeState: 'CLEAN',
    restackedFrom: [pull.head.sha],
    content: content && { ...content, outdated: undefined, isPlainRight: true, showsParent: false, hasTrunk: true },
  };
  if (!content?.outdated && !requiresChecks(pull)) return restacked;
  return {
    ...restacked,
    checkRuns: [],
    checkSuites: [],
    statuses: statuses.filter(({ context }) => isYahContext(context)),
  };
}

/** For a dry run, which cannot read what stands on a branch after a merge that never happened. */
export function predictedAfterMerge(pull: InspectedPull, { outlines }: Snapshot): InspectedPull['afterMerge'] {
  const usesBranch = [...outlines.values()].filter(
    ({ state, base, head, fork }) => state === 'open' && [base.name, !fork && head.name].includes(pull.head.name),
  );
  const dispatched = pull.afterMerge?.dispatched ?? [];
  return { openOnBranch: usesBranch.map(({ number }) => number), closedOnBranch: [], dispatched };
}

/** Whether a step whose reply was lost took effect. */
export function hasHappened(step: PullStep, { pulls, repository }: Snapshot): boolean {
  const now = pulls.get(step.pull.number) ?? step.pull;
  switch (step.kind) {
    case 'merge':
      return now.head.sha === step.pull.head.sha && isSameActor(now.merge?.by, repository.viewer);
    case 'retarget':
      return now.base.name === step.to;
    case 'restore':
      return now.state === 'open';
    case 'delete':
      return now.head.tip === undefined;
    case 'restack':
      return now.restackedFrom[0] === step.pull.head.sha;
    case 'enqueue':
      return now.queued !== undefined;
    case 'dispatch':
      return now.afterMerge?.dispatched.includes(step.workflow) === true;
    default:
      return false;
  }
}
