import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderWorkflow } from '../../../companion/src/setup/init/workflow.ts';
import { actForTest } from '../../rig/act.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

const WORKFLOW = '.github/workflows/yah.yml';
const withApp = renderWorkflow({ action: 'acme/you-are-here@v1', wakeOn: ['CI'], app: 'Iv23abc', appName: 'shop-yah' });
const ciNamed = (name: string) => ({
  '.github/workflows/ci.yml': `name: ${JSON.stringify(name)}\non: pull_request\njobs: {test: {runs-on: ubuntu-latest, steps: [{run: make}]}}\n`,
});

test.each([
  ['a tag', 'acme/you-are-here@v1', ciNamed('CI')],
  ['a commit, and CI with an awkward name', `acme/you-are-here@${'a1'.repeat(20)}`, ciNamed('C++: "tests" [é] #1')],
  ['a local copy, and no CI', './', undefined],
  ['a free private repository', 'acme/you-are-here@v1', ciNamed('CI'), { freePlan: true }],
  ['an App', 'acme/you-are-here@v1', { ...ciNamed('CI'), [WORKFLOW]: withApp }],
])('the three workflows for %s pass actionlint and zizmor', async (_, action, files, plan = undefined) => {
  const sandbox = sandboxForTest();
  if (plan) await githubForTest(sandbox, { workflows: false, ...plan });
  for (const program of ['actionlint', 'zizmor']) sandbox.install(program);
  const repo = await sandbox.repo(files);
  for (const path of ['action.yml', 'action/dist', 'companion/action.yml'])
    cpSync(projectPath(path), join(repo.path, path), { recursive: true });
  await repo.yah(['init', '--yes', '--judge', '--build', '--action', action], { reject: true });
  const written = ['yah', 'yah-judge', 'yah-build'].map((name) => `.github/workflows/${name}.yml`);
  expect(await repo.run('actionlint', written)).toMatchObject({ exitCode: 0, all: '' });
  const flags = ['--offline', '--strict-collection', '--format=json'];
  const audit = await repo.run('zizmor', [...flags, ...written, 'companion/action.yml']);
  const findings = JSON.parse(audit.stdout).flatMap(({ ignored, ident }) => (ignored ? [] : ident));
  expect([audit.exitCode, findings]).toEqual([0, []]);
});

test('under act on Node 24, the written workflow runs the built Action and lands a stack', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo({ ...ciNamed('CI'), '.github/yah.yml': 'auto_merge: true\n' });
  await repo.yah(['init', '--yes', '--no-plugin', '--action', 'acme/you-are-here@v1'], { reject: true });
  await repo.commit({ [WORKFLOW]: repo.read(WORKFLOW) });

  // The stand-in's past is an hour old, so that the Action does not wait for late checks.
  let age = 3_600_000;
  const github = await githubForTest(sandbox, { workflows: false, now: () => Date.now() - age });
  await github.adopt(repo);
  for (const [head, base] of [
    ['cart', 'main'],
    ['payment', 'cart'],
  ]) {
    github.commit(head, { [`${head}.js`]: '' }, { from: base });
    github.label(github.open({ head, base }), 'yah:auto-merge');
    github.check(head, 'test', 'success');
  }
  age = 0;

  const runner = await actForTest(sandbox, github);
  const act = await runner.run(repo, 'yah.yml', 'workflow_run', { action: 'completed', workflow_run: { name: 'CI' } });
  expect(act.exitCode, act.all).toBe(0);
  expect(act.all).toContain('merged=[1,2]');
  expect(github.pulls.map(({ state, base }) => `${state} ${base}`)).toEqual(['MERGED main', 'MERGED main']);
  expect(github.branches()).toEqual(['main']);
  expect(runner.outside).toEqual([]);
});
