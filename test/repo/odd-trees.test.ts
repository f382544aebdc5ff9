import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findCheckout } from '../../companion/src/base/git/checkout.ts';
import { readSecrets } from '../../companion/src/base/secrets/secrets.ts';
import { brainOf, hasFolder } from '../../companion/src/brain/folder.ts';
import { stampOf, stateSources } from '../../companion/src/plan/paths.ts';
import { openPlanFile } from '../../companion/src/plan/review.ts';
import { planPaths } from '../../companion/src/plan/store.ts';
import { contextFor } from '../../companion/src/repo/context/context.ts';
import { namedPaths } from '../../companion/src/repo/impact/named-files.ts';
import { switchModules } from '../../companion/src/repo/modules/switch.ts';
import { json, repoWith } from './rig.ts';

test('a folder that has become a file is a change like any other', async () => {
  const repo = await repoWith({
    'tool/package.json': json({ name: 'tool' }),
    'tool/run.js': 'refund();\n',
    'tool/.env': '',
  });
  rmSync(join(repo.path, 'tool'), { recursive: true });
  repo.write({ tool: 'refund\n' });
  expect((await repo.impact()).changes).toEqual([
    { path: 'tool', status: 'added' },
    { path: 'tool/.env', status: 'deleted' },
    { path: 'tool/package.json', status: 'deleted' },
    { path: 'tool/run.js', status: 'deleted' },
  ]);
  expect((await contextFor(repo.checkout, { task: 'refund' })).files.map(({ path }) => path)).not.toContain(
    'tool/run.js',
  );
  await expect(readSecrets(repo.checkout)).resolves.toHaveProperty('mask');
  expect(findCheckout(join(repo.path, 'tool'))).toEqual(repo.checkout);
});

test('a file named as the brain or beads folder means that there is none', async () => {
  const { checkout } = await repoWith({ docs: 'See the wiki.\n', '.beads': '' });
  expect(hasFolder(brainOf(checkout, { brain_dir: 'docs/brain' }))).toBe(false);
  expect(stampOf(stateSources(checkout))).toMatch(/^,+$/);
});

test('a path that reaches the checkout through a link is inside it', async () => {
  const repo = await repoWith({ 'docs/plan.md': '### P1 Cart\n' });
  const link = join(repo.sandbox.root, 'link');
  symlinkSync(repo.path, link, 'junction');
  expect(openPlanFile(repo.checkout, repo.path, join(link, 'docs/plan.md')).path).toBe('docs/plan.md');
  expect(namedPaths(repo.checkout, link, [link, join(link, 'src/to-come.ts')])).toEqual(['.', 'src/to-come.ts']);
  expect(() => namedPaths(repo.checkout, link, [repo.sandbox.home])).toThrow('is outside');
});

// The link stands in for a disk that ignores case.
test.runIf(process.platform === 'linux')('a state file in lower case is kept out of commits by that name', async () => {
  const repo = await repoWith({ 'state.md': '## Plan: A\n- [~] P1 One\n' });
  symlinkSync('state.md', join(repo.path, 'STATE.md'));
  expect(await planPaths(repo.checkout)).toEqual(['state.md']);
});

test('switching a module keeps the mark and the line endings of the policy', async () => {
  const repo = await repoWith({ '.github/yah.yml': '\uFEFFmap: both\r\n' });
  await switchModules(repo.checkout, ['verbose'], true);
  expect(repo.read('.github/yah.yml')).toBe('\uFEFFmap: both\r\nmodules:\r\n  verbose: true\r\n');
});

test('a check may run a script of any size, such as a bundled tool', async () => {
  const repo = await repoWith({ 'a.js': '' });
  repo.write({ 'tool.cjs': `${'// bundled\n'.repeat(400_000)}execSync('npm publish');\n` });
  const { withheld } = await repo.impact({ policy: 'commands: { test: node tool.cjs }' });
  expect(withheld).toMatchObject([{ publishes: 'npm publish' }]);
});
