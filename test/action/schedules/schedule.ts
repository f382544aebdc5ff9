// A schedule is plain data, so that a failing one shrinks and prints as something a person can read.
import fc from 'fast-check';

const oneOf = fc.constantFrom;
const weighted = (...choices) => fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const record = (fields) => fc.record(fields, { noNullPrototype: true });

/** Counted round the pull requests that exist by then. */
const pull = fc.nat(5);
const move = (name: string, fields = {}) => record({ move: fc.constant(name), pull, ...fields });
const person = oneOf('owner', 'writer', 'stranger');

/** What people and their CI do. Each is a method in `team.ts`. */
const moves = weighted(
  [3, move('push')],
  [1, move('forcePush', { drops: fc.boolean() })],
  [1, move('revert')],
  [1, move('pointAtTrunk')],
  [1, move('pushToTrunk')],
  [4, move('finish')],
  [1, move('updateBranch')],
  [3, move('report', { job: oneOf('test', 'lint'), result: oneOf('success', 'failure', 'pending', 'cancelled') })],
  [1, move('closePhase', { by: oneOf('owner', 'dependabot') })],
  [
    3,
    move('judge', {
      state: oneOf('success', 'pending', 'failure', 'error'),
      by: oneOf('owner', 'owner', 'dependabot'),
    }),
  ],
  [3, move('review', { state: oneOf('CHANGES_REQUESTED', 'APPROVED', 'COMMENTED'), by: person })],
  [2, move('toggleLabel', { name: oneOf('yah:hold', 'yah:auto-merge'), by: oneOf('writer', 'triager') })],
  [1, move('toggleDraft')],
  [1, move('fixUnjudged', { how: oneOf('push', 'forcePush') })],
  [1, move('deleteStatusComment')],
  [2, move('editBody', { dropsMap: fc.boolean() })],
  [3, move('mergeByHand', { method: oneOf('merge', 'squash', 'rebase'), deletes: fc.boolean() })],
  [1, move('toggleClosed')],
  [2, move('stackOn', { kind: oneOf('phase', 'labelled', 'plain') })],
);

/** One thing wrong with a pull request that is otherwise green, so that each gate is often the only one that holds. */
const flaws = oneOf(
  { move: 'fixUnjudged', how: 'push' },
  { move: 'fixUnjudged', how: 'forcePush' },
  { move: 'withdrawConsent', forged: true },
  { move: 'withdrawConsent', forged: false },
  { move: 'judge', state: 'success', by: 'dependabot' },
  { move: 'judge', state: 'pending', by: 'owner' },
  { move: 'report', job: 'lint', result: 'pending' },
  { move: 'report', job: 'test', result: 'failure' },
  { move: 'review', state: 'CHANGES_REQUESTED', by: 'writer' },
  { move: 'toggleLabel', name: 'yah:hold', by: 'triager' },
);

const disturbance = weighted(
  [5, moves],
  [
    2,
    record({ fault: oneOf(500, 502, 'reset', 'rate-limit', 'secondary-limit', 'partial'), times: oneOf(1, 1, 2, 9) }),
  ],
  [2, record({ fault: fc.constant('lost-reply'), times: oneOf(1, 2) })],
  [2, record({ crash: fc.constant(true) })],
);

/** The request that a disturbance waits for: any, or one of the writes that a race can spoil. */
const moment = weighted(
  [4, record({ on: fc.constant(''), skip: oneOf(0, 1, 2, 2, 3, 3, 4, 5, 6, 7, 9, 12) })],
  [3, record({ on: oneOf('merge', 'merge', 'baseRefName', 'updateRefs', 'addComment'), skip: oneOf(0, 0, 1) })],
);

const run = record({
  before: fc.array(moves, { maxLength: 3 }),
  /** A move or a fault comes just before its request, and a crash just after. */
  during: fc.array(record({ at: moment, happens: disturbance }), { maxLength: 5 }),
  /** A second run at once. The two take turns by this pattern, one request at a time. */
  turns: weighted([2, fc.constant([])], [1, fc.array(oneOf(0, 1), { minLength: 1, maxLength: 7 })]),
});

export const schedules = record({
  repository: record({
    methods: oneOf(['merge', 'squash', 'rebase'], ['merge', 'squash', 'rebase'], ['squash'], ['squash'], ['rebase']),
    rules: oneOf(
      undefined,
      undefined,
      undefined,
      undefined,
      { checks: ['test'] },
      { checks: ['test'], strict: true },
      { approvals: 1 },
      { approvals: 1, dismissStale: true },
      { checks: ['test'], linear: true, signed: true },
    ),
    token: oneOf('actions', 'app'),
    /** CI runs only for pull requests into the trunk, as GitHub's starter workflow does. A bot ticks the others. */
    starter: oneOf(false, false, false, true),
    judge: oneOf('optional', 'required'),
    deleteBranchOnMerge: oneOf(false, false, true),
    enterprise: oneOf(false, false, true),
    /** The first chain is one of GitHub's own stacks, where GitHub has them. */
    native: oneOf(false, false, false, true),
    unknownReads: oneOf(0, 1, 2),
    /** GitHub's clock stops at the second, so with 0 everything seems to happen at once. */
    secondsPerStep: oneOf(1, 0),
  }),
  /** `below` counts back from the newest pull request to the one that it stacks on; past the oldest is the trunk. */
  pulls: fc.array(
    record({
      below: oneOf(0, 0, 0, 1, 2, 9),
      kind: oneOf('phase', 'phase', 'phase', 'labelled', 'plain'),
      /** Besides adding a file, it may rewrite the line that all share, or delete a file of its parent. */
      touches: oneOf(undefined, undefined, 'line', 'line', 'file'),
      finished: oneOf(true, true, true, true, true, false),
      flaw: weighted([2, fc.constant(undefined)], [1, flaws]),
    }),
    { minLength: 2, maxLength: 4, size: 'max' },
  ),
  runs: fc.array(run, { minLength: 1, maxLength: 3 }),
});
