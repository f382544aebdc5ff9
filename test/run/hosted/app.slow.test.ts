// A hosted build that works as a GitHub App, in place of a personal token.
import { expect, onTestFinished, test, vi } from 'vitest';
import { readViewer } from '../../../action/src/github/access.ts';
import { connectRunner, workAsApp } from '../../../companion/src/run/hosted/runner.ts';
import { installApp } from '../../rig/app.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';
import { bash, claim } from '../../rig/slices.ts';
import { hostedScene } from './scene.ts';

const inputsFor = (github, app) => ({
  GH_TOKEN: github.tokens.readOnly,
  YAH_APP_CLIENT_ID: app.clientId,
  YAH_APP_KEY: app.pem,
});

test('the App builds a phase, the next wave trusts its account, and the model never has its key', async () => {
  const script = () => [bash('env > "$HOME/seen"'), ...claim({ 'src/a.js': '' })];
  const { github, runner, sandbox, ledger } = await hostedScene({ script });
  const app = installApp(github);
  const env = inputsFor(github, app);
  const { step } = await runner(env);
  expect((await step('plan')).result).toBe('["P1"]');
  await step('build', 'P1');
  const kept = await step('keep');
  expect(ledger()['1/shop/p1'], kept.all).toMatch(/^done/);
  expect(github.pull(1).author).toBe('shop-app');
  expect(github.statuses('shop/p1')).toContainEqual(
    expect.objectContaining({ context: 'yah/phase', creator: 'shop-app' }),
  );
  expect(sandbox.at(sandbox.home).read('seen')).not.toMatch(/PRIVATE KEY|made-up-shop-app-token/);
  expect(await (await runner(env)).step('plan')).toMatchObject({ exitCode: 0, result: '' });

  expect((await step('plan', '', { YAH_APP_KEY: '' })).stderr).toContain('YAH_APP_KEY is missing');
  expect((await step('plan', '', { YAH_APP_KEY: 'not a key' })).stderr).toContain('is not a key of the App');
  app.isInstalled = false;
  expect((await step('plan')).stderr).toContain('not installed on acme/shop');
});

test('a client that was opened at the start still works after the first token has ended', async () => {
  const github = await githubForTest(sandboxForTest(), { workflows: false });
  for (const [name, value] of Object.entries({ ...github.env, ...inputsFor(github, installApp(github)) }))
    vi.stubEnv(name, value);
  vi.useFakeTimers({ toFake: ['setInterval'] });
  // The other bundles are found beside the running one.
  const [script] = process.argv.splice(1, 1, projectPath('plugin/dist/yah.cjs'));
  onTestFinished(() => {
    vi.useRealTimers().unstubAllEnvs();
    process.argv[1] = script;
  });
  const tokens = [];
  await workAsApp((token) => tokens.push(token));
  const client = connectRunner();

  github.advance(45 * 60_000);
  vi.advanceTimersByTime(15 * 60_000);
  await expect.poll(() => tokens).toHaveLength(2);
  github.advance(30 * 60_000);
  expect((await readViewer(client)).viewer.login).toBe('shop-app[bot]');
  const withFirst = await github.fetch(`${github.url}/repos/acme/shop`, {
    headers: { authorization: `token ${tokens[0]}` },
  });
  expect(withFirst.status).toBe(401);
});
