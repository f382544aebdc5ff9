import { cpSync, existsSync, lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parsePolicy } from '../../../action/src/rails/policy.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

const WORKFLOW = '.github/workflows/yah.yml';
const ACTION = ['--action', 'acme/you-are-here@v1'];
const ci = { '.github/workflows/ci.yml': 'name: CI\non: pull_request\n' };

test('sets up a repository, and a second run changes nothing', async () => {
  const repo = await sandboxForTest().repo(ci, 'my shop é');
  const first = await repo.yah(['init', '--yes', ...ACTION]);
  expect(first.exitCode).toBe(0);
  expect(first.stdout).toMatch(/Create \.github\/workflows\/yah\.yml\n\+ .*Wrote /s);
  const workflow = parse(repo.read(WORKFLOW));
  expect(workflow.on.workflow_run.workflows).toEqual(['CI']);
  expect(workflow.jobs.rails.steps).toEqual([{ uses: 'acme/you-are-here@v1' }]);
  expect(parsePolicy(repo.read('.github/yah.yml'))).toEqual(parsePolicy(''));
  expect(JSON.parse(repo.read('.claude/settings.json')).enabledPlugins).toEqual({ 'yah@you-are-here': true });
  expect(repo.read('CLAUDE.md')).toContain('`yah where`');

  expect((await repo.yah(['--json'])).stdout).toContain('"name": "my shop é"');

  const second = await repo.yah(['init', '--yes', '--json']);
  expect(JSON.parse(second.stdout)).toMatchObject({ action: 'acme/you-are-here@v1', files: [] });
});

test('shows its changes and writes nothing on a dry run, or with nobody to ask', async () => {
  const repo = await sandboxForTest().repo(ci);
  const [dry, unasked] = await Promise.all([repo.yah(['init', '--dry-run', ...ACTION]), repo.yah(['init', ...ACTION])]);
  expect([dry.exitCode, unasked.exitCode]).toEqual([0, 1]);
  for (const { stdout } of [dry, unasked]) expect(stdout).toContain('+     workflows: ["CI"]');
  expect(unasked.stderr).toContain('Pass --yes');
  expect(await repo.git('status', '--porcelain')).toBe('');
});

test('an --action that is not a reference is refused', async () => {
  const repo = await sandboxForTest().repo();
  const { exitCode, stderr } = await repo.yah(['init', '--yes', '--action', 'acme/yah@v1\n      - run: x']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('owner/repo@ref')]);
  expect(existsSync(join(repo.path, '.github'))).toBe(false);
});

test('a CLAUDE.md that links to AGENTS.md stays a link', async () => {
  const repo = await sandboxForTest().repo({ 'AGENTS.md': '# Rules\n' });
  symlinkSync('AGENTS.md', join(repo.path, 'CLAUDE.md'));
  await repo.yah(['init', '--yes', '--no-plugin', ...ACTION]);
  expect(lstatSync(join(repo.path, 'CLAUDE.md')).isSymbolicLink()).toBe(true);
  expect(repo.read('AGENTS.md')).toMatch(/^# Rules\n\n<!-- yah:instructions -->/);
  expect(existsSync(join(repo.path, '.claude'))).toBe(false);
});

test('the Action is by default the commit that yah was installed from, never the repository around it', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo(ci);
  await repo.git('remote', 'add', 'origin', 'git@github.com:acme/shop.git');
  const installed = join(repo.path, 'node_modules/you-are-here/plugin/dist');
  cpSync(projectPath('plugin/dist'), installed, { recursive: true });
  const init = () => repo.run(process.execPath, [join(installed, 'yah.cjs'), 'init', '--dry-run', '--json']);
  expect((await init()).stderr).toMatch(/cannot tell where it was installed from.* Pass --action/);

  const clone = await sandbox.repo(undefined, 'home/.claude/plugins/marketplaces/you-are-here');
  await clone.git('remote', 'add', 'origin', 'https://github.com/acme/yah-fork.git');
  await clone.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  const pushed = await clone.git('rev-parse', 'HEAD');
  await clone.commit({ 'local.txt': 'not pushed' });
  expect(JSON.parse((await init()).stdout).action).toBe(`acme/yah-fork@${pushed}`);

  const packages = { 'node_modules/you-are-here': { resolved: `git+ssh://git@github.com/acme/yah.git#${pushed}` } };
  repo.write({ 'node_modules/.package-lock.json': JSON.stringify({ packages }) });
  expect(JSON.parse((await init()).stdout).action).toBe(`acme/yah@${pushed}`);
});

