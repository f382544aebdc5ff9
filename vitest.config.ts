import { defineConfig } from 'vitest/config';

const needsAnotherProgram = 'test/**/*.tools.test.ts';

export default defineConfig({
  test: {
    globalSetup: 'test/rig/bundle-first.ts',
    // Tests drive real programs, so the limits only catch a hang; speed is the benchmark's job.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: { name: 'core', include: ['test/**/*.test.ts'], exclude: [needsAnotherProgram, 'test/fixtures/**'] },
      },
      { extends: true, test: { name: 'tools', include: [needsAnotherProgram] } },
    ],
  },
});
