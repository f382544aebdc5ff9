import {
  type GateAnswer,
  type GateObjection,
  MERGE_BY_HAND,
  MOST_RECHECKS,
  pass,
  refuse,
  unknown,
  wait,
} from './gate.ts';
import type { Actor, PullOutline } from './pull-request.ts';
import { BOT_ROUNDS, type ReviewRequest, type ReviewRequests, requestsOf } from './requests.ts';
import type { InspectedPull, Snapshot } from './snapshot.ts';
import { nameOf } from './trust.ts';

const namesOf = (actors: (Actor | undefined)[]) => [...new Set(actors.map(nameOf))].slice(0, 5).join(', ');

function describe(requests: ReviewRequest[]): string {
  const authors = requests.flatMap(({ remarks }) => remarks.map(({ author }) => author));
  return `${requests.length === 1 ? 'a request' : `${requests.length} requests`} from ${namesOf(authors)}`;
}

/** The pull requests whose place an open one has taken. A reviewer may still write there. */
export function replacedBy({ state, fork, record }: PullOutline, { outlines }: Snapshot): PullOutline[] {
  const numbers = state === 'open' && !fork ? (record?.replaces ?? []) : [];
  return numbers.flatMap((number) => outlines.get(number) ?? []).filter((old) => old.state !== 'merged');
}

export function requestsGate(pull: InspectedPull, snapshot: Snapshot): GateAnswer {
  const { rules, access } = snapshot;
  for (const { number } of replacedBy(pull, snapshot)) {
    const old = snapshot.pulls.get(number);
    if (!old) return unknown(`#${number}, which this one replaces, could not be read.`, MERGE_BY_HAND);
    // A bot reviews the replacement afresh, and an approval of the replacement accepts what yah declined before.
    const approvals = pull.submitted.filter(({ state }) => state === 'APPROVED').map((each) => ({ ...each, body: '' }));
    const requests = requestsOf({ ...old, submitted: [...old.submitted, ...approvals] }, [], access);
    const objection = objectionTo(requests, ` on #${number}, which this one replaces`);
    if (objection) return objection;
  }
  const requests = requestsOf(pull, rules.policy.reviewers, access);
  const objection = objectionTo(requests);
  // Resolving a thread raises no event, and where the rules ask for that, it is how most of these end.
  if (objection) return { ...objection, rechecks: pull.baseRules.resolvedThreads ? MOST_RECHECKS.rule : undefined };
  if (requests.capped.length === 0) return pass('No request is open.');
  return pass(`yah has answered ${namesOf(requests.capped)} for ${BOT_ROUNDS} rounds, and leaves the rest to you.`);
}

function objectionTo({ open, declined, doubtful }: ReviewRequests, where = ''): GateObjection | undefined {
  if (open.length > 0) {
    const clears = '`yah run` answers. To withdraw one, resolve its thread or hide the comment.';
    return wait(`There is no answer yet to ${describe(open)}${where}.`, clears);
  }
  if (declined.length > 0) {
    const clears = 'To accept that, approve, resolve the thread or hide the comment. To insist, reply in the thread.';
    return refuse(`yah changed nothing for ${describe(declined)}${where}.`, clears);
  }
  if (doubtful.length === 0) return undefined;
  const who = namesOf(doubtful.map(({ author }) => author));
  return unknown(`GitHub did not say if ${who}, who made a request${where}, may write.`, MERGE_BY_HAND);
}
