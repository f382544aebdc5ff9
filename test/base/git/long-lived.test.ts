import { afterEach, expect, test, vi } from 'vitest';
import { findCheckout } from '../../../companion/src/base/git/checkout.ts';
import { longLivedBranches, prodLine, rememberLanding } from '../../../companion/src/base/git/long-lived.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

const USUAL = ['main', 'master', 'develop', 'dev'];

afterEach(vi.unstubAllEnvs);

async function project(history, config?) {
  const sandbox = sandboxForTest();
  for (const name of ['HOME', 'CLAUDE_CONFIG_DIR']) vi.stubEnv(name, sandbox.env[name]);
  const repo = await sandbox.repo();
  await repo.run('sh', ['-ec', history], { reject: true });
  if (config)
    sandbox.data.write({ 'config.json': JSON.stringify({ projects: { store: { path: repo.path, ...config } } }) });
  const checkout = findCheckout(repo.path);
  const beyondUsual = async () => (await longLivedBranches(checkout)).filter((branch) => !USUAL.includes(branch));
  return { sandbox, checkout, beyondUsual };
}

test("origin's default branch is long-lived", async () => {
  const { beyondUsual } = await project(
    'git update-ref refs/remotes/origin/stable HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/stable',
  );
  expect(await beyondUsual()).toEqual(['stable']);
});

test('so are the configured trunks, and the branches that the prod text names', async () => {
  const prod = 'Public repo. Release deploys on push, as do `live` and origin/hotfix/1.2.';
  const { checkout } = await project('git branch release; git branch hotfix/1.2; git pack-refs --all', {
    prod,
    trunks: ['next'],
  });
  expect(await longLivedBranches(checkout)).toEqual(['main', 'master', 'next', 'live', 'release', 'hotfix/1.2']);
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
