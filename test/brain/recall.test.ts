import { existsSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { printNote } from '../../companion/src/brain/note.ts';
import { sandboxForTest } from '../rig/for-test.ts';
import { until } from '../run/scene.ts';

const REFUNDS = 'docs/brain/refunds.md';
const note = (title, more = {}) => printNote({ title, summary: `${title}.`, source: 'PR #27', ...more });
const refunds = note('Refunds settle overnight', { paths: ['src/refunds/**'] });
const project = { [REFUNDS]: refunds, 'src/refunds/batch.ts': '1', 'src/cart.ts': '1' };

let sessions = 0;
async function prompt(repo, text, { session_id = `s${sessions++}`, env = {} } = {}) {
  const { stdout, stderr } = await repo.hook('prompt', { session_id, cwd: repo.path, prompt: text }, { env });
  expect(stderr).toBe('');
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
}

describe('first-prompt recall', () => {
  test('waits for a brain and a plain prompt, comes once, and never in a run', async () => {
    const repo = await sandboxForTest().repo();
    const say = (text, env) => prompt(repo, text, { session_id: 'one', env });
    expect(await say('refunds')).toBe('');
    repo.write({
      [REFUNDS]: refunds,
      'docs/brain/old.md': '---\nstatus: superseded\n---\n# Refunds are instant\n',
      'docs/brain/README.md': '# Refunds',
      'docs/brain/.trash/gone.md': '# Refunds',
      'docs/brain/ops/Nightly jobs.md': 'They start at two.',
      'docs/brain/_pending.md': '# Pending\n\n- A guess\n',
    });
    expect([await say('/yah:start refunds'), await say('refunds', { YAH_RUN: '1' })]).toEqual(['', '']);
    expect(await say('/api/refunds\nfails')).toBe(
      [
        '[yah] brain: 1 of 2 notes match "/api/refunds fails" (docs/brain, full list in INDEX.md)',
        '- refunds: Refunds settle overnight. (PR #27)',
        '1 unreviewed note in docs/brain/_pending.md',
      ].join('\n'),
    );
    expect(await say('refunds')).toBe('');
  });

  test('gives five notes and ten slugs, and drops whole lines to keep to its cap', async () => {
    const sandbox = sandboxForTest();
    const names = Array.from({ length: 20 }, (_, at) => `n${at + 10}`);
    const repo = await sandbox.repo(
      Object.fromEntries(names.map((name) => [`docs/brain/${name}.md`, note('Refunds')])),
    );
    const lines = (await prompt(repo, 'refunds')).split('\n');
    expect(lines.slice(5)).toEqual(['- n14: Refunds. (PR #27)', `Also: ${names.slice(5, 15).join(', ')}`]);
    sandbox.data.write({ 'config.json': '{"recall_max_chars": 140}' });
    expect(await prompt(repo, 'refunds')).toBe(lines.slice(0, 3).join('\n'));
  });

  test('sees a note that was edited or removed since the last session, and follows no link', async () => {
    const repo = await sandboxForTest().repo({ [REFUNDS]: note('Refunds take 2 days'), '.env': 'refunds=secret' });
    symlinkSync('../../.env', join(repo.path, 'docs/brain/link.md'));
    expect(await prompt(repo, 'refunds')).toContain('2 days');
    repo.write({ [REFUNDS]: note('Refunds take 3 days') });
    expect(await prompt(repo, 'refunds')).toContain('3 days');
    rmSync(join(repo.path, REFUNDS));
    expect(await prompt(repo, 'refunds')).toBe('');
  });

  test('is prepared at session start, so that it asks git only for the status and still flags a note', async () => {
    const sandbox = sandboxForTest();
    const repo = await sandbox.repo(project);
    await repo.commit({ 'src/refunds/batch.ts': '2' });
    await repo.hook('session-start', { session_id: 'one', cwd: repo.path, source: 'startup' });
    await until(() => existsSync(join(repo.path, '.git/yah/cache/brain-changes/refunds.json')));
    rmSync(join(sandbox.bin, 'git'));
    const script = `#!/bin/sh\necho "$1" >> ../calls\nexec ${which.sync('git')} "$@"\n`;
    writeFileSync(join(sandbox.bin, 'git'), script, { mode: 0o755 });
    expect(await prompt(repo, 'refunds', { session_id: 'one' })).toContain('may be stale: src/refunds/batch.ts');
    expect(repo.read('../calls')).toBe('status\n');
  });

  test('gives git a timeout and no optional locks, and still answers when it hangs (claude-hud#703)', async () => {
    const sandbox = sandboxForTest();
    const repo = await sandbox.repo(project);
    rmSync(join(sandbox.bin, 'git'));
    const script = `#!/bin/sh\necho "$GIT_OPTIONAL_LOCKS $$" >> calls\nexec ${which.sync('sleep')} 600\n`;
    writeFileSync(join(sandbox.bin, 'git'), script, { mode: 0o755 });
    expect(await prompt(repo, 'refunds')).toContain('- refunds:');
    const [locks, pid, ...more] = repo.read('calls').trim().split(/\s/);
    expect([locks, more]).toEqual(['0', []]);
    expect(() => process.kill(Number(pid), 0)).toThrow('ESRCH');
  });
});

test("paths match this branch's changes, and not its base's or the trunk's", async () => {
  const repo = await sandboxForTest().repo(project);
  await repo.commit({ 'src/refunds/batch.ts': '2' });
  expect(await prompt(repo, 'hello')).toBe('');
  await repo.git('switch', '--create', 'one');
  await repo.commit({ 'src/refunds/batch.ts': '3' });
  expect(await prompt(repo, 'hello')).toContain('- refunds:');
  await repo.git('switch', '--create', 'two');
  repo.write({ 'STATE.md': '## Plan: Shop (p.md)\n- [~] P2 Cart | branch two | base one\n' });
  expect((await repo.yah(['brain', 'recall'])).stdout).toContain('0 of 1');
  repo.write({ 'STATE.md': '## Plan: Shop (p.md)\n- [~] P2 Overnight jobs | branch two | base one\n' });
  expect((await repo.yah(['brain', 'recall'])).stdout).toContain('1 of 1');
  expect(await prompt(repo, 'hello')).toContain('- refunds:');
});

describe('a note is flagged when files under its paths changed after it was written', () => {
  const flagOf = async (repo) => /may be stale: (.*) changed/.exec(await prompt(repo, 'refunds'))?.[1];

  test('in commits or the working tree, until it is written again', async () => {
    const repo = await sandboxForTest().repo(project);
    await repo.commit({ 'src/cart.ts': '2' });
    expect(await flagOf(repo)).toBeUndefined();
    await repo.commit({ 'src/refunds/batch.ts': '2' });
    expect([await flagOf(repo), await flagOf(repo)]).toEqual(['src/refunds/batch.ts', 'src/refunds/batch.ts']);
    await repo.commit({ [REFUNDS]: `${refunds}Checked.\n`, 'src/refunds/batch.ts': '3' });
    expect(await flagOf(repo)).toBeUndefined();
    repo.write({ 'src/refunds/é b.ts': '1', 'src/refunds/ü.ts': '1' });
    expect(await flagOf(repo)).toBe('src/refunds/é b.ts and 1 more');
  });

  test('also by an older commit that was merged later', async () => {
    const repo = await sandboxForTest().repo();
    await repo.git('switch', '--create', 'side');
    await repo.commit({ 'src/refunds/side.ts': '1' });
    await repo.git('switch', 'main');
    await repo.commit({ [REFUNDS]: refunds });
    await repo.git('merge', '--no-edit', 'side');
    expect(await flagOf(repo)).toBe('src/refunds/side.ts');
  });

  test.each([
    ['uncommitted', ''],
    ['ignored', 'docs/'],
  ])('by the clock, for an %s note', async (_, ignored) => {
    const repo = await sandboxForTest().repo({ '.gitignore': ignored, 'src/refunds/batch.ts': '1' });
    const savedAgo = (file, seconds) => utimesSync(join(repo.path, file), 0, Date.now() / 1000 - seconds);
    repo.write({ [REFUNDS]: refunds });
    savedAgo('src/refunds/batch.ts', 900);
    savedAgo(REFUNDS, 600);
    expect(await flagOf(repo)).toBeUndefined();
    await repo.commit({ 'src/refunds/batch.ts': '2' });
    expect(await flagOf(repo)).toBe('src/refunds/batch.ts');
  });
});
