// The refresh itself: the plan's pull requests, and the stack below the checked-out branch.
import { readPulls, type TrackedPull } from '../../../../action/src/github/pulls.ts';
import { checksVerdict } from '../../../../action/src/rails/checks.ts';
import { messageOf } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { rememberLanding, trunksOf } from '../../base/git/long-lived.ts';
import { connectCheckout } from '../../base/github/connect.ts';
import { resolveStack } from '../../plan/stack.ts';
import { readOpenStacks } from '../../stack/open-stacks.ts';
import { readBranchIssue } from './branch-issue.ts';
import { holdsOf } from './gates.ts';
import { readParsed } from './parsed-cache.ts';
import { type CachedPull, type PullCache, pullCachePath, readPullCache } from './pull-cache.ts';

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
