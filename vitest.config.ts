import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/rig/longest-first.ts';

const slow = 'test/**/*.slow.test.ts';
const needsAnotherProgram = 'test/**/*.tools.test.ts';

// Tests drive real programs, so the limits only catch a hang; speed is the benchmark's job.
const limits = { testTimeout: 300_000, hookTimeout: 300_000 };
// Loading the source and GitHub's schema afresh would take longer than most files do.
const sharedWorkers = { isolate: false, setupFiles: 'test/rig/around-file.ts', ...limits };

export default defineConfig({
  test: {
    globalSetup: 'test/rig/before-suite.ts',
    // More than there are cores, since a test that waits for a time limit or a poll leaves its core free.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          name: 'core',
          include: ['test/**/*.test.ts'],
          exclude: [slow, needsAnotherProgram, 'test/fixtures/**'],
          ...sharedWorkers,
        },
      },
      { test: { name: 'slow', include: [slow], ...sharedWorkers } },
      { test: { name: 'tools', include: [needsAnotherProgram], ...limits } },
    ],
  },
});
