// Random revisions of a stack with open pull requests. YAH_TEST_RUNS and YAH_TEST_SEED make it a fuzz run.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededRuns } from '../rig/seeded.ts';
import { builtStack } from './revised-stack.ts';

const EDITS = {
  drop: (phases, at) => (phases.length > 1 ? phases.toSpliced(at, 1) : phases),
  insert: (phases, at, name) => phases.toSpliced(at, 0, name),
  move: (phases, at, _name, to) => phases.toSpliced(at, 1).toSpliced(to, 0, phases[at]),
  reword: (phases, at) =>
    phases.with(
      at,
      phases[at].replace(/(?::(\d+))?$/, (_, version = 1) => `:${Number(version) + 1}`),
    ),
  split: (phases, at, name) => EDITS.reword(phases, at).toSpliced(at + 1, 0, name),
};

const revision = fc.record({
  edit: fc.constantFrom('drop', 'move', 'drop', 'move', 'insert', 'reword', 'split'),
  at: fc.nat(11),
  to: fc.nat(11),
  before: fc.constantFrom('nothing', 'run', 'merge'),
});
const story = fc.record({
  method: fc.constantFrom('merge', 'squash'),
  revisions: fc.array(revision, { minLength: 2, maxLength: 3 }),
});

test.each(fc.sample(fc.noBias(story), seededRuns(6)))(
  'the trunk ends with the final plan, and no commit is lost: %j',
  async ({ method, revisions }) => {
    let phases = ['a', 'b', 'c'];
    const stack = await builtStack(phases, { github: { mergeMethods: [method] } });
    const { github, repo } = stack;
    const tips = new Set<string>();
    /** What had merged before it was dropped. */
    const landed = new Map<string, string>();
    const nameOf = (phase: string) => phase.split(':')[0];
    for (const [index, { edit, at, to, before }] of revisions.entries()) {
      if (before === 'run') await stack.succeed('run', '--plan');
      if (before === 'merge' && index === 0) {
        github.merge(1, method);
        landed.set('a', 'a');
      }
      for (const branch of github.branches()) tips.add(github.tip(branch));
      phases = EDITS[edit](phases, at % phases.length, `new${index}`, to % phases.length);
      await stack.revise(phases);
    }
    const log = await stack.land();

    const wanted = new Map([...landed, ...phases.map((phase) => [nameOf(phase), phase])]);
    expect(await stack.contentOf('main'), log).toEqual([...wanted.values()].sort());
    expect(
      stack.pulls().filter((pull) => pull.includes('OPEN')),
      log,
    ).toEqual([]);
    // No push was forced, so each tip is still in a branch, or in a pull request that has merged.
    const kept = [
      ...github.branches(),
      ...github.pulls.flatMap(({ state, headOid }) => (state === 'MERGED' ? headOid : [])),
    ];
    expect([...tips].filter((tip) => !kept.some((ref) => github.contains(ref, tip)))).toEqual([]);
    for (const name of ['a', 'b', 'c'].filter((each) => !wanted.has(each)))
      expect(await repo.git('--git-dir', github.gitDir, 'log', '--format=%s', 'main')).not.toContain(`Begin ${name}`);
  },
);
