// A session is ended once nobody wants its work.
import { expect, test } from 'vitest';
import { bash, result } from '../rig/slices.ts';
import { buildingToPlan, builtStack } from './revised-stack.ts';

/** Left alone, it would outlast the test. */
const endless = (meanwhile: () => unknown) => [
  bash('echo draft > draft.txt'),
  async () => {
    await meanwhile();
    return bash('sleep 20');
  },
  ...Array(100).fill(bash('sleep 20')),
  result('phase-done'),
];

test('a slice ends when its pull request is closed, and what it wrote is kept', async () => {
  const script = () => endless(() => github.closePull(1));
  const { github, run, clone, sessions } = await builtStack(['a'], { script });
  github.comment(1, '/yah Use tabs');
  const { exitCode, all } = await run('--plan');
  expect([exitCode, sessions.names()], all).toEqual([6, ['P1 address-review']]);
  expect(all).toContain('P1: #1 was closed, so its session is ended');
  expect(clone.read('draft.txt')).toBe('draft\n');
});

test('a slice ends when its pull request is merged, and the run builds the next phase', async () => {
  const script = (session) => (session.phase === 'P1' ? endless(() => github.merge(1)) : buildingToPlan(session));
  const { github, revise, succeed, sessions, contentOf } = await builtStack(['a'], { script });
  await revise(['a', 'b']);
  github.comment(1, '/yah Use tabs');
  expect(await succeed('run', '--plan')).toContain('P1: #1 was merged, so its session is ended');
  expect(sessions.names()).toEqual(['P1 address-review', 'P2 build']);
  expect([await contentOf('shop/b'), github.file('shop/b', 'draft.txt')]).toEqual([['a', 'b'], undefined]);
});

test('a phase that is reopened after such a merge is built on a new branch, and the ended slice is not taken up', async () => {
  const script = (session) => (session.kind === 'build' ? buildingToPlan(session) : endless(() => github.merge(1)));
  const { github, revise, succeed, sessions, pulls } = await builtStack(['a'], { script });
  github.comment(1, '/yah Use tabs');
  await succeed('run', '--plan');
  await revise(['a:2']);
  await succeed('run', '--plan');
  expect(sessions.names()).toEqual(['P1 address-review', 'P1 build']);
  expect(pulls()).toEqual(['#1 MERGED shop/a on main', expect.stringMatching(/^#2 OPEN /)]);
});

test('a judge ends when the pull request is closed, and leaves no verdict', async () => {
  const reading = { tool: 'Read', input: { file_path: 'plan.md' }, delayMs: 5_000 };
  const script = () => {
    github.closePull(1);
    return [reading];
  };
  const { github, run, statuses } = await builtStack(['a'], { script, policy: 'judge: required\n' });
  const { exitCode, all } = await run('--plan');
  expect([exitCode, statuses('shop/a')['yah/judge']], all).toEqual([6, 'pending']);
});

test('a slice ends when its phase is dropped from the plan', async () => {
  const script = () => endless(() => revise(['a']));
  const { revise, succeed, sessions } = await builtStack(['a'], { script });
  await revise(['a', 'b']);
  expect(await succeed('run', '--plan')).toContain('P2: it was dropped from the plan, so its session is ended');
  expect(sessions.names()).toEqual(['P2 build']);
});
