// Settings and inputs for property tests. YAH_TEST_RUNS and YAH_TEST_SEED turn any of them into a fuzz run.
import fc from 'fast-check';

const { YAH_TEST_RUNS, YAH_TEST_SEED } = process.env;

export const seededRuns = (usual: number) => ({
  seed: Number(YAH_TEST_SEED ?? 1),
  numRuns: Number(YAH_TEST_RUNS ?? usual),
});

export const textOf = (pieces: string[], maxLength = 12) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((parts) => parts.join(''));

/** One of `texts`, with a few characters somewhere replaced by `typed`. */
export const damaged = (texts: string[], typed: fc.Arbitrary<string>) =>
  fc.tuple(fc.constantFrom(...texts), fc.noBias(fc.nat()), fc.nat(20), typed).map(([text, at, cut, added]) => {
    const start = at % text.length;
    return text.slice(0, start) + added + text.slice(start + cut);
  });
