// Refreshes the cache from GitHub: the plan's pull requests, and the stack below the checked-out branch.

import type { GitHub } from '../../../../action/src/github/client.ts';
import { readIssue } from '../../../../action/src/github/issue.ts';
import { readPulls, type TrackedPull } from '../../../../action/src/github/pulls.ts';
import { checksVerdict } from '../../../../action/src/rails/checks.ts';
import { AUTO_MERGE_LABEL, HOLD_LABEL } from '../../../../action/src/rails/names.ts';
import { hasLabel } from '../../../../action/src/rails/pull-request.ts';
import { requestsOf } from '../../../../action/src/rails/requests.ts';
import { messageOf } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { rememberLanding, trunksOf } from '../../base/git/long-lived.ts';
import { connectCheckout } from '../../base/github/connect.ts';
import { resolveStack } from '../../plan/stack.ts';
import { readOpenStacks } from '../../stack/open-stacks.ts';
import { readParsed } from './parsed-cache.ts';
import type { BranchIssue } from './pull-cache.ts';
import { type CachedPull, PLAN_REVISED, type PullCache, pullCachePath, readPullCache } from './pull-cache.ts';

const MAX_STACK_DEPTH = 10;
const DEADLINE_MS = 20_000;
const CHECKS = { pass: 'pass', failed: 'fail', pending: 'pending', none: undefined } as const;

/** On a failure the last answer stays, with the reason beside it. A request may still be open when this returns. */
export async function refreshPullCache(checkout: Checkout): Promise<void> {
  const deadline = new Promise<never>((_, reject) => {
    setTimeout(reject, DEADLINE_MS, new Error(`did not answer within ${DEADLINE_MS / 1000} s`)).unref();
  });
  const cache = await Promise.race([fetchPulls(checkout), deadline]).catch((error): PullCache => {
    return { v: 1, pulls: [], asked: [], ...readPullCache(checkout), problem: messageOf(error) };
  });
  writeCache(pullCachePath(checkout), cache);
}

async function fetchPulls(checkout: Checkout): Promise<PullCache> {
  const [client, { state }] = await Promise.all([connectCheckout(checkout), readParsed(checkout)]);
  if (!client) return { v: 1, pulls: [], asked: [] };
  const phases = state.plans.flatMap((plan) => resolveStack(plan, ''));
  const trunks = trunksOf(checkout);
  const asked: (string | number)[] = [];
  const found = new Map<number, TrackedPull>();
  let numbers = phases.flatMap(({ pr }) => pr ?? []);
  let branches = [currentBranch(checkout) ?? '', ...phases.map(({ branch }) => branch)];
  for (let depth = 0; depth < MAX_STACK_DEPTH; depth++) {
    branches = [...new Set(branches)].filter((branch) => branch && !asked.includes(branch) && !trunks.includes(branch));
    if (branches.length + numbers.length === 0) break;
    const pulls = await readPulls(client, { branches, numbers });
    for (const pull of pulls) found.set(pull.number, pull);
    asked.push(...branches, ...numbers);
    [branches, numbers] = [pulls.filter(({ state }) => state === 'open').map(({ base }) => base.name), []];
  }
  const pulls = [...found.values()].map(summaryOf);
  const open = pulls.filter(({ state }) => state === 'open');
  // A PR that still targets a merged one's branch does not make that branch the place where PRs land.
  rememberLanding(
    checkout,
    open.filter(
      ({ base }) =>
        !pulls.some(({ head, state }) => head === base && state !== 'open') &&
        !phases.some(({ branch }) => branch === base),
    ),
  );
  pulls.sort((a, b) => Number(b.state === 'open') - Number(a.state === 'open') || b.number - a.number);
  const issue = await readBranchIssue(client, currentBranch(checkout) ?? '');
  const stacks = (state.kind === 'open' ? [] : await readOpenStacks(client)).map(({ record, pulls }) => ({
    plan: record.plan,
    phases: record.phases.length,
    pulls,
  }));
  return { v: 1, pulls, asked, issue, stacks, fetchedAt: Date.now() };
}

function summaryOf(pull: TrackedPull): CachedPull {
  const checks = checksVerdict(pull);
  const reviews = pull.reviews.map(({ state }) => state);
  return {
    number: pull.number,
    title: pull.title,
    head: pull.head.name,
    base: pull.base.name,
    state: pull.state,
    draft: pull.draft,
    checks: CHECKS[checks.kind],
    failed: checks.kind === 'failed' ? checks.failed.map(({ name }) => name) : [],
    waiting: checks.kind === 'pending' ? checks.waiting : undefined,
    review: reviews.includes('changes-requested') ? 'changes-requested' : reviews[0],
    conflicts: pull.mergeable === 'conflicting',
    holds: holdsOf(pull),
    method: pull.methods[0],
    issues: pull.issues.map(({ number, title }) => ({ number, title })),
  };
}

const VERDICTS = { pending: 'judge pending', failure: 'judge blocked', error: 'judge did not run', success: undefined };

/** What holds a pull request besides its checks and reviews, from the statuses and labels that the Action reads. */
function holdsOf(pull: TrackedPull): string[] {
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

/** The issue that a branch is named for, as in `fix/142-lost-carts`. No pull request links to it yet. */
export function issueNumberIn(branch: string): number | undefined {
  const [, spelt, leading] = branch.match(/(?:^|\/)(?:issue[-_]?(\d{1,7})(?![\d.])|([1-9]\d{0,6})[-_]\p{L})/iu) ?? [];
  return Number(spelt ?? leading) || undefined;
}

async function readBranchIssue(client: GitHub, branch: string): Promise<BranchIssue | undefined> {
  const number = issueNumberIn(branch);
  if (!number) return undefined;
  const issue = await readIssue(client, number);
  return issue && { branch, number, ...issue };
}
