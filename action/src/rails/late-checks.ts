// Outside CI, which is a commit status or another app's check, does not show until it starts. So yah expects any that
// it has seen report before. Such CI may run only for some paths, or be gone, so the wait for it ends by the clock.
import { latestChecks, type PullCheck } from './checks.ts';
import { type GateAnswer, listOf, MOST_RECHECKS, pass, wait } from './gate.ts';
import type { Actor, CheckResults, CheckSuite, CommitStatus } from './pull-request.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { earlierResultsFor } from './stack-gate.ts';
import { isYahContext } from './statuses.ts';
import { isSameActor } from './trust.ts';

const MINUTES_TO_START = 10;
/** A status that is posted again and again must not put the end of the wait off for good. */
const HOURS_THAT_STATUSES_COUNT = 6;
const EVENTS_THAT_START_CI = ['retargeted', 'readied', 'reopened'];

interface OutsideCheck {
  name: string;
  /** Absent for a commit status. */
  suite?: CheckSuite;
}

/** For a pull request whose checks have all `passed` so far: whether any is still to come. */
export function awaitLateChecks(pull: InspectedPull, snapshot: Snapshot, passed: GateAnswer): GateAnswer {
  const expected = outsideChecksSeen(pull, snapshot);
  if (expected.length === 0) return passed;

  const { railsJob } = snapshot.rules;
  const restacked = earlierResultsFor(pull, snapshot).filter(({ hasFinalParents }) => hasFinalParents);
  const reported = [
    ...latestChecks(pull, railsJob),
    ...restacked
      .flatMap((head) => latestChecks(head, railsJob))
      .filter(({ outcome }) => ['passed', 'neutral', 'skipped'].includes(outcome)),
  ];
  const late = expected
    .filter(({ name }) => !reported.some((check) => check.name.toLowerCase() === name.toLowerCase()))
    .filter(({ suite }) => !suite || [pull, ...restacked].some((head) => hasEmptySuite(head, suite.appId)))
    .map(({ name }) => name)
    .sort();
  if (late.length === 0) return passed;

  if (snapshot.now - lastCauseToStart(pull, reported) >= MINUTES_TO_START * 60_000) {
    return pass(`${passed.reason} ${listOf(late)} did not start within ${MINUTES_TO_START} minutes.`);
  }
  const objection = wait(
    `${listOf(late)} has reported on earlier commits, and has not started on this one.`,
    `Its result. If it has not started ${MINUTES_TO_START} minutes after the other checks, yah goes on without it.`,
  );
  return { ...objection, rechecks: MOST_RECHECKS.lateCheck, endsByTheClock: true };
}

/** On the pull request's own earlier commits, and on the last ones that merged into its base. */
function outsideChecksSeen(pull: InspectedPull, { lastMerged, pulls }: Snapshot): OutsideCheck[] {
  const mergedSince = [...pulls.values()].filter(({ state }) => state === 'merged');
  const merged = [...lastMerged, ...mergedSince].filter(({ base }) => base.name === pull.base.name);
  return [
    ...[...pull.commits, ...pull.earlier].flatMap(({ statuses }) => outsideStatuses(statuses)),
    ...merged.flatMap(({ statuses, author }) => outsideStatuses(statuses, author)),
    ...[...pull.earlier, ...merged].flatMap(checksOfApps),
  ];
}

/** A bot such as Renovate posts statuses on the pull requests of which it is the `author`, and on no others. */
function outsideStatuses(statuses: CommitStatus[], author?: Actor): OutsideCheck[] {
  return statuses
    .filter(({ context, creator }) => !isYahContext(context) && !(author?.bot && isSameActor(creator, author)))
    .map(({ context }) => ({ name: context }));
}

function checksOfApps({ checkSuites, checkRuns }: CheckResults): OutsideCheck[] {
  return checkSuites
    .filter(({ workflow }) => !workflow)
    .flatMap((suite) => checkRuns.filter(({ suiteId }) => suiteId === suite.id).map(({ name }) => ({ name, suite })));
}

/**
 * On each push GitHub queues a suite for every installed app that may write checks. Alone that says nothing, since most
 * apps never use theirs, but an app that has none was not told of this commit.
 */
function hasEmptySuite({ checkSuites, checkRuns }: CheckResults, appId: number | undefined): boolean {
  return checkSuites.some(
    (suite) =>
      !suite.workflow &&
      suite.appId === appId &&
      suite.outcome === 'pending' &&
      !checkRuns.some(({ suiteId }) => suiteId === suite.id),
  );
}

/** The end of another check is a cause too: a coverage service reports only once the tests have sent it their data. */
function lastCauseToStart({ createdAt, pushedAt = createdAt, events }: InspectedPull, reported: PullCheck[]): number {
  const lastCounted = pushedAt + HOURS_THAT_STATUSES_COUNT * 3_600_000;
  return Math.max(
    createdAt,
    ...events.filter(({ kind }) => EVENTS_THAT_START_CI.includes(kind)).map(({ at }) => at),
    ...reported.map(({ status, at = pushedAt }) => (status ? Math.min(at, lastCounted) : at)),
  );
}
