import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createSandbox } from '../../rig/sandbox.ts';
import { play } from './play.ts';
import { schedules } from './schedule.ts';

const numRuns = Number(process.env.YAH_TEST_SCHEDULES ?? 300);
const seed = Number(process.env.YAH_TEST_SEED ?? 1);

test(`no promise is broken in ${numRuns} random schedules`, { timeout: numRuns * 10_000 }, async () => {
  const tally = { requests: 0, merges: 0, faults: 0, crashes: 0 };
  const property = fc.asyncProperty(schedules, async (schedule) => {
    const sandbox = createSandbox();
    try {
      await play(sandbox, schedule, tally);
    } finally {
      sandbox.remove();
    }
  });
  await fc.assert(property, { numRuns, seed, includeErrorInReport: true });

  // Schedules in which nothing happens would keep every promise too.
  console.log(tally);
  expect(tally.merges).toBeGreaterThan(numRuns);
  expect(Math.min(tally.faults, tally.crashes)).toBeGreaterThan(numRuns / 10);
});
