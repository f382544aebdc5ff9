import { cpSync, existsSync, lstatSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parsePolicy } from '../../../action/src/rails/policy.ts';
import { sandboxForTest } from '../../rig/for-test.ts';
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
