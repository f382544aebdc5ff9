// What a run must leave alone in a working tree that has more in it than its own work.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { bash, claim, result } from '../rig/slices.ts';
import { processesIn, scene } from './scene.ts';

test('only the sessions’ work is committed, whatever lies in the tree or the checks drop there', async () => {
  const script = ({ phase }) =>
    phase === 'P1'
      ? [bash('echo a > a.js; git add -A; git commit -m Work'), result('phase-done')]
      : claim({ 'report.txt': 'written on purpose' });
  const check = 'touch report.txt; set -m; sleep 600 > /dev/null 2>&1 & true';
  const files = { '.github/yah.yml': `commands: { test: "bash -c '${check}'" }` };
  const { run, repo, sandbox, sessions } = await scene({ script, files, phases: 2, github: false });
  const library = await sandbox.repo(undefined, 'library');
  const old = await library.git('rev-parse', 'HEAD');
  await library.commit({ 'new.js': '' });
  await repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library.path);
  await repo.git('commit', '--quiet', '--message', 'Add the library');

  // The person's branch has an older submodule, and ignores more files than fit on a command line.
  await repo.git('switch', '--quiet', '--create', 'mine');
  await repo.git('-C', 'library', 'checkout', '--quiet', old);
  await repo.git('add', 'library');
  await repo.commit({ '.gitignore': 'private/\n' });
  repo.write(Object.fromEntries(Array.from({ length: 250 }, (_, index) => [`private/${index}`, 'mine'])));
  await repo.git('worktree', 'add', '--quiet', '--detach', 'trees/side');

  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  expect(sessions.names()).toEqual(['P1 build', 'P2 build']);
  expect(await repo.git('diff', '--name-only', 'main', 'shop/p2')).toBe('a.js\nreport.txt');
  expect(repo.read('private/249')).toBe('mine');
  expect(await processesIn(sandbox)).toEqual([]);
});

test('a file that the checks rewrite goes to the next slice, and one that a person edits meanwhile does not', async () => {
  // Standing in for the person, the check edits their file in this checkout, wherever it runs.
  const check = 'echo tidy > style.txt; echo mine > $HOME/../shop/notes.txt';
  const files = { 'style.txt': 'messy\n', 'notes.txt': '', '.github/yah.yml': `commands: { test: "${check}" }` };
  const script = ({ kind }) => [
    bash(kind === 'build' ? 'git clean -fdx; echo a > a.js' : 'true'),
    result('phase-done'),
  ];
  const { run, repo, sessions } = await scene({ script, files, github: false });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(5);
  expect(all).toContain('STATE.md was removed during a slice. It is back');
  expect(all).toContain('changes that no run left: notes.txt.');
  expect([sessions.names(), repo.read('notes.txt')]).toEqual([['P1 build'], 'mine\n']);

  await repo.git('commit', '--quiet', '--message', 'Mine', 'notes.txt');
  writeFileSync(join(repo.path, '.git/hooks/commit-msg'), '#!/bin/sh\ngrep -q "^chore: " "$1"\n', { mode: 0o755 });
  expect((await run('P1')).exitCode).toBe(0);
  expect(await repo.git('show', 'shop/p1:style.txt')).toBe('tidy');
});

test('what a person saves while the model thinks is committed by nobody, then or by a later run', async () => {
  const saving = (files, step) => async () => {
    // Past a tick of the disk's clock.
    await sleep(20);
    repo.write(files);
    return step;
  };
  const write = () => ({ tool: 'Write', input: { file_path: join(repo.path, 'a.js'), content: 'a' } });
  const script = () => [
    saving({ 'new.txt': 'mine' }, write()),
    saving({ 'a.js': 'formatted' }, bash('git add -A; git commit -m One; echo b > b.js')),
    saving({ 'notes.txt': 'mine' }, bash('yah wrap -m Two --next On; echo c > c.js')),
    saving({ 'last.txt': 'mine' }, result('phase-done')),
  ];
  const world = { script, files: { 'notes.txt': '' }, policy: 'hooks: { on_stop: "true" }', github: false };
  const { run, repo } = await scene(world);
  const { all } = await run('P1');
  expect(all).toContain("not the session's, so left uncommitted: notes.txt, last.txt");
  expect(all).toMatch(/exit 5: .* no run left: notes.txt\./);
  expect((await run('P1')).stderr).toContain('no run left: notes.txt.');
  expect(await repo.git('log', '--format=', '--name-only', 'main..shop/p1')).toBe('c.js\nb.js\na.js');
});

test.each([
  ['does not need is verified without it', 'test -e a.js', 0, 'P1 is built'],
  ['needs is not closed', 'test -e made.js', 2, 'not in a copy without made.js'],
])('a phase beside a file of nobody’s that it %s', async (_, check, exit, words) => {
  const watcher = async () => {
    // Past a tick of the disk's clock.
    await sleep(20);
    repo.write({ 'made.js': '' });
    return result('phase-done');
  };
  const files = { '.github/yah.yml': `commands: { test: ${check} }` };
  const { run, repo } = await scene({ script: () => [bash('touch a.js'), watcher], files, github: false });
  expect(await run('P1')).toMatchObject({ exitCode: exit, all: expect.stringContaining(words) });
  expect(await repo.git('diff', '--name-only', 'main', 'shop/p1')).toBe('a.js');
});

test('with --worktree the checkout keeps its branch and its uncommitted changes', async () => {
  const { run, repo } = await scene({ github: false });
  repo.write({ 'mine.txt': 'mine' });
  const { exitCode, all } = await run('P1', '--worktree');
  expect(exitCode, all).toBe(0);
  expect(await repo.git('diff', '--name-only', 'main', 'shop/p1')).toBe('src/P1.js');
  expect([await repo.git('branch', '--show-current'), repo.read('mine.txt')]).toEqual(['main', 'mine']);
});

test('a hook that never ends does not hold the run for ever', async () => {
  const { run, repo, sandbox } = await scene({ github: false, config: { run_iteration_minutes: 0.01 } });
  await repo.git('switch', '--quiet', '--create', 'shop/p1');
  await repo.commit({ 'a.js': '// a' });
  await repo.git('init', '--quiet', '--bare', '../remote.git');
  await repo.git('remote', 'add', 'origin', join(sandbox.root, 'remote.git'));
  await repo.git('push', '--quiet', 'origin', 'main');
  repo.write({ 'STATE.md': '## Plan: Shop\n- [x] P1 Part 1 | branch shop/p1\n' });
  writeFileSync(join(repo.path, '.git/hooks/pre-push'), '#!/bin/sh\nsleep 600\n', { mode: 0o755 });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(2);
  expect(all).toContain('git ran past run_iteration_minutes');
  expect(await processesIn(sandbox)).toEqual([]);
});
