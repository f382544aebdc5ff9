import { expect, test } from 'vitest';
import { retroOf } from '../../../companion/src/run/reports/retro.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

const at = Date.now();
const setback = (branch: string, source: string, subject: string, detail = '') => ({
  at,
  branch,
  source,
  subject,
  detail,
});
const FINDINGS = [
  setback('a', 'judge', 'src/cart.js', 'Money is added as floats, so cents are lost'),
  setback('b', 'judge', 'src/tax.js', 'Cents are lost because money is added as floats'),
  setback('b', 'judge', 'src/tax.js', 'The retry never ends'),
  setback('c', 'judge', 'src/pay.js', 'Money added as floats: cents lost on refund'),
];

test.each([
  ['a finding in other words and files', FINDINGS, [3]],
  ['a check on two branches', ['a', 'a', 'b'].map((branch) => setback(branch, 'check', 'lint')), [3]],
  ['one stubborn branch', ['a', 'a', 'a', 'a'].map((branch) => setback(branch, 'check', 'lint')), []],
  ['different checks', ['a', 'b', 'c'].map((name) => setback(name, 'ci', name)), []],
])('what recurs: %s', (_, setbacks, times) => {
  expect(retroOf([], setbacks, 0).recurring.map((each) => each.times)).toEqual(times);
});

test("it shows where this repository's money went, and proposes a finding once", async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo();
  const retro = async (...args: string[]) => (await repo.yah(['retro', ...args])).stdout;
  expect(await retro()).toBe('No run in the last 30 days.');

  const common = { at, project: 'shop', plan: `${repo.path}: plan.md` };
  const session = (kind: string, usd: number, more = {}) => ({
    type: 'session',
    ...common,
    run: 'r',
    phase: 'P1',
    model: 'm',
    kind,
    usd,
    ...more,
  });
  const books = [
    { type: 'run', ...common, ms: 1_800_000, exit: 2 },
    session('build', 5),
    session('fix-findings', 2, { result: 'failed' }),
    session('judge', 1),
    session('build', 50, { at: 1 }),
    session('build', 50, { plan: '/elsewhere/shop: plan.md' }),
  ];
  const asLines = (entries) =>
    `${entries.map((entry, id) => JSON.stringify({ id: `${id}`, ...entry })).join('\n')}\n{"torn`;
  sandbox.data.write({ 'runs/spend.jsonl': asLines(books) });
  repo.write({ '.git/yah/setbacks.jsonl': asLines(FINDINGS) });
  const text = await retro();
  expect(text).toContain('1 run in the last 30 days: $8.00 and 0.5h. Retries took $2.00 (25%) in 1 session.');
  expect(text).toMatch(/P1 of plan.md, 3 sessions[\s\S]*needs you[\s\S]*yah brain init/);

  await repo.yah(['brain', 'init']);
  expect(JSON.parse(await retro('--json', '--dry-run')).proposed).toEqual([]);
  expect(JSON.parse(await retro('--json')).proposed).toHaveLength(1);
  expect(repo.read('docs/brain/_pending.md')).toContain('The judge found this 3 times on 3 branches');
  await repo.yah(['brain', 'pending', '--drop', '1']);
  repo.write({ '.git/yah/setbacks.jsonl': asLines([...FINDINGS, FINDINGS[0]]) });
  await retro();
  expect(repo.read('docs/brain/_pending.md')).not.toContain('floats');
});
