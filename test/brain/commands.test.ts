import { existsSync, linkSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findCheckout } from '../../companion/src/base/git/checkout.ts';
import { brainOf } from '../../companion/src/brain/folder.ts';
import { addNote, addPendingNote } from '../../companion/src/brain/write.ts';
import { sandboxForTest } from '../rig/for-test.ts';

const fact = { title: 'Refunds settle', summary: 'Overnight.', source: 'PR #27' };
const flags = ['--title', fact.title, '--tldr', fact.summary];

async function withBrain(files = {}) {
  const repo = await sandboxForTest().repo({ 'docs/brain/README.md': '# Ours\n', ...files });
  const yah = (args, options) => repo.yah(['brain', ...args], options);
  return { repo, yah, brain: brainOf(findCheckout(repo.path), { brain_dir: 'docs/brain' }) };
}

test('only init creates the folder, where the config says, and it keeps what is there', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo();
  sandbox.data.write({ 'config.json': '{"brain_dir": "my notes"}' });
  expect(await repo.yah(['brain', 'recall', 'x'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('yah brain init'),
  });
  expect(await repo.yah(['brain', 'new', ...flags])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('yah brain init'),
  });
  expect(existsSync(join(repo.path, 'my notes'))).toBe(false);
  repo.write({ 'my notes/README.md': 'Ours' });
  await sandbox.at(sandbox.home).yah(['brain', 'init', '--cwd', repo.path]);
  expect(readdirSync(join(repo.path, 'my notes')).sort()).toEqual(['INDEX.md', 'README.md', '_pending.md']);
  expect(repo.read('my notes/README.md')).toBe('Ours');
  sandbox.data.write({ 'config.json': '{"brain_dir": "my notes",}' });
  expect((await repo.yah(['brain', 'find', 'x'])).stderr).toMatch(/not valid JSON.*Using docs\/brain/);
});

test('a note on stdin supersedes another, which keeps its bytes and can still be found', async () => {
  const old = (status) =>
    Buffer.from(`\uFEFF---\r\n${status}\r\nsource: PR #1\r\n---\r\nRefunds are instant. Café.\r\n`);
  const { repo, yah } = await withBrain({ 'docs/brain/old.md': old('status: active') });
  const input = '---\ntitle: Refunds: $(late) "now"\nsource: PR #27\nsupersedes: old\n---\nThey take `$DAYS`.\n';
  expect((await yah(['new', '--stdin', '--tags', 'a,b', '--paths', '*.{ts,js}'], { input })).all).toBe(
    'Added docs/brain/refunds-late-now.md',
  );
  expect(repo.read('docs/brain/refunds-late-now.md')).toBe(
    '---\ntitle: "Refunds: $(late) \\"now\\""\ntags: [a, b]\npaths: ["*.{ts,js}"]\nstatus: active\nsource: "PR #27"\n---\nThey take `$DAYS`.\n',
  );
  expect(repo.read('docs/brain/old.md')).toBe(old('status: superseded\r\nsuperseded_by: refunds-late-now').toString());
  expect(repo.read('docs/brain/INDEX.md').split('\n').slice(4)).toEqual([
    '- [[old]] (superseded by [[refunds-late-now]]): Refunds are instant. Café.',
    '- [[refunds-late-now]]: They take `$DAYS`.',
    '',
  ]);
  expect((await yah(['find', 'instant'])).stdout).toBe('- old: Refunds are instant. Café. (PR #1) [superseded]');
  const recalled = JSON.parse((await yah(['recall', '--stdin', '--json'], { input: 'refunds' })).stdout);
  expect(recalled.notes.map(({ slug }) => slug)).toEqual(['refunds-late-now']);
});

test('a note without a source waits until it is accepted or dropped', async () => {
  const { repo, yah, brain } = await withBrain();
  expect((await yah(['new', ...flags, '--detail', 'More.'])).stdout).toContain('Left in docs/brain/_pending.md');
  await addPendingNote(brain, { ...fact, title: 'A guess' });
  expect((await yah(['pending'])).stdout).toBe('1. Refunds settle: Overnight.\n2. A guess: Overnight.');
  expect((await yah(['pending', '--accept', '1'])).stderr).toContain('needs a source');
  await yah(['pending', '--accept', '1', '--source', 'user, 2026-09-10']);
  expect(repo.read('docs/brain/refunds-settle.md')).toContain('source: user, 2026-09-10\n---\nOvernight.\nMore.\n');
  expect((await yah(['pending', '--drop', '1'])).stdout).toBe('Dropped: A guess');
  expect(await yah(['pending', '--drop', '1'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('No pending note has that number'),
  });
});

test('the index warns of rot', async () => {
  const { yah } = await withBrain({
    'docs/brain/a.md': 'A fact. [[b]] [[gone]] [[INDEX]]',
    'docs/brain/b.md': '---\nsource: PR #1\nstatus: superseded\nsuperseded_by: lost\n---\nOld.',
  });
  expect((await yah(['index'])).stderr.split('\n')).toEqual([
    expect.stringContaining('a: no source'),
    'warning: a: broken link [[gone]]',
    expect.stringContaining('b: superseded_by points nowhere'),
  ]);
});

test('a refused note changes nothing, and an existing one is rewritten only on request', async () => {
  const { repo, brain } = await withBrain();
  await addNote(brain, fact);
  await repo.git('add', '.');
  for (const [changes, message] of [
    [{ summary: 'Other.' }, '--update'],
    [{ title: 'New', slug: 'refunds-settle' }, '--update'],
    [{ title: ' ' }, 'title'],
    [{ summary: 'x'.repeat(201) }, '201 characters'],
    [{ slug: '../outside' }, 'cannot be a slug'],
    [{ slug: 'index' }, 'cannot be a slug'],
    [{ title: 'New', supersedes: 'nothing' }, 'no note nothing'],
  ]) {
    await expect(addNote(brain, { ...fact, ...changes })).rejects.toThrow(message);
  }
  expect(await repo.git('ls-files', '--modified', '--others')).toBe('');
  expect(await addNote(brain, { ...fact, summary: 'Other.', update: true })).toMatchObject({ kind: 'updated' });
  const again = await addNote(brain, { ...fact, supersedes: 'refunds-settle' });
  expect(again.file).toBe('docs/brain/refunds-settle-2.md');
});

test('nothing is written through a link', async () => {
  const { repo, brain } = await withBrain({ 'keep.txt': 'mine' });
  symlinkSync('../../keep.txt', join(brain.path, 'INDEX.md'));
  await expect(addNote(brain, fact)).rejects.toThrow('is a link');
  expect(repo.read('keep.txt')).toBe('mine');
});

test('writers at the same time lose nothing', async () => {
  const { yah } = await withBrain();
  await Promise.all(['a', 'b', 'c'].map((title) => yah(['new', '--title', title, '--tldr', 'x'])));
  expect(JSON.parse((await yah(['pending', '--json'])).stdout).notes).toHaveLength(3);
});

test("where the disk ignores case, a person's index.md is not replaced by the index", async () => {
  const { repo, brain } = await withBrain({ 'docs/brain/index.md': '# Our vault\n' });
  // A second name for the file does what such a disk does.
  if (!existsSync(join(brain.path, 'INDEX.md'))) linkSync(join(brain.path, 'index.md'), join(brain.path, 'INDEX.md'));
  await expect(addNote(brain, fact)).rejects.toThrow('docs/brain/index.md and yah');
  expect(repo.read('docs/brain/index.md')).toBe('# Our vault\n');
});
