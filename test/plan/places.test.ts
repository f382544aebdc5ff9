import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { withPlanFilesAside } from '../../companion/src/plan/aside.ts';
import { followPlan } from '../../companion/src/plan/run-copy.ts';
import { readState } from '../../companion/src/plan/store.ts';
import { sandboxForTest } from '../rig/for-test.ts';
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
  const switchTo = (branch: string) =>
    withPlanFilesAside(checkout, ['STATE.md', PLAN], () => repo.git('switch', branch));
  return { sandbox, repo, checkout, switchTo };
}

describe('the plan of a run', () => {
  const closeP3 = { ...closeP2, phase: 'P3' };
  const statuses = async (plan) => (await plan.read()).plan.phases.map(({ status }) => status).join(' ');

  it("takes a person's edit at once, and keeps it", async () => {
    const { repo, checkout } = await shop();
    const plan = followPlan(checkout);
    await plan.edit(closeP2);
    repo.write({ 'STATE.md': withNote(closed) });
    await plan.edit(closeP3);
    expect(repo.read('STATE.md')).toContain('- [x] P3 Emails and receipts');
  });

  it('takes an edit that is undone again', async () => {
    const { repo, checkout } = await shop({ tracked: false });
    const plan = followPlan(checkout);
    for (const text of [clean, closed, clean]) {
      repo.write({ 'STATE.md': text });
      expect((await plan.read()).current.label).toBe(text === closed ? 'P3' : 'P2');
    }
  });

  it.each([true, false])(
    'goes on while the file is stashed, and lets the stash come back (tracked: %s)',
    async (tracked) => {
      const { repo, checkout } = await shop({ tracked });
      const plan = followPlan(checkout);
      await plan.edit(closeP2);
      await repo.git('stash', '--include-untracked');
      await plan.edit(closeP3);
      const progress = await statuses(plan);
      expect([progress, await plan.handBack()]).toEqual([expect.stringMatching(/^closed closed closed/), false]);

      await repo.git('stash', 'pop');
      // As the next run would.
      const later = followPlan(checkout);
      expect([await statuses(later), await later.handBack()]).toEqual([progress, true]);
      expect(repo.read('STATE.md')).toContain('- [x] P3');
    },
  );

  it('comes back with `yah plan recover` after the file was cleaned away', async () => {
    const { repo, checkout } = await shop({ tracked: false });
    const plan = followPlan(checkout);
    await plan.read();
    rmSync(join(repo.path, 'STATE.md'));
    await plan.edit(closeP2);
    expect((await repo.yah(['where', '--no-gh'])).stdout).toContain('Run yah plan recover');
    expect((await repo.yah(['plan', 'recover'])).stdout).toBe("STATE.md has the run's progress.");
    expect(repo.read('STATE.md')).toBe(closed);
  });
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

it('a switch by hand moves only changed files, and keeps what was saved in the meantime', async () => {
  const { repo, checkout, switchTo } = await shop();
  repo.write({ 'STATE.md': closed });
  await withPlanFilesAside(checkout, ['STATE.md', PLAN], async () =>
    repo.write({ 'STATE.md': `${clean}- Saved meanwhile.\n` }),
  );
  await switchTo('old');
  expect(repo.read('STATE.md')).toBe(`${closed}- Saved meanwhile.\n`);
  expect(existsSync(join(repo.path, PLAN))).toBe(false);
});

it('a dated entry that a new one pushes out of an untracked file is kept in the git folder', async () => {
  const { repo, checkout } = await shop({ tracked: false });
  repo.write({ 'STATE.md': `${clean}- The bank's contact is on holiday.\n` });
  const nexts = [24, 25, 26, 27, 28].map((day) => ({ set: 'next', to: 'Go on.', date: `2026-09-${day}` }));
  await followPlan(checkout).edit(nexts);
  expect(repo.read('STATE.md')).not.toContain('on holiday');
  expect(repo.read('.git/yah/kept/old-entries.md')).toMatch(/^## 2026-09-23\n.*on holiday/s);
});
