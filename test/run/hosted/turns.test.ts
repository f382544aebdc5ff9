import { expect, onTestFinished, test, vi } from 'vitest';
import { connectGitHub } from '../../../action/src/github/client.ts';
import { requireCheckout } from '../../../companion/src/base/git/checkout.ts';
import { openTurn } from '../../../companion/src/run/hosted/turns.ts';
import { recordSpend } from '../../../companion/src/run/records/spend.ts';
import { dataFolderForTest, githubForTest, sandboxForTest } from '../../rig/for-test.ts';

async function twoClones() {
  const sandbox = sandboxForTest();
  dataFolderForTest(sandbox);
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
    recordSpend({ type: 'run', id: path, at: 0, project: path, plan: path });
    const project = { checkout: requireCheckout(path), github, trunk: 'main' };
    const run = { project, scope: { plan: { title: 'Shop' } }, options: {}, spending: { plan: path } };
    const turn = await openTurn(run, () => ({ usd: 3, hours: 0.5 }));
    onTestFinished(turn.end);
    return turn;
  };
  return { hub, survey, turns: [await turnIn(laptop), await turnIn(desktop)] };
}

test('a run whose turn ran out while its machine slept gives way to one that has started since, and counts its spending', async () => {
  const { survey, turns } = await twoClones();
  const [sleeper, other] = turns;
  const now = Date.now;
  const twoHoursAgo = vi.spyOn(Date, 'now').mockImplementation(() => now() - 2 * 3_600_000);
  await sleeper.take(survey).finally(() => twoHoursAgo.mockRestore());

  await other.take(survey);
  await expect(sleeper.take(survey)).rejects.toThrow('A run in another clone is building "Shop"');
  await other.end();
  expect(await sleeper.take(survey)).toEqual({ usd: 3, hours: 0.5 });
});

test('a clone still takes turns once it has posted as many statuses of one name as GitHub allows', async () => {
  const { hub, survey, turns } = await twoClones();
  const [veteran, other] = turns;
  await veteran.take(survey);
  const [{ context, description }] = hub.statuses('main');
  for (let count = 1; count < 1000; count++) hub.status('main', context, 'success', description);

  await veteran.end();
  expect(await other.take(survey)).toEqual({ usd: 3, hours: 0.5 });
});
