import { expect, onTestFinished, test, vi } from 'vitest';
import { connectGitHub } from '../../../action/src/github/client.ts';
import { requireCheckout } from '../../../companion/src/base/git/checkout.ts';
import { openTurn } from '../../../companion/src/run/hosted/turns.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';

test('a run whose turn ran out while its machine slept gives way to one that has started since, and counts its spending', async () => {
  const sandbox = sandboxForTest();
  const hub = await githubForTest(sandbox, { workflows: false });
  const [laptop, desktop] = [await sandbox.repo({ 'a.txt': 'a' }), await sandbox.repo({ 'a.txt': 'a' }, 'desktop')];
  await hub.adopt(laptop);
  const [owner, repo] = hub.name.split('/');
  const github = connectGitHub({
    owner,
    repo,
    token: hub.tokens.owner,
    apiUrl: hub.url,
    fetch: hub.fetch,
    secondMs: 0,
  });
  const survey = { views: [{ pull: { number: 1, startsFrom: hub.tip('main') } }] };
  const turnIn = async ({ path }) => {
    const project = { checkout: requireCheckout(path), github, trunk: 'main' };
    const run = { project, scope: { plan: { title: 'Shop' } }, options: {} };
    const turn = await openTurn(run, () => ({ usd: 3, hours: 0.5 }));
    onTestFinished(turn.end);
    return turn;
  };
  const [sleeper, other] = [await turnIn(laptop), await turnIn(desktop)];
  const now = Date.now;
  const twoHoursAgo = vi.spyOn(Date, 'now').mockImplementation(() => now() - 2 * 3_600_000);
  await sleeper.take(survey).finally(() => twoHoursAgo.mockRestore());

  await other.take(survey);
  await expect(sleeper.take(survey)).rejects.toThrow('A run in another clone is building "Shop"');
  await other.end();
  expect(await sleeper.take(survey)).toEqual({ usd: 3, hours: 0.5 });
});
