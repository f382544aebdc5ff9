import { expect, onTestFinished, test } from 'vitest';
import { sandboxForTest } from '../../rig/for-test.ts';
import { building, scene } from '../../run/scene.ts';

const section = (number, more = '') =>
  `### P${number} Part ${number}\nBranch: shop/p${number}\n${more}Done when: it exists.\n`;
const TWO_PHASES = `# Shop\n\n${section(1)}\n${section(2, 'Kind: fix\n')}\n## Decisions\n- Cents, not floats.\n`;

test('with nothing to continue it asks the aim once, then offers the follow-ups', async () => {
  const repo = await sandboxForTest().repo();
  const auto = async () => (await repo.yah(['auto'], { input: '\n' })).stdout;
  expect(await auto()).toMatch(/^STEP aim: .*Who is this project primarily for/s);
  await repo.yah(['plan', 'aim', 'none']);
  expect(await auto()).toMatch(/^STEP ask: /);
  await repo.yah(['plan', 'follow-up', 'Add refunds']);
  expect(await auto()).toMatch(/^STEP pick: .*\nSTATE\.md:\d+ Add refunds$/s);
});

test('a vague phase holds the run until it is settled, and an unreadable plan until it is mended', async () => {
  const repo = await sandboxForTest().repo({ 'STATE.md': '## Plan: Shop\n- [ ] P1 Better cart\n' });
  expect((await repo.yah(['auto', '--hand-over'])).stdout).toMatch(/^STEP settle: no done-when for P1\n/);
  await repo.yah(['plan', 'done-when', '--phase', 'P1'], { input: 'An empty cart costs nothing.' });
  expect((await repo.yah(['auto'])).stdout).toMatch(/^STEP run: /);
  repo.write({ 'STATE.md': '<<<<<<< HEAD\n## Plan: Shop\n- [ ] P1 Better cart\n' });
  expect((await repo.yah(['auto', '--hand-over'])).stdout).toMatch(/^STEP repair: .*merge conflict/);
});

test('the hand-over starts a detached run of the plan, whatever is uncommitted', async () => {
  // The slice waits for the hand-over, which would otherwise report a run that had already ended.
  const script = async (session) => {
    await handedOver;
    return building(session);
  };
  const { repo, run, phases } = await scene({ github: false, script });
  onTestFinished(async () => void (await run('--stop')));
  repo.write({ 'draft.js': '' });
  const handedOver = repo.yah(['auto', '--hand-over']);
  expect((await handedOver).stdout).toContain('The run has started.');
  expect(await run('--follow')).toMatchObject({ exitCode: 0 });
  expect(await phases()).toMatchObject([{ status: 'closed' }]);
  expect(await repo.git('show', 'shop/p1:src/P1.js')).toBe('// P1');
});

test("a task outside the plan closes no phase, and the phase's NEXT comes back", async () => {
  const state = '## Plan: Shop (plan.md)\n- [~] P1 Part 1\n\n## 2026-09-23\n- Next: Add the total.\n';
  const { repo, phases } = await scene({ github: false, state });
  await repo.yah(['plan', 'park']);
  await repo.git('switch', '--create', 'typo');
  repo.write({ 'README.md': 'Shop\n' });
  expect(await repo.yah(['wrap', '--stdin', '--done'], { input: 'Fix a typo\n' })).toMatchObject({ exitCode: 0 });
  expect((await phases())[0].status).not.toBe('closed');

  expect((await repo.yah(['switch'])).stdout).toContain('NEXT Add the total.');
  expect(await repo.git('log', '--format=%s')).not.toContain('Fix a typo');
  expect(repo.read('STATE.md')).toContain('- [~] P1 Part 1');
});

test('yah switch stacks a phase on the one below, and carries no uncommitted work along', async () => {
  const { repo } = await scene({ github: false, plan: TWO_PHASES, state: '' });
  await repo.yah(['plan', 'adopt', 'plan.md']);
  expect(await repo.yah(['switch', 'P2'])).toMatchObject({ exitCode: 5, stderr: expect.stringContaining('P1 first') });
  expect((await repo.yah(['switch'])).stdout).toContain('P1 Part 1: on shop/p1, which builds on main.');
  repo.write({ 'one.js': '' });
  expect((await repo.yah(['switch', 'P2'])).stderr).toContain('uncommitted changes: one.js');
  await repo.git('worktree', 'add', '--quiet', '--detach', '../side');
  expect((await repo.yah(['switch', 'P1', '--cwd', '../side'])).stderr).toContain(`checked out in ${repo.path}.`);

  const first = await repo.commit({ 'one.js': '' });
  await repo.git('switch', 'main');
  const { stdout } = await repo.yah(['switch', 'P2']);
  expect(stdout).toMatch(/on shop\/p2, which builds on shop\/p1.*DONE WHEN it exists.*Cents, not floats.*# A fix/s);
  expect(await repo.git('rev-parse', 'HEAD')).toBe(first);
  expect((await repo.yah(['switch', 'P9'])).stderr).toContain('has no phase P9');
});

test('yah switch starts a phase from the trunk once the one below has merged, and refuses the merged one', async () => {
  const state = '## Plan: Shop\n- [x] P1 Part 1 | branch shop/p1 | PR #1\n- [ ] P2 Part 2 | branch shop/p2\n';
  const { repo, github } = await scene({ state, github: { workflows: false } });
  github.commit('shop/p1', { 'one.js': '' }, { from: 'main' });
  github.merge(github.open({ head: 'shop/p1' }), 'squash');
  expect((await repo.yah(['switch', 'P1'])).stderr).toContain('P1 has merged');
  expect((await repo.yah(['switch'])).stdout).toContain('on shop/p2, which builds on main.');
  expect(await repo.git('rev-parse', 'HEAD')).toBe(github.tip('main'));
  expect(await repo.yah(['switch'], { env: { GH_TOKEN: '' } })).toMatchObject({ exitCode: 0 });
});
