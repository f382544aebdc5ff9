// `yah init --app` through the built CLI. The test is the browser, and hands the form to the stand-in.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';

const WORKFLOW = '.github/workflows/yah.yml';
const INIT = ['init', '--yes', '--app', '--no-plugin', '--no-claude-md', '--action', 'acme/you-are-here@v1'];
const CI = 'name: CI\non: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: "true"\n';

async function repository(options = {}) {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox, { workflows: false, ...options });
  const repo = await sandbox.repo({ '.github/workflows/ci.yml': CI, '.github/yah.yml': 'auto_merge: true\n' });
  await github.adopt(repo);
  return { sandbox, github, repo };
}

/** Starts init, opens the page that it names, and reads its form. */
async function openForm(repo) {
  const running = repo.yah(INIT);
  let said = '';
  running.stderr.on('data', (chunk) => {
    said += chunk;
  });
  await expect.poll(() => said, { timeout: 60_000 }).toMatch(/http:\/\/127\.0\.0\.1:\S+\n/);
  const html = await (await fetch(said.match(/http:\S+/)[0])).text();
  const attribute = (name) =>
    html.match(`${name}="(.*?)"`)[1].replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  const [action, manifest] = [new URL(attribute('action')), JSON.parse(attribute('value'))];
  const comeBack = (code, state = action.searchParams.get('state')) =>
    fetch(`${manifest.redirect_url}?code=${code}&state=${state}`, { redirect: 'manual' });
  return { running, action, manifest, comeBack };
}

test('makes an App, stores its key sealed, and writes the workflow in which the App lands a stack', async () => {
  const { github, repo } = await repository({ workflows: true, now: () => Date.now() - 60_000, unknownReads: 0 });
  const { running, action, manifest, comeBack } = await openForm(repo);
  expect(action.pathname).toBe('/organizations/acme/settings/apps/new');
  expect(manifest).toMatchObject({ public: false, hook_attributes: { active: false } });
  expect(manifest.default_permissions).not.toHaveProperty('workflows');

  const app = github.registerApp(manifest);
  expect((await comeBack('not-ours', 'another-state')).status).toBe(404);
  const reply = await comeBack(app.code);
  expect(reply.headers.get('location')).toMatch(/\/apps\/yah-acme-shop\/installations\/new$/);
  app.isInstalled = true;
  const { exitCode, all } = await running;
  expect(exitCode, all).toBe(0);
  expect(github.secrets).toEqual({ YAH_APP_KEY: app.pem });
  expect(JSON.stringify([all, github.requests])).not.toContain(app.pem.split('\n')[1]);
  expect(parse(repo.read('.github/yah.yml'))).toEqual({ auto_merge: true, app: 'yah-acme-shop' });
  expect((await repo.yah(INIT)).stdout).toContain('already set up');

  await repo.git('add', '.github');
  await repo.git('commit', '--message', 'Add yah');
  await repo.git('push');
  github.commit('cart', { 'cart.js': '' });
  github.commit('pay', { 'pay.js': '' }, { from: 'cart' });
  await github.settled();
  github.label(github.open({ head: 'cart' }), 'yah:auto-merge');
  await github.settled();
  github.label(github.open({ head: 'pay' }), 'yah:auto-merge');
  await github.settled();
  expect(github.pulls.map(({ mergedBy }) => mergedBy)).toEqual(['yah-acme-shop', 'yah-acme-shop']);
});

test('a key that GitHub will not store is kept in a private file, and init says what is left to do', async () => {
  const { sandbox, github, repo } = await repository({ personal: true, enterprise: true });
  const { running, action, manifest, comeBack } = await openForm(repo);
  expect(action.href).toMatch(/^https:\/\/github\.example\.invalid\/settings\/apps\/new/);
  github.fail({ when: ({ method }) => method === 'PUT', with: 403 });
  const app = github.registerApp(manifest);
  await comeBack(app.code);
  const { exitCode, stdout } = await running;
  const kept = join(sandbox.data.path, 'yah-acme-shop.pem');
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/not stored on GitHub.*gh secret set YAH_APP_KEY/)]);
  expect(readFileSync(kept, 'utf8')).toBe(app.pem);
  if (process.platform !== 'win32') expect(statSync(kept).mode & 0o777).toBe(0o600);
  expect(repo.read(WORKFLOW)).toContain(app.clientId);
});

test('a code that GitHub does not know writes nothing, and both the browser and the terminal say so', async () => {
  const { repo } = await repository();
  const { running, comeBack } = await openForm(repo);
  expect(await (await comeBack('spent')).text()).toContain('did not hand over');
  expect(await running).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('did not hand over') });
  expect(await repo.git('status', '--porcelain')).toBe('');
});

test('no App is begun by someone who may not store its key, on a dry run, or without GitHub', async () => {
  const { github, repo } = await repository();
  const [writer, dry, offline] = await Promise.all([
    repo.yah(INIT, { env: { GH_TOKEN: github.tokens.writer } }),
    repo.yah([...INIT, '--dry-run']),
    repo.yah(INIT, { env: { GITHUB_REPOSITORY: '' } }),
  ]);
  expect(writer).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/^[^\n]*may not set the secrets/) });
  expect(dry).toMatchObject({ exitCode: 0, stderr: '', stdout: expect.stringContaining("<the App's client id>") });
  expect(offline).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--app needs GitHub') });
  expect(existsSync(join(repo.path, WORKFLOW))).toBe(false);
});
