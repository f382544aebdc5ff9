import { BaseSequencer } from 'vitest/node';

const LONGEST = /\/test\/(e2e|run|demo|action\/schedules)\//;

/** A new checkout has no times on record, and a long file that starts last would run on alone. */
export class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({ moduleId }) => Number(LONGEST.test(moduleId));
    return (await super.sort(files)).sort((one, other) => isLong(other) - isLong(one));
  }
}
