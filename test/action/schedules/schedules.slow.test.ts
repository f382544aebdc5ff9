// YAH_TEST_RUNS and YAH_TEST_SEED choose the schedules. All are played, and each that fails is reported with the
// YAH_TEST_ONLY that plays it alone and shrinks it.
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sandboxForTest } from '../../rig/for-test.ts';
import { createBareRepository } from '../../rig/github/git/objects.ts';
import { seededRuns } from '../../rig/seeded.ts';
import { objectsIn, SCRATCH_ENV } from './git.ts';
import { play } from './play.ts';
import { schedules } from './schedule.ts';

const { numRuns, seed } = seededRuns(200);
const only = process.env.YAH_TEST_ONLY;
/** Octokit sleeps for a moment several times in each request, so schedules are played side by side. */
const LANES = 8;
/** So many share one repository and its answers. More would save little, and fill the memory. */
const IN_ONE_REPOSITORY = 1000;

const newTally = () => ({ schedules: 0, requests: 0, merges: 0, restacks: 0, holds: 0, faults: 0, crashes: 0 });

function newRepository(sandbox, name, checkEvery) {
  const git = createBareRepository(
    join(sandbox.root, name),
    'main',
    { ...sandbox.env, ...SCRATCH_ENV },
    { inMemory: true },
  );
  return { sandbox, git, objects: objectsIn(git, { checkEvery }) };
}

test.skipIf(only)(`no promise is broken in ${numRuns} random schedules`, { timeout: numRuns * 10_000 }, async () => {
  const [sandbox, tally, failures, usedBefore] = [sandboxForTest(), newTally(), [], process.cpuUsage()];
  const waiting = fc.sample(schedules, { seed, numRuns, unbiased: true }).entries();
  let repository;
  async function playInLane() {
    for (const [index, schedule] of waiting) {
      if (index % IN_ONE_REPOSITORY === 0) repository = newRepository(sandbox, `from-${index}`, 100);
      await play(schedule, { ...repository, tally }).catch(({ message }) => {
        failures.push(`YAH_TEST_SEED=${seed} YAH_TEST_ONLY=${index}: ${message.split('\n\nafter:')[0]}`);
        // At once, so that a run which is cut short still tells.
        process.stderr.write(`${failures.at(-1)}\n`);
      });
      if (++tally.schedules % 500 === 0) process.stderr.write(`${tally.schedules} schedules played\n`);
    }
  }
  await Promise.all(Array.from({ length: LANES }, playInLane));

  const { user, system } = process.cpuUsage(usedBefore);
  const totals = { ...tally, failed: failures.length, processorSeconds: Math.round((user + system) / 1e6) };
  process.stderr.write(`Seed ${seed}: ${JSON.stringify(totals)}\n`);
  expect(failures).toEqual([]);
  // Schedules in which nothing happens would keep every promise too.
  expect(tally.merges).toBeGreaterThan(numRuns);
  expect(Math.min(tally.faults, tally.crashes, tally.restacks, tally.holds)).toBeGreaterThan(numRuns / 10);
});

test.runIf(only)(`no promise is broken in schedule ${only}, with each of git's answers checked`, async () => {
  const repository = newRepository(sandboxForTest(), 'only', 1);
  const property = fc.asyncProperty(schedules, (schedule) => play(schedule, { ...repository, tally: newTally() }));
  await fc.assert(property, { seed, path: only, numRuns: 1, unbiased: true, includeErrorInReport: true });
});
