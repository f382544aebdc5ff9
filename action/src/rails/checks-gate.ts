// The gate that asks whether this content has really been tested.
import { checksVerdict, type PullCheck } from './checks.ts';
import {
  type GateAnswer,
  type GateObjection,
  listOf,
  MOST_RECHECKS,
  pass,
  refuse,
  shortSha,
  unknown,
  wait,
} from './gate.ts';
import { awaitLateChecks } from './late-checks.ts';
import { workflowPath } from './names.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { earlierResultsFor, effectiveStatus } from './stack-gate.ts';
import { isYahContext } from './statuses.ts';
import { happenedSincePush, howToStart, workflowsNotRun } from './trunk-ci.ts';
import { isActionsBot } from './trust.ts';
import { wakes } from './workflows.ts';

export function checksGate(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const answer = answerOnReported(pull, snapshot);
  return answer.kind === 'pass' ? awaitLateChecks(pull, snapshot, answer) : answer;
}

function answerOnReported(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const answer = answerOnHead(pull, snapshot);
  if (answer.kind === 'pass' || !answer.isUntested || requiresChecks(pull)) return answer;
  for (const { hasFinalParents, sha, ...results } of earlierResultsFor(pull, snapshot)) {
    const earlier = hasFinalParents ? answerOnHead({ ...pull, ...results }, snapshot) : answer;
    if (earlier.kind === 'pass')
      return pass(`Every check passed on \`${shortSha(sha)}\`, and only a restack followed.`);
    if (!earlier.isUntested) return earlier;
  }
  return answer;
}

/** Whether the branch rules require CI's results on the head itself. Then those of an earlier head cannot count. */
export function requiresChecks({ baseRules }: InspectedPull): boolean {
  return baseRules.requiredChecks.some(({ name }) => !isYahContext(name));
}

function answerOnHead(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const { policy, railsJob } = snapshot.rules;
  if (pull.refused && pull.unread.includes('checks')) {
    return unknown('The token may not read all of its checks.', 'Let it read checks, statuses and actions.');
  }
  const verdict = checksVerdict(pull, { named: policy.checks, railsJob });
  if (verdict.kind === 'failed') {
    return refuse(`${listOf(verdict.failed.map(({ name }) => name))} did not pass.`, 'Push a fix, or run it again.');
  }
  if (verdict.kind === 'pending' && (verdict.running.length > 0 || pull.unread.includes('checks'))) {
    const isSilent =
      verdict.running.length > 0 && !verdict.running.some((check) => announcesItsEnd(check, pull, snapshot));
    const running = verdict.waiting.filter((name) => !verdict.absent.includes(name));
    return {
      ...wait(`${listOf(running)} has not finished.`, 'Its result.'),
      rechecks: isSilent ? MOST_RECHECKS.check : undefined,
    };
  }

  const untested = whyUntested(pull, snapshot, verdict.kind === 'pending' ? verdict : undefined);
  if (untested) return { ...untested, isUntested: true };
  if (verdict.kind !== 'pass') {
    const clears = 'One passing check. CI has to run for every base branch.';
    return { ...wait('No check has passed on this commit.', clears), isUntested: true };
  }
  // The verdict leaves out yah's own statuses, but a policy that names one means it.
  const stateOf = (name: string) => effectiveStatus(pull, snapshot, name.toLowerCase())?.status.state;
  const missing = policy.checks.filter((name) => isYahContext(name) && stateOf(name) !== 'success');
  return missing.length > 0 ? wait(`${listOf(missing)} has not passed.`, 'Its result.') : pass('Every check passed.');
}

function whyUntested(
  pull: InspectedPull,
  snapshot: Snapshot,
  { absent, unapproved }: { absent: string[]; unapproved: string[] } = { absent: [], unapproved: [] },
): GateObjection | undefined {
  if (unapproved.length > 0) {
    const clears = 'Approve it in the merge box. With a GitHub App (`yah init --app`) it would start by itself.';
    return wait(`${listOf(unapproved)} waits for approval before it runs.`, clears);
  }
  const notRun = workflowsNotRun(pull, snapshot).map(({ name }) => name);
  if (notRun.length > 0) {
    const needsRestack = happenedSincePush(pull, 'retargeted') || happenedSincePush(pull, 'readied');
    const reason = `${listOf(notRun)} tests what goes into \`${pull.base.name}\`, and has not run on this commit.`;
    return { ...wait(reason, howToStart(snapshot)), needsRestack, mayBeDisabled: true };
  }
  if (absent.length === 0) return undefined;
  // It may run only for the trunk, as CodeQL's default setup does.
  const wasStacked = happenedSincePush(pull, 'retargeted');
  const clears = wasStacked ? howToStart(snapshot) : 'Its result. If none comes, see `yah doctor`.';
  return {
    ...wait(`${listOf(absent)} has not reported.`, clears),
    // It may also be merely late, and a commit by GITHUB_TOKEN would then leave the rest of CI waiting for a person.
    needsRestack: wasStacked && !isActionsBot(snapshot.repository.viewer),
    rechecks: MOST_RECHECKS.rule,
  };
}

/**
 * A status raises an event unless GITHUB_TOKEN posts it, and so does a workflow that yah's own lists. An app's check run
 * may not.
 */
function announcesItsEnd(
  { workflow, status }: PullCheck,
  pull: InspectedPull,
  { workflows, rules, repository }: Snapshot,
): boolean {
  if (!workflow) return status !== undefined && !isActionsBot(status.creator);
  // GitHub does not promise an event for the end of a run that a push by GITHUB_TOKEN led to.
  if (pull.restackedFrom.length > 0 && isActionsBot(repository.viewer)) return false;
  const files = workflows.get(pull.base.name) ?? [...workflows.values()].flat();
  const own = [...workflows.values()].flat().find(({ path }) => path === workflowPath(rules.railsJob.workflowFile));
  // CodeQL's default setup and an organisation's workflows have no file here, and wake nothing.
  const hasFile = files.some(({ path, name }) => path === workflowPath(workflow.file) || name === workflow.name);
  return hasFile && workflow.event !== 'dynamic' && wakes(own?.on.workflow_run?.workflows ?? [], workflow);
}
