import { afterEach, expect, test, vi } from 'vitest';
import { findCheckout } from '../../../companion/src/base/git/checkout.ts';
import { prodLine, rememberLanding } from '../../../companion/src/base/git/long-lived.ts';
import { inferProtectedBranches } from '../../../companion/src/workspace/guard/protected.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

const USUAL = ['main', 'master', 'develop', 'dev'];

afterEach(vi.unstubAllEnvs);

/** In `history`, `cut NAME [START]` makes a branch with one commit, and `work` adds another. */
async function project(history, config?) {
  const sandbox = sandboxForTest();
  for (const name of ['HOME', 'CLAUDE_CONFIG_DIR']) vi.stubEnv(name, sandbox.env[name]);
  const repo = await sandbox.repo();
  const verbs = 'work() { n=$((n + 1)); git commit -q --allow-empty -m $n; }; cut() { git switch -qc "$@"; work; }';
  await repo.run('sh', ['-ec', `${verbs}; ${history}`], { reject: true });
  if (config)
    sandbox.data.write({ 'config.json': JSON.stringify({ projects: { store: { path: repo.path, ...config } } }) });
  const checkout = findCheckout(repo.path);
  const beyondUsual = async (work = { bases: [] }) =>
    (await inferProtectedBranches(checkout, work)).filter((branch) => !USUAL.includes(branch)).sort();
  return { sandbox, checkout, beyondUsual };
}

test.each([
  ['nothing more on a branch cut from the trunk', 'cut sibling; cut feat main', []],
  ['the branch that the work was cut from', 'cut far; cut staging; cut feat', ['staging']],
  [
    'that branch after it has moved on',
    'cut staging; cut feat; git switch -q staging; work; git switch -q feat',
    ['staging'],
  ],
  ['that branch, but none merged in', 'cut docs; cut staging main; cut feat; git merge -q --no-edit docs', ['staging']],
  ['a base synced in by a merge', 'cut staging; cut feat main; git merge -q --no-edit staging', ['staging']],
  ['a base below a child that starts here', 'cut staging; cut feat; git branch child', ['child', 'staging']],
  [
    'a base that was merged in some commits ago',
    'cut staging; cut feat main; git merge -q --no-edit staging; work',
    ['staging'],
  ],
  [
    'nothing more on a trunk',
    'cut staging; git switch -q main; git merge -q staging; git branch -q -f dev HEAD~; work',
    [],
  ],
  [
    'no branch that was merged into the trunk earlier',
    'cut old; git switch -q main; git merge -q --no-ff --no-edit old; cut feat',
    [],
  ],
  [
    'a base that is only on the remote',
    'cut x; git update-ref refs/remotes/origin/next HEAD; cut feat; git branch -qD x',
    ['next'],
  ],
  [
    "origin's default branch",
    'git update-ref refs/remotes/origin/stable HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/stable',
    ['stable'],
  ],
  ['the usual trunks before a first commit', 'git switch -q --orphan feat', []],
])('protects %s', async (_, history, expected) => {
  expect(await (await project(history)).beyondUsual()).toEqual(expected);
});

test("protects the plan's bases, but not the one being fixed unless it is a trunk", async () => {
  const { checkout, beyondUsual } = await project('cut p1; cut p2; git switch -q p1');
  expect(await beyondUsual({ bases: ['main', 'p1', 'p2'], work: 'p1' })).toEqual(['p2']);
  expect(await inferProtectedBranches(checkout, { bases: [], work: 'main' })).toContain('main');
});

test('protects the configured trunks, and the branches that the prod text names', async () => {
  const prod = 'Public repo. Release deploys on push, as do `live` and origin/hotfix/1.2.';
  const { checkout } = await project('git branch release; git branch hotfix/1.2; git pack-refs --all', {
    prod,
    trunks: ['next'],
  });
  expect(await inferProtectedBranches(checkout, { bases: [] })).toEqual([
    'main',
    'master',
    'next',
    'live',
    'release',
    'hotfix/1.2',
  ]);
  expect(prodLine(checkout)).toBe(prod);
});

test('the branch that PRs land on is PROD unless it is an ordinary trunk, also once they have closed', async () => {
  const { checkout, beyondUsual } = await project('true');
  rememberLanding(checkout, [{ head: 'a', base: 'main' }]);
  expect(prodLine(checkout)).toBeUndefined();
  const stack = [
    { head: 'x', base: 'other' },
    { head: 'y', base: 'production' },
    { head: 'a', base: 'production' },
    { head: 'b', base: 'a' },
    { head: 'c', base: 'a' },
  ];
  rememberLanding(checkout, stack);
  rememberLanding(checkout, []);
  expect([prodLine(checkout), await beyondUsual()]).toEqual([
    'PRs land on production. Never push to it.',
    ['production'],
  ]);
});

test('a project counts by its path, or by its name when it has none', async () => {
  const { sandbox, checkout } = await project('true');
  const prodWith = (projects) => {
    sandbox.data.write({ 'config.json': JSON.stringify({ projects }) });
    return prodLine(checkout);
  };
  const others = { gone: { path: '/no/such/folder', prod: 'Gone' }, bare: { prod: 'Bare' } };
  expect(prodWith({ ...others, shop: { prod: 'Ours' } })).toBe('Ours');
  expect(prodWith({ ...others, shop: { path: sandbox.home, prod: 'A namesake' } })).toBeUndefined();
});
