import { statSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  limitsFromEvent,
  readLimits,
  saveLimits,
  weeklyBarOf,
  weekPace,
} from '../../../companion/src/agents/usage/limits.ts';
import { readUsageLog, withUsageRow } from '../../../companion/src/agents/usage/log.ts';
import { localTime } from '../../../companion/src/base/text/time.ts';
import { dataFolderForTest } from '../../rig/for-test.ts';

const HOUR = 3_600_000;
const now = Date.UTC(2027, 0, 1, 12);
const week = (usedPct, { resetsIn = 84, seenAgo = undefined } = {}) => ({
  seven_day: {
    usedPct,
    resetsAt: now + resetsIn * HOUR,
    seenAt: seenAgo === undefined ? undefined : now - seenAgo * HOUR,
  },
});

describe('an idle session does not pass off old limits as new (claude-caliper#265)', () => {
  test.each([
    ['a reading past its reset', week(10), week(90, { resetsIn: -1 }), 10],
    ['an older window', week(10), week(90, { resetsIn: 1 }), 10],
    ['less use in the same window', week(48), week(30), 48],
    ['less use, seen earlier', week(48, { seenAgo: 0 }), week(30, { seenAgo: 1 }), 48],
    ['more use, seen before a larger plan began', week(12, { seenAgo: 0 }), week(48, { seenAgo: 1 }), 12],
    ['more use', week(48), week(49), 49],
    ['a newer window', week(90, { resetsIn: 1 }), week(2, { resetsIn: 168 }), 2],
    ['less use, seen after a larger plan began', week(48, { seenAgo: 1 }), week(12, { seenAgo: 0 }), 12],
  ])('then comes %s', (_, first, second, expected) => {
    dataFolderForTest();
    saveLimits(first, now);
    expect(saveLimits(second, now).limits.seven_day.usedPct).toBe(expected);
    expect(readLimits(now).seven_day.usedPct).toBe(expected);
  });

  test('repeating a reading does not make it younger', () => {
    dataFolderForTest();
    for (const hours of [0, 5, 7]) saveLimits(week(48), now + hours * HOUR);
    expect(readLimits(now + 5 * HOUR).seven_day.usedPct).toBe(48);
    expect(readLimits(now + 7 * HOUR)).toEqual({});
  });

  test('in whatever order sessions report, the latest reading stands', () => {
    const data = dataFolderForTest();
    const history = [week(80, { resetsIn: 1, seenAgo: 4 }), week(3, { seenAgo: 3 }), week(5), week(9, { seenAgo: 1 })];
    const property = fc.property(fc.shuffledSubarray(history, { minLength: 4 }), (order) => {
      data.write({ 'limits.json': '' });
      for (const reading of order) saveLimits(reading, now);
      expect(readLimits(now).seven_day.usedPct).toBe(9);
    });
    fc.assert(property, { seed: 4, numRuns: 30 });
  });
});

test("a stream's event is saved privately, with the pools that yah does not know", () => {
  const data = dataFolderForTest();
  const resetsAt = now / 1000 + 3_600;
  const unifiedWindows = {
    five_hour: { utilization: 0, resetsAt },
    seven_day: { utilization: 0.29, resetsAt },
    seven_day_fable: { utilization: 0.57, resetsAt },
  };
  saveLimits(limitsFromEvent({ unifiedWindows }, now), now);
  const limits = readLimits(now);
  expect(
    [limits.five_hour, weeklyBarOf('opus', limits), weeklyBarOf('fable', limits)].map((each) => each.usedPct),
  ).toEqual([0, 29, 57]);
  expect(Object.keys(JSON.parse(data.read('limits.json')).pools)).toEqual(['seven_day_fable']);
  expect(statSync(`${data.path}/limits.json`).mode & 0o077).toBe(0);
});

test('an event of any other shape is no reading', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (junk) => void expect(limitsFromEvent({ unifiedWindows: junk }, now)).toEqual({})),
    { seed: 4 },
  );
});

test('pace is the share of the week that has gone', () => {
  expect(weekPace(week(52, { resetsIn: 7 }), now)).toMatchObject({ usedPct: 52, pacePct: 96, ahead: -44 });
  expect(weekPace(week(52, { resetsIn: 0 }), now)).toBeUndefined();
});

test("the log keeps each day's last reading", () => {
  let log = withUsageRow(undefined, week(40), 'opus', now);
  log = withUsageRow(log, week(41), 'opus', now + 1);
  log = withUsageRow(log, week(55), 'a,b', now + 24 * HOUR);
  dataFolderForTest().write({ 'usage-log.csv': log });
  expect(readUsageLog()).toMatchObject([
    { date: localTime(now).slice(0, 10), weekPct: 41, pacePct: 50, model: 'opus' },
    { weekPct: 55, pacePct: 64, model: 'ab' },
  ]);
});

test('a reset years away does not shut out the true readings after it', () => {
  dataFolderForTest();
  saveLimits({ five_hour: { usedPct: 90, resetsAt: now * 1000 } }, now);
  expect(saveLimits({ five_hour: { usedPct: 5, resetsAt: now + 1000 } }, now).limits.five_hour.usedPct).toBe(5);
});
