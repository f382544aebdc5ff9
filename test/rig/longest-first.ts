import { BaseSequencer } from 'vitest/node';

const WHOLE_RUNS = /\/test\/(e2e|run|action\/schedules)\//;

/** A new checkout has no times on record, and a long file that starts last would run on alone. */
export class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({ moduleId }) => Number(WHOLE_RUNS.test(moduleId));
    return (await super.sort(files)).sort((one, other) => isLong(other) - isLong(one));
  }
}
