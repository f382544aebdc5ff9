import { expect, it } from 'vitest';
import { warnings } from '../../../companion/src/session/where/disagreements.ts';
import { ageNote } from '../../../companion/src/session/where/lines.ts';
import { viewStack } from '../../../companion/src/session/where/where.ts';
import { read } from '../../plan/cases.ts';

const pull = (number, head, base, state = 'open') => ({ number, head, base, state });
const [first, second] = [pull(1, 'a', 'main'), pull(2, 'b', 'a')];

function warningsFor({
  p1 = '[x] P1 A | branch a | PR #1',
  p2 = '[~] P2 B | branch b | PR #2',
  pulls = [first, second],
  refs = ['main', 'a', 'b'],
  counts = {},
  branch = 'b',
  run = undefined,
}) {
  const state = read(`## Plan: Shop\n- ${p1}\n- ${p2}\n`);
  const stack = viewStack(state.plan, 'main', [], pulls).map((phase) => ({ ...phase, ...counts[phase.label] }));
  const branches = { refsOf: (name) => refs.filter((ref) => ref === name) };
  return warnings({
    state,
    stack,
    phase: stack[1],
    branch,
    run,
    trunk: 'main',
    branches,
    github: { pulls, asked: [1, 2, 'a', 'b'] },
  });
}

it.each([
  ['all agree', {}],
  [
    'the PR below merged, and this one moved down',
    { pulls: [pull(1, 'a', 'main', 'merged'), pull(2, 'b', 'main')], refs: ['main', 'b'] },
  ],
  [
    "an earlier plan's PR used the branch name",
    { p2: '[ ] P2 B | branch b', pulls: [first, pull(2, 'b', 'a', 'merged')] },
  ],
])('says nothing when %s', (_, facts) => {
  expect(warningsFor(facts)).toEqual([]);
});

it('sends you back to the trunk from the merged branch that a finished plan left you on', () => {
  const state = read('## Plan: Shop\n- [x] P1 A | branch a | PR #1\n');
  const github = { pulls: [pull(1, 'a', 'main', 'merged')] };
  const on = (branch) =>
    warnings({ state, stack: [], branch, trunk: 'main', github, branches: { upstream: { gone: true } } });
  expect(on('a')).toEqual([expect.stringContaining('git switch main && git pull')]);
  expect(on('unmerged')).toEqual([]);
});

it.each([
  ['PR #2 is merged, but P2 is not closed', { pulls: [first, pull(2, 'b', 'a', 'merged')] }],
  ['PR #1 was closed unmerged, but P1 is ticked', { pulls: [pull(1, 'a', 'main', 'closed'), second] }],
  ['P2 names PR #2, which GitHub does not have', { pulls: [first] }],
  ["P2's branch is b, but PR #2 is from c", { pulls: [first, pull(2, 'c', 'a')] }],
  ["P2's base is a, but PR #2 targets main", { pulls: [first, pull(2, 'b', 'main')] }],
  ['P1 is merged, but PR #2 still targets a', { pulls: [pull(1, 'a', 'main', 'merged'), second] }],
  ['P2 is marked not started, but PR #2 is open', { p2: '[ ] P2 B | branch b | PR #2' }],
  ['P2 does not name its PR #2', { p2: '[~] P2 B | branch b' }],
  ['P1 is closed, but a has no PR', { p1: '[x] P1 A | branch a', pulls: [second], counts: { P1: { ahead: 1 } } }],
  ["P2's branch b is not in this clone", { refs: ['main', 'a'] }],
  ["P2's base gone does not exist", { p2: '[~] P2 B | branch b | base gone', pulls: [first] }],
  [
    'P2 is marked not started, but b has 2 commits',
    { p2: '[ ] P2 B | branch b', pulls: [first], counts: { P2: { ahead: 2 } } },
  ],
  ['P2 lacks 1 commit of P1', { counts: { P2: { ahead: 1, behind: 1 } } }],
])('says: %s', (warning, facts) => {
  expect(warningsFor(facts)).toEqual([expect.stringContaining(warning)]);
});

it('points to the branch of a phase that is built by hand, and not of one that a run builds elsewhere', () => {
  expect(warningsFor({ branch: 'main' })).toEqual([
    'phase branch is b, you are on main. To work on it here: yah switch',
  ]);
  for (const state of ['running', 'ended', 'died']) expect(warningsFor({ branch: 'main', run: { state } })).toEqual([]);
});

it('dates even a recent copy of the pull requests when GitHub gave no answer', () => {
  expect(ageNote({ fetchedAt: 1_000 }, 41_000)).toBe('');
  expect(ageNote({ fetchedAt: 1_000, problem: 'no answer' }, 41_000)).toBe(' (as of 40s ago)');
});
