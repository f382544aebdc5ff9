// Repositories as people really keep them, and git settings that change what a command prints or does.

import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { requireCheckout } from '../../../companion/src/base/git/checkout.ts';
import { listWorktrees } from '../../../companion/src/base/git/worktrees.ts';
import { readSecrets } from '../../../companion/src/base/secrets/secrets.ts';
import { readProgress, updateProgress } from '../../../companion/src/run/records/progress.ts';
import { takeIn } from '../../../companion/src/stack/branch.ts';
import { commitAll, keepStaged, stageAll } from '../../../companion/src/stack/commit.ts';
import { fetchBranches, openProject } from '../../../companion/src/stack/project.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

async function world(files?: Record<string, string>) {
  const sandbox = sandboxForTest();
  const unset = { GITHUB_REPOSITORY: '', GITHUB_API_URL: '' };
  for (const [name, value] of Object.entries({ ...sandbox.env, ...unset })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const repo = await sandbox.repo(files);
  return { sandbox, repo, checkout: requireCheckout(repo.path) };
}

const rootsFrom = async (path: string) => (await listWorktrees(requireCheckout(path))).map(({ root }) => root);

test.each(['.git', '.bare'])('a bare repository in %s is no working tree', async (name) => {
  const { sandbox, repo } = await world();
  const top = sandbox.at(join(sandbox.root, 'top'));
  await repo.git('clone', '--bare', '.', join(top.path, name));
  if (name !== '.git') top.write({ '.git': `gitdir: ./${name}\n` });
  await top.git('worktree', 'add', 'cart');
  top.write({ 'cart/.env': 'KEY=correct-horse' });
  const cart = join(top.path, 'cart');
  expect(await rootsFrom(cart)).toEqual([cart]);
  expect((await readSecrets(requireCheckout(cart))).mask('correct-horse')).toBe('[masked]');
});

test("the repository around a submodule is none of the submodule's working trees", async () => {
  const { sandbox, repo } = await world();
  const library = await sandbox.repo(undefined, 'library');
  await repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, 'inner');
  expect(await rootsFrom(join(repo.path, 'inner'))).toEqual([join(repo.path, 'inner')]);
});

test.each(['merge', 'follow'] as const)("a %s never replaces a person's ignored file", async (kind) => {
  const { repo, checkout } = await world({ 'a.js': '' });
  await repo.git('switch', '--create', 'below');
  const commit = await repo.commit({ 'local.json': 'theirs' });
  await repo.git('switch', '--create', 'above', 'main');
  await repo.commit({ '.gitignore': 'local.json\n' });
  repo.write({ 'local.json': 'mine' });
  await expect(takeIn(checkout, [{ kind, commit, name: 'below' }])).rejects.toThrow('below brings its own local.json,');
  expect(repo.read('local.json')).toBe('mine');
});

test("a parent's squash is taken in beside a file of it that the branch has since ignored", async () => {
  const { repo, checkout } = await world();
  await repo.git('switch', '--create', 'above');
  const original = await repo.commit({ 'built.js': 'old' });
  const commit = await repo.git('commit-tree', '-p', 'main', '-m', 'Squash', 'HEAD^{tree}');
  await repo.git('rm', '--cached', 'built.js');
  await repo.commit({ '.gitignore': 'built.js\n' });
  repo.write({ 'built.js': 'mine' });
  expect(await takeIn(checkout, [{ kind: 'squashed', commit, original, name: 'main' }])).toBe(true);
  expect(repo.read('built.js')).toBe('mine');
});

test('conflict markers are found at any length, and whatever syntax git grep is set to', async () => {
  const { repo, checkout } = await world({ 'a.md': 'old\n', '.gitattributes': '*.md conflict-marker-size=32\n' });
  await repo.git('config', 'grep.patternType', 'fixed');
  await repo.git('switch', '--create', 'other');
  await repo.commit({ 'a.md': 'theirs\n' });
  await repo.git('switch', 'main');
  await repo.commit({ 'a.md': 'ours\n' });
  await repo.run('git', ['merge', 'other']);
  expect(await commitAll(checkout, 'Merge', [])).toEqual({ kind: 'refused', why: 'Conflict markers remain in a.md.' });
});

test('a conflict that git cannot mark is not settled by committing everything', async () => {
  const { repo, checkout } = await world({ 'logo.png': '\0old', 'a.js': 'old' });
  await repo.git('switch', '--create', 'other');
  await repo.commit({ 'logo.png': '\0theirs', 'a.js': 'theirs' });
  await repo.git('switch', 'main');
  await repo.git('rm', 'a.js');
  await repo.commit({ 'logo.png': '\0ours' });
  await repo.run('git', ['merge', 'other']);
  expect((await commitAll(checkout, 'Merge', [])).why).toContain('The conflict in a.js, logo.png has no markers');
  await repo.git('rm', 'a.js');
  await repo.git('add', 'logo.png');
  expect((await commitAll(checkout, 'Merge', [])).kind).toBe('committed');
});

test("a phase's progress is kept whatever script its branch is named in", async () => {
  const { checkout } = await world();
  const phase = { branch: 'новое-оформление-заказа/форма-оплаты-банковской-картой' };
  updateProgress(checkout, 'Shop', phase, { claimed: 'abc' });
  expect(readProgress(checkout, 'Shop', phase).claimed).toBe('abc');
});

test('unfinished work is kept beside a repository that a session began inside this one', async () => {
  const { repo, checkout } = await world();
  await repo.git('init', 'scratch');
  repo.write({ 'a.js': '', 'scratch/b.js': '' });
  await stageAll(checkout);
  await keepStaged(checkout, 'Keep', []);
  expect(await repo.git('show', '--name-only', '--format=')).toBe('a.js');
});

test('a fetch prunes no tag that a person has not pushed', async () => {
  const { sandbox, repo, checkout } = await world();
  await repo.git('remote', 'add', 'origin', (await sandbox.repo(undefined, 'origin')).path);
  await repo.git('config', 'fetch.pruneTags', 'true');
  await repo.git('tag', 'mine');
  await fetchBranches(await openProject(checkout), ['main']);
  expect(await repo.git('tag')).toBe('mine');
});
