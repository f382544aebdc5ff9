import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { withPlanFilesAside } from '../../companion/src/plan/aside.ts';
import { beginLivePlan, endLivePlan } from '../../companion/src/plan/live.ts';
import { readPlanFile } from '../../companion/src/plan/plan-file.ts';
import { editState, planPaths, readState } from '../../companion/src/plan/store.ts';
import { sandboxForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';
import { clean, PLAN_FILE } from './cases.ts';

const PLAN = 'docs/plans/checkout.md';
const closeP2 = { set: 'status', phase: 'P2', to: 'closed' } as const;
const closed = clean.replace('[~] P2', '[x] P2');
const withNote = (text: string) => text.replace('- [ ] P3 Emails', '- [ ] P3 Emails and receipts');

/** The branch `old` was cut before the plan was written. */
async function shop({ tracked = true } = {}) {
  const sandbox = sandboxForTest();
  for (const name of ['HOME', 'CLAUDE_CONFIG_DIR', 'GIT_CONFIG_NOSYSTEM']) vi.stubEnv(name, sandbox.env[name]);
  onTestFinished(() => void vi.unstubAllEnvs());
  const repo = await sandbox.repo();
  await repo.git('branch', 'old');
  const files = { 'STATE.md': clean, [PLAN]: PLAN_FILE };
  if (tracked) await repo.commit(files);
  else repo.write(files);
  const checkout = requireCheckout(repo.path);
  const switchTo = (branch: string) => withPlanFilesAside(checkout, () => repo.git('switch', branch));
  return { sandbox, repo, checkout, switchTo };
}

describe.each([{ tracked: true }, { tracked: false }])('a run, tracked: $tracked', (options) => {
  it("commits no plan file and loses nobody's edits", async () => {
    const { repo, checkout, switchTo } = await shop(options);
    repo.write({ [PLAN]: `${PLAN_FILE}\nMy note.\n` });
    await repo.git('add', PLAN);
    const excludes = repo.read('.git/info/exclude');
    expect(await planPaths(checkout)).toEqual(['STATE.md', PLAN]);

    await beginLivePlan(checkout);
    await editState(checkout, closeP2);
    for (const branch of ['old', 'main']) {
      await switchTo(branch);
      expect(readPlanFile(checkout, (await readState(checkout)).plan).text).toContain('My note.');
      if (branch === 'old') repo.write({ 'STATE.md': withNote(repo.read('STATE.md')) });
      repo.write({ 'work.txt': branch });
      await repo.git('add', '-A');
      await repo.git('commit', '-am', 'Work');
      expect(await repo.git('show', '--name-only', '--format=')).toBe('work.txt');
    }
    expect((await readState(checkout)).current).toMatchObject({ label: 'P3', title: 'Emails and receipts' });

    expect(await endLivePlan(checkout)).toEqual([]);
    expect(repo.read('STATE.md')).toBe(withNote(closed));
    expect(repo.read(PLAN)).toContain('My note.');
    expect(await repo.git('status', '--porcelain', '-uall')).toMatch(/STATE.md\n.*checkout.md$/);
    expect(repo.read('.git/info/exclude')).toBe(excludes);
  });

  it('loses nothing when it is killed while the files are aside', async () => {
    const { repo, checkout } = await shop(options);
    repo.write({ 'STATE.md': withNote(clean) });
    const from = (name) =>
      JSON.stringify(projectPath('companion/src', name).replaceAll('\\', '/').replace(/^\/?/, 'file:///'));
    const script = `
      import { execFileSync } from 'node:child_process';
      import { withPlanFilesAside } from ${from('plan/aside.ts')};
      import { beginLivePlan } from ${from('plan/live.ts')};
      import { editState } from ${from('plan/store.ts')};
      const checkout = ${JSON.stringify(checkout)};
      await beginLivePlan(checkout);
      await editState(checkout, ${JSON.stringify(closeP2)});
      await withPlanFilesAside(checkout, async () => {
        execFileSync('git', ['switch', 'old'], { cwd: checkout.root });
        process.kill(process.pid, 'SIGKILL');
      });`;
    await repo.run(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], { cwd: projectPath() });
    expect(existsSync(join(repo.path, 'STATE.md'))).toBe(false);

    const state = await readState(checkout);
    expect(state.current).toMatchObject({ label: 'P3', title: 'Emails and receipts' });
    expect(readPlanFile(checkout, state.plan).bet.dollars).toBe(21);
    await beginLivePlan(checkout);
    await endLivePlan(checkout);
    expect(repo.read('STATE.md')).toBe(withNote(closed));
    expect(readPlanFile(checkout, state.plan).bet.dollars).toBe(21);
  });
});

