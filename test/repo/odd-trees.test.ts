import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brainOf, hasFolder } from '../../companion/src/brain/folder.ts';
import { stampOf, stateSources } from '../../companion/src/plan/places.ts';
import { contextFor } from '../../companion/src/repo/context/context.ts';
import { json, repoWith } from './rig.ts';

test('a folder that has become a file is a change like any other', async () => {
  const repo = await repoWith({ 'tool/package.json': json({ name: 'tool' }), 'tool/run.js': 'refund();\n' });
  rmSync(join(repo.path, 'tool'), { recursive: true });
  repo.write({ tool: 'refund\n' });
  expect((await repo.impact()).changes).toEqual([
    { path: 'tool', status: 'added' },
    { path: 'tool/package.json', status: 'deleted' },
    { path: 'tool/run.js', status: 'deleted' },
  ]);
  expect((await contextFor(repo.checkout, { task: 'refund' })).files.map(({ path }) => path)).not.toContain(
    'tool/run.js',
  );
});

test('a file named as the brain or beads folder means that there is none', async () => {
  const { checkout } = await repoWith({ docs: 'See the wiki.\n', '.beads': '' });
  expect(hasFolder(brainOf(checkout, { brain_dir: 'docs/brain' }))).toBe(false);
  expect(stampOf(stateSources(checkout))).toMatch(/^,+$/);
});
