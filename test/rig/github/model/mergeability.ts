// Whether GitHub would let a pull request merge.
import { contains } from '../git/commits.ts';
import { mergeTrees } from '../git/trees.ts';
import { currentChecks, latestChecks, passes, statusesOn, suitesOn } from './checks.ts';
import { standingReviews } from './discussion.ts';
import { baseTip, commitsOf } from './pulls.ts';
import { requiredChecks, rulesFor } from './rules.ts';

const week = 7 * 24 * 3600 * 1000;

/** GitHub works mergeability out in the background, so the first requests after a move are told UNKNOWN. */
export function isComputed(hub, pull, request) {
  const inputs = `${baseTip(hub, pull)} ${pull.headOid}`;
  if (pull.computing?.inputs !== inputs) pull.computing = { inputs, askedIn: [] };
  const { askedIn } = pull.computing;
  if (askedIn.length < hub.unknownReads && !askedIn.includes(request.number)) askedIn.push(request.number);
  return pull.state === 'OPEN' && !askedIn.includes(request.number);
}

export const conflicts = (hub, pull) => !mergeTrees(hub.git, baseTip(hub, pull), pull.headOid);

export const isBehind = (hub, pull) =>
  rulesFor(hub, pull).some((rule) => rule.strict) && !contains(hub.git, pull.headOid, baseTip(hub, pull));

export function reviewDecision(hub, pull) {
  const needed = Math.max(0, ...rulesFor(hub, pull).map((rule) => rule.approvals));
  if (needed === 0) return null;
  const states = standingReviews(hub, pull).map((review) => review.state);
  if (states.includes('CHANGES_REQUESTED')) return 'CHANGES_REQUESTED';
  return states.length >= needed ? 'APPROVED' : 'REVIEW_REQUIRED';
}

function isSatisfied(hub, pull, { name, app }) {
  const checks = currentChecks(hub, pull.headOid).filter(
    ({ suite, ...check }) =>
      check.name === name && (!app || suite.app === app) && suite.run?.event !== 'workflow_dispatch',
  );
  const statuses = statusesOn(hub, pull.headOid).filter(
    ({ context, creator }) => context.toLowerCase() === name.toLowerCase() && (!app || creator === app),
  );
  const reports = [...checks, ...statuses];
  return reports.length > 0 && reports.every((each) => passes(each) && hub.now() - Date.parse(each.createdAt) < week);
}

/** The rule that stands in the way, if one does. */
export function blockingRule(hub, pull) {
  const missing = requiredChecks(hub, pull).find((check) => !isSatisfied(hub, pull, check));
  if (missing) return `Required status check "${missing.name}" is expected.`;
  if (rulesFor(hub, pull).some((rule) => rule.scanning) && !isSatisfied(hub, pull, { name: 'CodeQL' })) {
    return 'Code scanning is waiting for results from CodeQL.';
  }
  if (![null, 'APPROVED'].includes(reviewDecision(hub, pull))) {
    return 'An approving review is required by reviewers with write access.';
  }
  if (rulesFor(hub, pull).some((rule) => rule.resolvedThreads) && pull.threads.some((thread) => !thread.isResolved)) {
    return 'All comments must be resolved.';
  }
  const isUnsigned = (commit) => !hub.signed.has(commit);
  if (rulesFor(hub, pull).some((rule) => rule.signed) && commitsOf(hub, pull).some(isUnsigned)) {
    return 'Commits must have verified signatures.';
  }
  return undefined;
}

export function mergeState(hub, pull) {
  if (conflicts(hub, pull)) return 'DIRTY';
  if (isBehind(hub, pull)) return 'BEHIND';
  if (blockingRule(hub, pull)) return 'BLOCKED';
  const reports = [...currentChecks(hub, pull.headOid), ...statusesOn(hub, pull.headOid)];
  // A cancelled run counts even beside a newer twin that passed.
  const cancelled = suitesOn(hub, pull.headOid)
    .flatMap(latestChecks)
    .some((check) => check.conclusion === 'cancelled');
  return reports.every(passes) && !cancelled ? 'CLEAN' : 'UNSTABLE';
}
