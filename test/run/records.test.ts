import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pruneRuns } from '../../companion/src/run/records/log.ts';
import { readPlanEntries, readSpend, recordSpend, spendOf } from '../../companion/src/run/records/spend.ts';
import { appetiteHint, renderSpend, spendReport } from '../../companion/src/run/reports/spend.ts';
import { dataFolderForTest } from '../rig/for-test.ts';

const HOUR = 3_600_000;
const noon = (day: number) => new Date(2027, 2, day, 12).getTime();
let serial = 0;
const common = (day: number) => ({ id: String(serial++), at: noon(day), project: 'shop', plan: 'a' });
const session = (day: number, phase: string, usd: number, more = {}) => ({
  type: 'session',
  ...common(day),
  run: 'r',
  phase,
  kind: 'build',
  model: 'opus',
  usd,
  ms: HOUR / 2,
  ...more,
});
const run = (day: number, more = {}) => ({ type: 'run', ...common(day), ...more });

test('the twenty newest runs stay whole, and older ones keep their log for 31 days', () => {
  const data = dataFolderForTest();
  const stems = ['20270101', '20270220', ...Array.from({ length: 20 }, (_, day) => `202703${10 + day}`)].map(
    (date) => `my-shop-${date}-120000`,
  );
  const others = ['spend.jsonl', 'my-shop-0a1b2c3d.pid'];
  const names = [...stems.flatMap((stem) => [`${stem}.log`, `${stem}-1.jsonl`, `${stem}-P1-judge.md`]), ...others];
  data.write(Object.fromEntries(names.map((name) => [`runs/${name}`, ''])));
  pruneRuns(noon(20));
  const left = readdirSync(`${data.path}/runs`);
  expect(names.filter((name) => !left.includes(name))).toEqual([...names.slice(0, 3), ...names.slice(4, 6)]);
});

test('the books count each session once, for its own plan, past a torn line', () => {
  const data = dataFolderForTest();
  const first = session(1, 'P1', 2);
  recordSpend({ ...first, usd: undefined });
  recordSpend(first);
  data.write({ 'runs/spend.jsonl': `${data.read('runs/spend.jsonl')}{"type":"sess` });
  for (const entry of [session(1, 'P1', 3), session(1, 'P1', 50, { plan: 'ab' }), run(1, { ms: HOUR })])
    recordSpend(entry);
  expect(spendOf(readPlanEntries('a'))).toEqual({ usd: 5, hours: 1 });
  expect(readSpend()).toHaveLength(4);
});

test('--spend shows builds and reviews apart, by day and model', () => {
  const entries = [
    session(1, 'P0', 99),
    session(9, 'P1', 6),
    session(9, 'P1', 2, { kind: 'judge', model: 'fable', catchUp: true }),
    run(9, { exit: 0 }),
    session(10, 'P2', 4, { kind: 'fix-checks' }),
    run(10),
  ];
  const week = [{ date: '2027-03-01' }, { date: '2027-03-10', weekPct: 40, pacePct: 50 }];
  expect(renderSpend(spendReport(entries, week, 7, noon(10)))).toBe(
    `2027-03-09 ███████████████░░░░░    $8.00  builds $6.00 (opus ×1) | reviews $2.00 (fable ×1) | catch-up 1 | stops 0: 1
2027-03-10 ██████████              $4.00  builds $4.00 (opus ×1) | 1 with no stop
total      █ builds ░ reviews     $12.00  builds $10.00 (opus ×2) | reviews $2.00 (fable ×1) | catch-up 1 | stops 0: 1 | 1 with no stop

2027-03-10 wk 40% pace 50%`,
  );
});

test('the appetite hint is the median finished phase, or $7 and 0.6h with none', () => {
  expect(appetiteHint([], 3)).toMatchObject({ usd: 21, hours: 1.8 });
  const sessions = [
    session(1, 'P1', 1),
    session(1, 'P2', 2),
    session(1, 'P2', 2),
    session(1, 'P3', 30),
    session(1, 'P4', 90),
  ];
  expect(appetiteHint([...sessions, run(1, { ms: 5 * HOUR, closed: ['P1', 'P2', 'P3'] })], 2)).toMatchObject({
    usd: 8,
    hours: 2,
  });
});
