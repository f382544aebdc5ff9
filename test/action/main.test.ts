// The built Action as a process, with a runner's environment.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectPath } from '../rig/project.ts';
import { RAILS_RUN, scene } from './scene.ts';

/** The stand-in's clock is set back, so that no head is new enough to be waited for. */
const served = (options) => scene({ listen: true, workflows: false, now: () => Date.now() - 60_000, ...options });

async function runAction({ sandbox, github }, { event = {}, ...env } = {}) {
  const [eventPath, output, summary] = ['event.json', 'output', 'summary'].map((name) => join(sandbox.root, name));
  writeFileSync(eventPath, JSON.stringify(event));
  for (const path of [output, summary]) writeFileSync(path, '');
  const result = await sandbox.run(process.execPath, [projectPath('action/dist/main.mjs')], {
    env: {
      INPUT_TOKEN: github.tokens.actions,
      'INPUT_DRY-RUN': 'false',
      GITHUB_EVENT_NAME: 'schedule',
      GITHUB_EVENT_PATH: eventPath,
      GITHUB_OUTPUT: output,
      GITHUB_STEP_SUMMARY: summary,
      GITHUB_JOB: 'rails',
      GITHUB_WORKFLOW_REF: `${github.name}/.github/workflows/yah.yml@refs/heads/main`,
      ...env,
    },
  });
  const pairs = [...readFileSync(output, 'utf8').matchAll(/^(\w+)<<.*\r?\n(.*)/gm)];
  const outputs = Object.fromEntries(pairs.map(([, name, value]) => [name, JSON.parse(value)]));
  return { ...result, outputs, summary: readFileSync(summary, 'utf8') };
}

test('a dry run and a real run give the same outputs, and a summary', async () => {
  const given = await served();
  given.stack(['cart', 'pay']);
  given.github.check('cart', 'rails', 'pending', RAILS_RUN);
  given.github.check('pay', 'lint\n::error::forged <b>', 'failure');
  const outputs = { merged: [1], retargeted: [2], held: [{ number: 2, gate: 'checks', kind: 'refuse' }] };

  const foreseen = await runAction(given, { 'INPUT_DRY-RUN': 'true' });
  expect(foreseen).toMatchObject({ exitCode: 0, outputs, summary: expect.stringContaining('Would merge') });
  expect(given.github.pull(1).state).toBe('OPEN');

  const real = await runAction(given);
  expect(real).toMatchObject({
    exitCode: 0,
    outputs,
    summary: expect.stringContaining('1 merged, 1 retargeted, 1 held'),
  });
  expect(real.stdout).toContain('Merged #1 into `main`');
  expect(real.stdout).not.toMatch(/^\s*::error/m);
});

test('a read-only token reports and exits 0', async () => {
  const given = await served();
  given.phase('cart');
  const result = await runAction(given, { INPUT_TOKEN: given.github.tokens.readOnly });
  expect(result).toMatchObject({ exitCode: 0, outputs: { merged: [] }, summary: expect.stringContaining('read-only') });
});

test('a job that also runs tests is never taken for the rails job', async () => {
  const given = await served();
  given.phase('cart');
  given.github.check('cart', 'lint', 'failure');
  const env = { GITHUB_JOB: 'lint', GITHUB_WORKFLOW_REF: 'acme/shop/.github/workflows/ci.yml@refs/heads/main' };
  expect((await runAction(given, env)).outputs).toMatchObject({ merged: [], held: [{ gate: 'checks' }] });
});

test('a broken policy and a mistyped input each fail the job, with the cause', async () => {
  const given = await served({ policy: { judge: 'always' } });
  expect(await runAction(given)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('::error::.github/yah.yml:4'),
  });
  expect(await runAction(given, { 'INPUT_DRY-RUN': 'yes' })).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('dry-run'),
  });
});

const ownWorkflow = {
  '.github/workflows/yah.yml': 'on:\n  workflow_dispatch:\n    inputs:\n      attempt: {}\njobs: {}\n',
};

test('a run that ends on UNKNOWN starts another, which merges and starts none', async () => {
  const given = await served({ files: ownWorkflow, unknownReads: 8 });
  given.phase('cart');
  const dispatches = () => given.github.requests.filter(({ path }) => path.endsWith('/yah.yml/dispatches'));
  const held = [{ gate: 'mergeable', kind: 'unknown' }];
  expect(await runAction(given)).toMatchObject({ exitCode: 0, outputs: { merged: [], held } });
  expect(dispatches()).toMatchObject([{ status: 204, body: { ref: 'main', inputs: { attempt: '1' } } }]);

  const woken = await runAction(given, { GITHUB_EVENT_NAME: 'workflow_dispatch', event: dispatches()[0].body });
  expect(woken.outputs.merged).toEqual([1]);
  expect(dispatches()).toHaveLength(1);
});

test('a check whose end raises no event is looked at by seven runs in a row, and not after the daily one', async () => {
  const given = await served({ files: ownWorkflow });
  given.phase('cart');
  given.github.check('cart', 'Analyze', 'pending', { workflow: 'CodeQL', event: 'dynamic' });
  const NODE_OPTIONS = `--require ${JSON.stringify(projectPath('test/rig/github/actions/hurry.cjs'))}`;
  await runAction(given);
  for (const attempt of ['6', '7']) {
    await runAction(given, { NODE_OPTIONS, GITHUB_EVENT_NAME: 'workflow_dispatch', event: { inputs: { attempt } } });
  }
  const dispatches = given.github.requests.filter(({ path }) => path.endsWith('/yah.yml/dispatches'));
  expect(dispatches).toMatchObject([{ body: { inputs: { attempt: '7' } } }]);
});

test('a run that GitHub left unsettled starts another, but not for ever', async () => {
  const given = await served({ files: ownWorkflow });
  given.phase('cart');
  const dispatches = () => given.github.requests.filter(({ path }) => path.endsWith('/yah.yml/dispatches'));
  for (const attempt of ['2', '3']) {
    given.github.heal();
    given.github.fail({ when: ({ query }) => query, skip: 2, times: 99, with: 'rate-limit', retryAfter: 3000 });
    await runAction(given, { GITHUB_EVENT_NAME: 'workflow_dispatch', event: { inputs: { attempt } } });
    expect(dispatches()).toMatchObject([{ body: { ref: 'main', inputs: { attempt: '3' } } }]);
  }
});
