import { expect, test } from 'vitest';
import { sandboxForTest } from '../../rig/for-test.ts';

test("a phase's distance leaves out merges and what the trunk has", async () => {
  const repo = await sandboxForTest().repo();
  await repo.git('switch', '--create', 'a');
  await repo.commit({ a: '1' });
  await repo.git('switch', '--create', 'b');
  await repo.commit({ b: '1' });
  await repo.git('switch', 'main');
  await repo.commit({ trunk: '1' });
  await repo.git('switch', 'a');
  await repo.git('merge', '--no-edit', 'main');
  await repo.commit({ a: '2' });
  await repo.commit({ a: '3' });
  await repo.git('branch', 'c', 'b');
  const phases = ['[x] P1 A | branch a', '[~] P2 B | branch b', '[ ] P3 C | branch c', '[ ] P4 D | branch d'];
  repo.write({ 'STATE.md': `## Plan: Shop\n${phases.map((phase) => `- ${phase}\n`).join('')}` });

  const { stack } = JSON.parse((await repo.yah(['where', '--json'])).stdout);
  expect(stack.map(({ ahead, behind }) => ({ ahead, behind }))).toEqual([
    { ahead: 3 },
    { ahead: 1, behind: 2 },
    { ahead: 0, behind: 0 },
    {},
  ]);
});
