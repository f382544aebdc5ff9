// The hands-on commands: yah wrap, yah pr and yah restack.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRecord } from '../../../action/src/map/record.ts';
import { nextToKeep } from '../../../companion/src/session/wrap/wrap.ts';
import { scene } from '../../run/scene.ts';

const STATE =
  '## Plan: Shop (plan.md)\n- [~] P1 Part 1 | branch shop/p1\n  - [ ] First\n- [ ] P2 Part 2 | branch shop/p2\n';

async function onPhaseBranch({ tracked = false, ...options } = {}) {
  const world = await scene({ state: STATE, ...options });
  const { repo } = world;
  if (tracked) {
    await repo.commit({ 'STATE.md': STATE });
    await repo.git('push', '--quiet');
  }
  await repo.git('switch', '--quiet', '--create', 'shop/p1');
  const wrap = (...args: string[]) => repo.yah(['wrap', '--message', 'Add a', '--next', 'Add b', ...args]);
  return { ...world, wrap };
}

test('a wrap commits the work but no .env, ticks, and stamps NEXT with the commit; its text stays text', async () => {
  const { repo } = await onPhaseBranch({ github: false });
  repo.write({ 'a.js': '// a', '.env': 'KEY=1' });
  const input =
    '# $(touch x) is the subject\r\n\r\nAnd a body.\r\nNext: Run `b` in "$HOME"\r\nTick: First\r\nTick: none\r\nFollow-up: Sign it (you)\r\n';
  const { exitCode, all } = await repo.yah(['wrap', '--stdin'], { input });
  expect(exitCode, all).toBe(0);
  expect(all).toContain('Left uncommitted: .env');
  expect(await repo.git('show', '--name-only', '--format=%B')).toBe(
    '# $(touch x) is the subject\n\nAnd a body.\n\n\na.js',
  );
  expect(repo.read('STATE.md')).toContain('- [x] First');
  expect(repo.read('STATE.md')).toContain('## Follow-ups\n- [ ] Sign it (you)\n');
  expect(repo.read('STATE.md')).toContain(
    `- Next: Run \`b\` in "$HOME"\n- At: ${(await repo.git('rev-parse', 'HEAD')).slice(0, 7)}`,
  );
});

test('NEXT is kept when nothing can be committed: on a trunk, or when the repository’s hook refuses', async () => {
  const { repo, wrap } = await onPhaseBranch({ github: false });
  repo.write({ 'a.js': '// a', '.git/hooks/pre-commit': '#!/bin/sh\necho lint says no; exit 1\n' });
  chmodSync(join(repo.path, '.git/hooks/pre-commit'), 0o755);
  expect(await wrap()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('lint says no') });
  expect(repo.read('STATE.md')).toContain('Next: Add b');

  await repo.git('switch', '--quiet', 'main');
  expect(await wrap('--next', 'Branch off')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('never commits to a trunk'),
  });
  expect(repo.read('STATE.md')).toContain('Next: Branch off');
  expect(await repo.git('rev-list', '--count', '--all')).toBe('1');
});

test.each([false, true])(
  '--done proves, closes, pushes and posts yah/phase (STATE.md tracked: %s)',
  async (tracked) => {
    const { repo, wrap, github, statuses, phases } = await onPhaseBranch({ tracked });
    repo.write({ 'a.js': '// a', broken: '' });
    expect(await wrap('--done')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('FAIL') });
    expect(github.branches()).toEqual(['main']);
    expect(repo.read('STATE.md')).toContain(STATE);

    await repo.git('rm', '--quiet', 'broken');
    const { exitCode, all } = await wrap('--done', '--tick', 'First');
    expect(exitCode, all).toBe(0);
    expect(await phases()).toMatchObject([{ status: 'closed', pr: 1 }, { status: 'doing' }]);
    expect(repo.read('STATE.md')).toContain('Next: Add b');
    expect(github.pull(1)).toMatchObject({ draft: false, base: 'main' });
    expect(readRecord(github.pull(1).body).record).toMatchObject({
      plan: 'Shop',
      phase: 'P1',
      phases: [{ doneWhen: 'part 1 exists.' }, { base: 'shop/p1' }],
    });
    expect(github.file('shop/p1', 'STATE.md')?.includes('[x] P1')).toBe(tracked || undefined);

    expect((await wrap()).exitCode).toBe(0);
    expect(await repo.git('rev-parse', 'HEAD')).toBe(github.tip('shop/p1'));
    expect(statuses('shop/p1')).toEqual({ 'yah/phase': 'success' });
  },
);

