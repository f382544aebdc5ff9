// What `yah init`, `yah doctor` and the merge rules make of the hosted workflows.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { companionOf, HOSTED_WORKFLOWS, updateHosted } from '../../../companion/src/setup/init/hosted-workflows.ts';
import { scene } from '../../action/scene.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

const [JUDGE, BUILD] = HOSTED_WORKFLOWS.map(({ path }) => path);
const [judge, build] = HOSTED_WORKFLOWS.map(({ render }) => render('acme/yah/companion@v1'));

test.each([
  ['acme/yah@v1', 'acme/yah/companion@v1'],
  ['acme/tools/yah@release/1', 'acme/tools/yah/companion@release/1'],
  ['./', './companion'],
  ['./vendor/yah', './vendor/yah/companion'],
])('the companion of %s is %s', (action, companion) => expect(companionOf(action)).toBe(companion));

test('the action installs the claude that the tests run, and takes every input that the workflows give', () => {
  const { inputs } = parse(readFileSync(projectPath('companion/action.yml'), 'utf8'));
  const { devDependencies } = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
  expect(inputs['claude-version'].default).toBe(devDependencies['@anthropic-ai/claude-code']);
  const withApp = HOSTED_WORKFLOWS[1].render('acme/yah/companion@v1', { app: 'Iv23abc' });
  const steps = [judge, build, withApp].flatMap((text) => Object.values(parse(text).jobs).flatMap((job) => job.steps));
  const given = steps.flatMap((step) => (step.id ? Object.keys(step.with) : []));
  expect(Object.keys(inputs)).toEqual(expect.arrayContaining(given));
});

test('the job that runs the judge cannot write, and no other has its secrets', () => {
  const { judge: judging, ...others } = parse(judge).jobs;
  expect(new Set(Object.values(judging.permissions))).toEqual(new Set(['read']));
  expect(JSON.stringify(others)).not.toContain('secrets.');
});

test('init writes them only when named, and repoints them with their edits kept', async () => {
  const repo = await sandboxForTest().repo();
  const init = async (...flags: string[]) => JSON.parse((await repo.yah(['init', '--yes', '--json', ...flags])).stdout);
  const paths = ({ files }) => files.map(({ path }) => path);
  expect(paths(await init('--action', 'acme/yah@v1')).join()).not.toContain('yah-');
  const added = await init('--judge', '--build');
  expect([paths(added), added.notes.join()]).toEqual([[JUDGE, BUILD], expect.stringContaining('YAH_TOKEN')]);

  const edited = build.replaceAll('ubuntu-latest', 'big').replaceAll('\n', '\r\n');
  repo.write({ [BUILD]: edited });
  await init('--action', 'acme/yah@v2');
  expect([repo.read(JUDGE), repo.read(BUILD)]).toEqual([judge, edited].map((text) => text.replaceAll('@v1', '@v2')));
});

test('an edited build workflow changes from the personal token to the App, and keeps its edits', () => {
  const workflow = HOSTED_WORKFLOWS[1];
  const was = { action: 'acme/yah@v1' };
  const edit = (text) => text.replace('timeout-minutes: 15', 'timeout-minutes: 30');
  const updated = updateHosted(workflow, edit(build), parse(build), was, { ...was, app: 'Iv23abc' });
  expect(parse(updated)).toEqual(parse(edit(workflow.render('acme/yah/companion@v1', { app: 'Iv23abc' }))));
  expect(updated).not.toContain('secrets.YAH_TOKEN');
});

test('doctor names a missing secret, an open door and a plan that runners cannot see', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo({
    [JUDGE]: judge,
    [BUILD]: build.replace('on:\n  workflow', 'on:\n  issue_comment:\n  workflow'),
  });
  repo.write({ 'STATE.md': '## Plan: Shop\n- [ ] P1 Cart\n' });
  const github = await githubForTest(sandbox, { workflows: false, secrets: { ANTHROPIC_API_KEY: 'made-up' } });
  await github.adopt(repo);
  const hosted = async (env = {}) =>
    JSON.parse((await repo.yah(['doctor', '--json'], { env })).stdout)
      .findings.filter(({ check }) => check === 'hosted')
      .map(({ level, message }) => `${level}: ${message}`);
  expect(await hosted()).toEqual(
    [
      /^ok: .*yah-judge/,
      /^problem: .*issue_comment/,
      /^warning: STATE.md is not committed/,
      /^problem: .*lacks YAH_TOKEN\.$/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await hosted({ GH_TOKEN: github.tokens.writer }))[0]).toMatch(/^unchecked: Only an admin/);
});

const JUDGE_RUN = { workflow: 'yah judge', path: JUDGE, event: 'workflow_dispatch' };

test.each([
  ['failed', 'failure'],
  ['was cancelled', 'cancelled'],
])('a phase waits for a verdict, and not for a judge job that %s', async (_, outcome) => {
  const { github, phase, judge: pass, run } = await scene({ files: { [JUDGE]: judge } });
  phase('cart');
  github.check('cart', 'judge', outcome, JUDGE_RUN);
  expect((await run()).held).toMatchObject([{ gate: 'judge', kind: 'wait' }]);
  pass('cart');
  expect((await run()).merged).toHaveLength(1);
});

test('a judge job that passed is no check', async () => {
  const { github, phase, judge: pass, run } = await scene({ files: { [JUDGE]: judge } });
  phase('cart', { finished: false });
  github.status('cart', 'yah/phase', 'success');
  github.check('cart', 'judge', 'success', JUDGE_RUN);
  pass('cart');
  expect((await run()).held).toMatchObject([{ gate: 'checks' }]);
});
