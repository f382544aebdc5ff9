// What `yah where` adds from GitHub that no line of the plan says.
import { expect, test } from 'vitest';
import { issueNumberIn } from '../../../companion/src/session/where/fetch-pulls.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';

test.each([
  ['feat/142-refresh', 142],
  ['7_été', 7],
  ['me/issue-31', 31],
  ['shop/p1', undefined],
  ['release/2026-09', undefined],
  ['dependabot/npm/zod-4.1.2', undefined],
])('the branch %s is named for the issue %s', (branch, number) => {
  expect(issueNumberIn(branch)).toBe(number);
});

test('it shows the branch’s issue, and the merge that a finished plan left while the parked one goes on', async () => {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox, { workflows: false });
  const repo = await sandbox.repo();
  await github.adopt(repo);
  const issue = github.openIssue({ title: 'Carts forget' });
  github.commit('urgent', { 'a.js': '' });
  const pull = github.open({ head: 'urgent', title: 'Stop the leak' });
  const plans = `## Plan: Leak\n- [x] P1 Stop it | branch urgent | PR #${pull}\n\n## Plan: Shop\n- [~] P1 Cart\n`;
  repo.write({ 'STATE.md': plans });
  const shown = async (branch: string) => {
    await repo.git('switch', '--quiet', '--create', branch);
    await repo.yah(['where', '--refresh']);
    return (await repo.yah(['where', '--no-gh'])).stdout;
  };

  expect(await shown(`fix/${issue}-carts`)).toMatch(
    /YOU +Merge PR #2 Stop the leak\n.*\nISSUE +#1 Carts forget \(open\)/,
  );
  expect(await shown('fix/99-of-another-tracker')).not.toMatch(/ISSUE|GITHUB/);
});