async function onGitHub(options, files = ci) {
  const sandbox = sandboxForTest();
  const [repo, github] = [await sandbox.repo(files), await githubForTest(sandbox, { workflows: false, ...options })];
  await github.adopt(repo);
  const jobs = () =>
    ['yah', 'yah-judge', 'yah-build'].flatMap((name) =>
      Object.values(parse(repo.read(`.github/workflows/${name}.yml`)).jobs),
    );
  return { repo, github, jobs, init: (...flags: string[]) => repo.yah(['init', '--yes', ...ACTION, ...flags]) };
}

test('says whether a stack will land, from the settings on GitHub and the files as it leaves them', async () => {
  const { repo, github, init } = await onGitHub(
    { mergeMethods: ['squash'] },
    {
      '.github/workflows/ci.yml': 'name: CI\non:\n  pull_request:\n    branches: [main]\n',
      '.github/yah.yml': 'auto_merge: true\nauthors: [owner]\n',
    },
  );
  expect((await init('--no-ci')).stdout).toMatch(/will not land on main unattended\.\n- "CI" .*filtered by branch/);
  expect((await init('--dry-run')).stdout).toContain('A green stack lands on main unattended.');
  expect(await repo.git('diff', '--name-only')).toBe('');

  github.ruleset('main', { checks: ['test'] });
  const { files, landing } = JSON.parse((await init('--json')).stdout);
  expect(files).toMatchObject([{ path: '.github/workflows/ci.yml', written: true }]);
  expect(landing).toMatchObject([{ trunk: 'main', lands: false, changes: ['run `yah init --app`'] }]);
});

test('on Enterprise Server every job is self-hosted, until --runner names another label', async () => {
  const { init, jobs } = await onGitHub({ enterprise: true });
  const runners = () => new Set(jobs().map((job) => String(job['runs-on'])));
  expect((await init('--judge', '--build')).stdout).toContain('GitHub Connect');
  expect(runners()).toEqual(new Set(['self-hosted']));
  await init('--runner', 'linux, x64');
  expect(runners()).toEqual(new Set(['linux,x64']));
  expect(await init('--runner', 'a: [b]')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('commas') });
});

test('a private repository on a free plan has no environments, so its jobs name none', async () => {
  const { repo, init, jobs } = await onGitHub({ freePlan: true });
  const environments = () => jobs().flatMap(({ environment }) => environment ?? []);
  await repo.yah(['init', '--yes', '--judge', '--build', ...ACTION], { env: { GITHUB_REPOSITORY: '' } });
  expect(environments()).toEqual(['yah', 'yah', 'yah']);
  expect((await repo.yah(['doctor'])).stdout).toMatch(/✗ hosted .*names an environment/);

  const build = '.github/workflows/yah-build.yml';
  repo.write({ [build]: `${repo.read(build)}# mine\n` });
  await init();
  expect([environments(), repo.read(build).endsWith('# mine\n')]).toEqual([[], true]);
  expect((await repo.yah(['doctor'])).stdout).toMatch(/lacks YAH_TOKEN.*\n +Add each with `gh secret set`/);
});

test('the workflow of the first release still lands a pull request, without being upgraded', async () => {
  const github = await githubForTest(sandboxForTest(), { now: () => Date.now() - 600_000, unknownReads: 0 });
  const workflow = readFileSync(projectPath('test/fixtures/workflows/first-release.yml'), 'utf8');
  github.commit('main', { [WORKFLOW]: workflow, '.github/yah.yml': 'auto_merge: true\n' });
  github.check(github.commit('cart', { 'cart.js': '' }), 'test');
  github.label(github.open({ head: 'cart' }), 'yah:auto-merge');
  await github.settled();
  expect(github.pull(1).state).toBe('MERGED');
});
