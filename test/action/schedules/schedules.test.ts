import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createSandbox } from '../../rig/sandbox.ts';
import { seededRuns } from '../../rig/seeded.ts';
import { play } from './play.ts';
import { schedules } from './schedule.ts';

const { numRuns, seed } = seededRuns(200);
/** Octokit sleeps for a moment several times in each request, so schedules are played side by side. */
const lanes = 4;

test(`no promise is broken in ${numRuns} random schedules`, { timeout: numRuns * 10_000 }, async () => {
  const tally = { requests: 0, merges: 0, restacks: 0, faults: 0, crashes: 0 };
  const property = fc.asyncProperty(schedules, async (schedule) => {
    const sandbox = createSandbox();
    try {
      await play(sandbox, schedule, tally);
    } finally {
      sandbox.remove();
    }
  });
  const inLane = (_, lane) =>
    fc.assert(property, {
      numRuns: Math.ceil(numRuns / lanes),
      seed: seed * lanes + lane,
      unbiased: true,
      includeErrorInReport: true,
    });
  await Promise.all(Array.from({ length: lanes }, inLane));

  // Schedules in which nothing happens would keep every promise too.
  console.log(tally);
  expect(tally.merges).toBeGreaterThan(numRuns);
  expect(Math.min(tally.faults, tally.crashes, tally.restacks)).toBeGreaterThan(numRuns / 10);
});
