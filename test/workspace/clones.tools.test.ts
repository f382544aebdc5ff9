// Clones of a repository that keeps large files in Git LFS.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeLeftCommits } from '../../companion/src/workspace/branches.ts';
import { openBuildClone } from '../../companion/src/workspace/clones.ts';
import { repoWith } from '../repo/rig.ts';

async function withLargeFiles(settings: Record<string, string>) {
  const repo = await repoWith({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
  const origin = join(repo.sandbox.root, 'origin.git');
  await repo.git('lfs', 'install');
  await repo.git('init', '--quiet', '--bare', origin);
  await repo.git('remote', 'add', 'origin', `file://${origin}`);
  await repo.commit({ 'logo.bin': 'logo', 'videos/intro.bin': 'intro' });
  await repo.git('push', '--quiet', 'origin', 'work');
  rmSync(join(repo.path, '.git/lfs/objects'), { recursive: true });
  for (const setting of Object.entries(settings)) await repo.git('config', ...setting);
  const clone = await openBuildClone(repo.checkout, 'shop/p1', { commit: await repo.git('rev-parse', 'HEAD') });
  clone.release();
  return { repo, clone: repo.sandbox.at(clone.root) };
}

test('large files that the person chose not to download stay pointers', async () => {
  const { clone } = await withLargeFiles({ 'lfs.fetchexclude': 'videos' });
  expect([clone.read('logo.bin'), clone.read('videos/intro.bin')]).toEqual(['logo', expect.stringContaining('sha256')]);
});

test('where the person keeps large files in a folder of their choice, old ones come from it and new ones reach it', async () => {
  const { repo, clone } = await withLargeFiles({ 'lfs.storage': '../../large' });
  expect(clone.read('logo.bin')).toBe('logo');
  await clone.commit({ 'new.bin': 'new' });
  await takeLeftCommits(repo.checkout);
  await repo.git('switch', '--quiet', 'shop/p1');
  expect(repo.read('new.bin')).toBe('new');
});
