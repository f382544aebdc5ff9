// When a phase needs the build workflow: what holds it is something that only a slice or the driver can clear.
import { checksVerdict } from './checks.ts';
import { memoOf } from './memo.ts';
import { gatesOf, objectionsIn } from './merge-rules.ts';
import { requestsOf } from './requests.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { JUDGE_CONTEXT, statusOf } from './statuses.ts';
import { isWriterOrActions } from './trust.ts';

/**
 * Each need is a key that stays the same while the need lasts, so that a later run can tell a new one from an old one.
 */
export function buildNeedsOf(pull: InspectedPull, snapshot: Snapshot): string[] {
  const { rules, repository, access } = snapshot;
  if (!repository.hasBuildWorkflow || rules.user || rules.policyError) return [];
  if (pull.state !== 'open' || pull.fork || !pull.record || !isWriterOrActions(pull.author, access)) return [];
  const checks = checksVerdict(pull, { railsJob: rules.railsJob });
  const verdict = statusOf(pull, JUDGE_CONTEXT);
  const ofHead = [
    checks.kind === 'failed' && checks.failed.some(({ fixable }) => fixable) && 'checks',
    verdict?.state === 'failure' && isWriterOrActions(verdict.creator, access) && 'judge',
    objectionsIn(gatesOf(pull, snapshot)).some(({ needsRestack }) => needsRestack) && 'restack',
  ];
  return [
    ...requestsOf(pull, rules.policy.reviewers, access).open.flatMap(({ remarks }) => remarks.at(-1)?.id ?? []),
    ...ofHead.flatMap((need) => (need ? `${need} ${pull.head.sha}` : [])),
  ];
}

/** The workflow is started once for each need, so one that it cannot meet does not start it over and over. */
export function hasNewBuildNeed(pull: InspectedPull, snapshot: Snapshot): boolean {
  const needs = buildNeedsOf(pull, snapshot);
  return needs.some((need) => !buildsStartedFor(pull, snapshot)?.includes(need));
}

export function buildsStartedFor(pull: InspectedPull, { buildsStarted, access }: Snapshot): string[] | undefined {
  return buildsStarted?.get(pull.number) ?? memoOf(pull, access).built;
}
