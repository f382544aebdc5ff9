// A checkout after its stack has moved or landed.
import { expect, test } from 'vitest';
import { builtStack } from '../../run/revised-stack.ts';

const branchesOf = async (repo) => (await repo.git('branch', '--format=%(refname:short)')).split('\n');

test('once everything has merged, NEXT says so, and sync leaves only the trunk and work that has not landed', async () => {
  const { repo, github, succeed } = await builtStack(['a', 'b', 'c'], { github: { workflows: false } });
  await repo.git('branch', 'mine');
  await repo.git('switch', '--quiet', 'shop/b');
  await repo.commit({ 'late.txt': '' });
  await repo.git('switch', '--quiet', 'shop/c');
  for (const number of [1, 2, 3]) {
    github.edit(number, { base: 'main' });
    github.merge(number, 'squash');
  }
  await succeed('where', '--refresh');
  expect(await succeed('where', '--no-gh')).toContain('NEXT   Everything has merged. Run yah sync.');

  expect(await succeed('sync', '--dry-run')).toContain('shop/a has landed, and would be removed');
  expect(await branchesOf(repo)).toHaveLength(5);
  expect(await succeed('sync')).toContain('shop/b is left as it is. #2 merged without its commit');
  expect(await branchesOf(repo)).toEqual(['main', 'mine', 'shop/b']);
  expect(await repo.git('branch', '--show-current')).toBe('main');
  expect(await repo.git('rev-parse', 'HEAD')).toBe(github.tip('main'));
});

test('a merge of the trunk that was never pushed keeps a landed branch only if it changed something itself', async () => {
  const { repo, github, succeed } = await builtStack(['a', 'b', 'c'], { github: { workflows: false } });
  github.commit('main', { 'other.txt': '' });
  await repo.git('fetch', '--quiet', 'origin');
  for (const branch of ['shop/a', 'shop/b']) {
    await repo.git('switch', '--quiet', branch);
    await repo.git('merge', '--quiet', '--no-commit', 'origin/main');
    if (branch === 'shop/b') await repo.commit({ 'only-in-the-merge.txt': '' });
    else await repo.git('commit', '--quiet', '--no-edit');
  }
  await repo.git('switch', '--quiet', 'main');
  for (const number of [1, 2, 3]) {
    github.edit(number, { base: 'main' });
    github.merge(number, 'squash');
  }
  expect(await succeed('sync')).toContain('shop/b is left as it is. #2 merged without its commit');
  expect(await branchesOf(repo)).toEqual(['main', 'shop/b']);
});

test("it follows origin and the run, and keeps a person's edits and commits", async () => {
  const { repo, github, succeed } = await builtStack(['a', 'b', 'c'], { github: { workflows: false } });
  const fixed = github.commit('shop/a', { 'fix.txt': '' });
  github.commit('shop/b', { 'theirs.txt': '' });
  await repo.git('switch', '--quiet', 'shop/b');
  const mine = await repo.commit({ 'mine.txt': '' });
  await repo.git('switch', '--quiet', '--detach', 'shop/c');
  const built = await repo.commit({ 'built.txt': '' });
  await repo.git('update-ref', 'refs/yah/heads/shop/c', built);
  await repo.git('switch', '--quiet', 'shop/c');
  repo.write({ 'src/c.js': 'unsaved\n' });

  expect(await succeed('sync')).toContain('shop/b is left as it is. It has commits of its own');
  expect((await repo.git('rev-parse', 'shop/a', 'shop/b', 'HEAD')).split('\n')).toEqual([fixed, mine, built]);
  expect(repo.read('src/c.js')).toBe('unsaved\n');
  expect(await repo.git('for-each-ref', 'refs/yah/heads')).toBe('');
});

test('with no GitHub, a squash is known by its content', async () => {
  const { repo, succeed } = await builtStack(['a', 'b'], { github: false });
  await repo.git('merge', '--squash', 'shop/a');
  await repo.git('commit', '--message', 'Add a');
  await repo.commit({ 'src/a.js': '// changed since\n' });
  await succeed('sync');
  expect(await branchesOf(repo)).toEqual(['main', 'shop/b']);
});

test('yah where names a block by the judge, and offers no merge', async () => {
  const { github, succeed } = await builtStack(['a'], { github: { workflows: false } });
  github.check('shop/a', 'test');
  github.status('shop/a', 'yah/judge', 'failure');
  await succeed('where', '--refresh');
  expect(await succeed('where', '--no-gh')).toMatch(/^PR +#1 checks pass, judge blocked · P1 a → main$/m);
  expect(await succeed('auto', '--no-gh')).toContain('STEP fix-pull');
  expect(await succeed('auto', 'change of mind: drop P1')).toMatch(/^STEP revise[\s\S]*# Revising a plan/);
});

test('yah where offers a way of merging that the repository allows', async () => {
  const { github, succeed } = await builtStack(['a'], {
    policy: '',
    github: { workflows: false, mergeMethods: ['squash'] },
  });
  github.check('shop/a', 'test');
  await succeed('where', '--refresh');
  expect(await succeed('where', '--no-gh')).toContain('merge: you (gh pr merge 1 --squash)');
});
