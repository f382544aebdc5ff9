// The judge workflow's steps through the built CLI, with a local run waiting on them.
import { expect, test } from 'vitest';
import { claim, verdict } from '../../rig/slices.ts';
import { until } from '../scene.ts';
import { hostedScene } from './scene.ts';

const finding = { file: 'src/a.js', line: 1, problem: 'Off by one <img src=x> @owner', proof: 'With 0.' };

async function judgeScene(script) {
  const made = await hostedScene({ workflows: ['judge'], script, config: { run_checks_wait_minutes: 10 } });
  const { github, runner, statuses } = made;
  const writing = github.token({
    permissions: { actions: 'write', checks: 'read', contents: 'read', 'pull-requests': 'write', statuses: 'write' },
  });
  const asActions = async (name, subject, env = {}) => (await runner({ GH_TOKEN: writing })).step(name, subject, env);
  return {
    ...made,
    asActions,
    /** Runs the workflow's jobs once a head awaits them. `tamper` stands for what may befall the judge's output. */
    async judgeNextHead(tamper = (output) => output) {
      const isAwaited = () => statuses('shop/p1')['yah/judge'] === 'pending' && statuses('shop/p1')['yah/phase'];
      await until(() => github.tip('shop/p1') && isAwaited());
      github.check('shop/p1', 'test', 'success');
      const subject = (await asActions('pick', github.tip('shop/p1'))).result;
      const { result } = await asActions('judge', subject, { GH_TOKEN: github.tokens.readOnly });
      return asActions('post', subject, { YAH_VERDICT: tamper(result) });
    },
  };
}

test("a local run waits for the workflow's verdict, buys none of its own, and fixes the findings", async () => {
  const verdicts = [verdict([finding]), verdict()];
  const script = ({ kind }) => (kind === 'judge' ? verdicts.shift() : claim({ 'src/a.js': `// ${kind}` }));
  const { run, judgeNextHead, sessions, github, asActions } = await judgeScene(script);
  const running = run('P1');
  await judgeNextHead();
  await judgeNextHead();
  expect(await running).toMatchObject({ exitCode: 0, all: expect.stringContaining('waiting for the judge workflow') });
  expect(sessions.names()).toEqual(['P1 build', 'judge', 'P1 fix-findings', 'judge']);
  // The runner's judge gets what stands outside the plan's phases.
  expect(sessions.seen[1].text).toContain('## Bet');
  expect(sessions.seen[2].text).toContain('Off by one');
  expect(github.pull(1).comments[0].body).not.toMatch(/[^\\]<img|@owner/);
  expect(await asActions('pick', '1')).toMatchObject({
    result: '',
    stdout: expect.stringContaining('verdict already'),
  });
});

test("a silent judge stops the run, the next run asks again, and a stranger's pull request is never heard", async () => {
  const script = ({ kind }) => (kind === 'judge' ? verdict() : claim({ 'src/a.js': '' }));
  const { run, judgeNextHead, statuses, github, asActions } = await judgeScene(script);
  const first = run('P1');
  expect((await judgeNextHead(() => '')).exitCode).toBe(1);
  expect(await first).toMatchObject({ exitCode: 2, all: expect.stringContaining('did not judge PR #1') });

  const second = run('P1');
  await judgeNextHead();
  expect([(await second).exitCode, statuses('shop/p1')['yah/judge']]).toEqual([0, 'success']);

  github.closePull(1);
  github.as('writer').open({ head: 'shop/p1', body: github.pull(1).body });
  github.collaborators.writer = 'READ';
  const picked = await asActions('pick', github.tip('shop/p1'));
  expect(picked).toMatchObject({
    result: '',
    stdout: expect.stringContaining('#2 is not judged: its author has no write'),
  });
});

test('where the workflow is disabled a run judges for itself', async () => {
  const script = ({ kind }) => (kind === 'judge' ? verdict() : claim({ 'src/a.js': '' }));
  const { run, github, statuses } = await hostedScene({
    workflows: ['judge'],
    script,
    config: { run_checks_wait_minutes: 0 },
  });
  github.disableWorkflow('yah-judge.yml');
  expect((await run('P1')).exitCode).toBe(0);
  expect(statuses('shop/p1')).toEqual({ 'yah/phase': 'success', 'yah/judge': 'success' });
});