test('yah pr opens a draft, keeps a person’s words, and posts yah/phase only with --ready and a clean tree', async () => {
  const { repo, github, statuses } = await onPhaseBranch({
    policy: 'judge: required\n',
    state: STATE.replace('[ ] First', '[x] First'),
  });
  await repo.commit({ 'a.js': '// a' });
  expect((await repo.yah(['pr'])).exitCode).toBe(0);
  expect([github.pull(1).draft, statuses('shop/p1')]).toEqual([true, {}]);
  github.edit(1, { body: `My words.\r\n${github.pull(1).body}` });

  repo.write({ 'b.js': '// b' });
  expect((await repo.yah(['pr', '--ready'])).stderr).toContain('uncommitted changes: b.js');
  await repo.commit({ 'b.js': '// b' });
  expect((await repo.yah(['pr', '--ready'], { env: { YAH_RUN: 'a-run' } })).stderr).toContain("yah's job");
  expect((await repo.yah(['pr', '--ready'])).stdout).toContain('It waits for the judge');
  expect(github.pulls).toMatchObject([{ draft: false, body: expect.stringMatching(/^My words\.\r\n/) }]);
  expect(statuses('shop/p1')).toEqual({ 'yah/judge': 'pending', 'yah/phase': 'success' });

  github.merge(1);
  github.deleteBranch('shop/p1');
  await repo.commit({ 'c.js': '// c' });
  expect((await repo.yah(['pr'])).stderr).toContain('is merged, so nothing is pushed');
  expect(github.branches()).toEqual(['main']);
});

test('yah restack repairs a stack with no plan after a squash, stops at a conflict, and never forces', async () => {
  const { repo, github } = await scene({ state: '' });
  github.commit('one', { 'draft.txt': 'scaffold\n', 'a.txt': 'one\n' });
  github.commit('two', { 'draft.txt': null, 'a.txt': 'two\n' }, { from: 'one' });
  github.commit('three', { 'b.txt': 'three\n' }, { from: 'two' });
  for (const [head, base] of [
    ['one', 'main'],
    ['two', 'one'],
    ['three', 'two'],
  ])
    github.open({ head, base });
  const before = github.tip('three');
  github.commit('main', { 'b.txt': 'the trunk\n' });
  github.merge(1, 'squash');
  github.edit(2, { base: 'main' });
  github.deleteBranch('one');

  expect((await repo.yah(['restack', '2', '--dry-run'])).stdout).toBe('two: would merge in main, would push');
  const stopped = await repo.yah(['restack', '2']);
  expect(stopped.exitCode).toBe(1);
  expect(stopped.stderr).toContain('three has conflicts in b.txt');
  await repo.commit({ 'b.txt': 'both\n' });
  expect((await repo.yah(['restack'])).stdout).toBe('three: pushed');
  expect((await repo.yah(['restack'])).stdout).toBe('The stack is up to date.');

  expect([github.contains('three', before), github.contains('three', 'two'), github.contains('two', 'main')]).toEqual([
    true,
    true,
    true,
  ]);
  expect(['draft.txt', 'a.txt', 'b.txt'].map((path) => github.file('three', path))).toEqual([
    undefined,
    'two\n',
    'both\n',
  ]);
});

test('yah restack proves again what was proven, and goes back to where you were', async () => {
  const { repo, wrap, github, statuses } = await onPhaseBranch();
  repo.write({ 'a.js': '// a' });
  await wrap('--done', '--tick', 'First');
  await repo.git('switch', '--quiet', '--create', 'shop/p2');
  repo.write({ 'b.js': '// b' });
  await wrap('--done');
  await repo.git('switch', '--quiet', 'shop/p1');
  await repo.commit({ 'a.js': '// fixed' });
  const { exitCode, all } = await repo.yah(['restack']);
  expect(exitCode, all).toBe(0);
  expect(github.file('shop/p2', 'a.js')).toBe('// fixed');
  expect([statuses('shop/p1'), statuses('shop/p2')]).toEqual(Array(2).fill({ 'yah/phase': 'success' }));
  expect(await repo.git('branch', '--show-current')).toBe('shop/p1');
});

test('a slice that finishes its phase hands on a real next step, and no word for none', () => {
  expect(nextToKeep({ done: true, next: 'Add the form' })).toBe('Add the form');
  for (const next of ['<none>', 'Nothing is left.', 'Done.', 'n/a'])
    expect(nextToKeep({ done: true, next })).toBeUndefined();
  expect(nextToKeep({ done: false, next: 'None of the tests pass yet' })).toBe('None of the tests pass yet');
});