it('shows every worktree the live plan, and leaves the working copy alone until the stop', async () => {
  const { sandbox, repo, checkout } = await shop();
  await repo.git('worktree', 'add', '../side');
  const side = requireCheckout(join(sandbox.root, 'side'));
  await beginLivePlan(checkout);
  await editState(side, closeP2);
  expect([(await readState(checkout)).current.label, repo.read('STATE.md')]).toEqual(['P3', clean]);
  await endLivePlan(checkout);
  expect([(await readState(side)).current.label, repo.read('STATE.md')]).toEqual(['P3', closed]);
});

it("lets a person's change stand where both changed the same thing, and says so", async () => {
  const { repo, checkout } = await shop();
  await beginLivePlan(checkout);
  await editState(checkout, [closeP2, { set: 'next', to: 'The run says this.' }]);
  repo.write({ 'STATE.md': clean.replace(/Next: .*/, 'Next: I say this.').replace('Checkout rewrite', 'Checkout') });
  expect(await endLivePlan(checkout)).toEqual([expect.stringContaining('Yours stands')]);
  expect(await readState(checkout)).toMatchObject({ next: { text: 'I say this.' }, current: { label: 'P3' } });
  expect(repo.read('.git/yah/displaced-STATE.md')).toContain('The run says this.');
});

it("keeps the run's edits while the working copy is unreadable", async () => {
  const { repo, checkout } = await shop();
  await beginLivePlan(checkout);
  await editState(checkout, closeP2);
  repo.write({ 'STATE.md': `<<<<<<< HEAD\n${clean}` });
  expect(await endLivePlan(checkout)).toEqual([expect.stringContaining('merge conflict')]);
  repo.write({ 'STATE.md': withNote(clean) });
  await endLivePlan(checkout);
  expect(repo.read('STATE.md')).toBe(withNote(closed));
});

it('leaves a conflict in STATE.md to the merge, and brings the plan back once that is settled', async () => {
  const { repo, checkout } = await shop();
  await repo.git('switch', 'old');
  await repo.commit({ 'STATE.md': '# Theirs\n' });
  await repo.git('switch', 'main');
  repo.write({ 'STATE.md': withNote(clean) });
  await beginLivePlan(checkout);
  await withPlanFilesAside(checkout, () => repo.run('git', ['merge', 'old']));
  await editState(checkout, closeP2);
  expect(repo.read('STATE.md')).toContain('<<<<<<<');
  await repo.commit({ 'STATE.md': clean });
  await endLivePlan(checkout);
  expect(repo.read('STATE.md')).toBe(withNote(closed));
});

it("reads a worktree's own STATE.md only once it is more than a copy", async () => {
  const { sandbox, repo } = await shop();
  await repo.git('worktree', 'add', '../side');
  const side = sandbox.at(join(sandbox.root, 'side'));
  const current = async () => (await readState(requireCheckout(side.path))).current;
  repo.write({ 'STATE.md': closed });
  expect((await current()).label).toBe('P3');
  await side.commit({ 'STATE.md': '## Plan: Side\n- [ ] P1 Its own\n' });
  expect((await current()).title).toBe('Its own');
});

it('takes in a state file that was committed upstream during the run', async () => {
  const { repo, checkout } = await shop();
  await repo.git('switch', '-c', 'upstream');
  await repo.commit({ 'STATE.md': withNote(clean) });
  await repo.git('switch', 'main');
  await beginLivePlan(checkout);
  await editState(checkout, closeP2);
  await withPlanFilesAside(checkout, () => repo.git('merge', 'upstream'));
  await endLivePlan(checkout);
  expect(repo.read('STATE.md')).toBe(withNote(closed));
});

it('outside a run, moves only changed files, and keeps what was saved in the meantime', async () => {
  const { repo, checkout, switchTo } = await shop();
  repo.write({ 'STATE.md': closed });
  await withPlanFilesAside(checkout, async () => repo.write({ 'STATE.md': `${clean}- Saved meanwhile.\n` }));
  await switchTo('old');
  expect(repo.read('STATE.md')).toBe(`${closed}- Saved meanwhile.\n`);
  expect(existsSync(join(repo.path, PLAN))).toBe(false);
  expect(readPlanFile(checkout, { file: PLAN }).title).toBe('Checkout rewrite');
});
