import { describe, expect, test } from 'vitest';
import { withRecord } from '../../action/src/map/record.ts';
import { reconcile } from '../../action/src/reconcile.ts';
import { asks, numbersOf, RAILS_RUN, scene } from './scene.ts';

/** Each case starts from pull request 1, a finished phase on the branch `cart` that would merge. */
async function decide(arrange, options) {
  const given = await scene(options);
  given.github.commit('main', { 'shop.js': '' });
  given.phase('cart', options.phase);
  await arrange(given.github, given);
  return { ...given, report: await given.run() };
}

/** A case is `[name, arrange, 'gate kind', options]`. */
function holds(cases) {
  test.each(cases)('holds: %s', async (_, arrange, expected, options = {}) => {
    const { github, report } = await decide(arrange, options);
    expect(github.requests.filter(asks('mergePullRequest'))).toEqual([]);
    expect(report.held.map(({ gate, kind }) => `${gate} ${kind}`)).toEqual([expected]);
    expect(report.held[0].clears).not.toBe('');
  });
}

function merges(cases) {
  test.each(cases)('merges: %s', async (_, arrange, options = {}) => {
    const { report } = await decide(arrange, options);
    expect(report).toMatchObject({ held: [], merged: [{ number: 1 }] });
  });
}

const asItIs = () => {};
const unfinished = { phase: { finished: false } };
const push = (github, { finish }) => {
  github.commit('cart', { 'cart.js': 'fixed\n' });
  finish('cart');
};

describe('consent', () => {
  const triager = { collaborators: { helper: 'TRIAGE' } };
  const labelToMerge = (github) => github.as('writer').label(1, 'yah:auto-merge');
  holds([
    ['no policy file', asItIs, 'policy refuse', { policy: null }],
    ['a draft', (github) => github.draft(1), 'draft wait'],
    ['the hold label, in any case', (github) => github.label(1, 'YAH:Hold'), 'hold refuse'],
    ['an author who is not listed', asItIs, 'author refuse', { phase: { as: 'writer' } }],
    ['a phase that is not closed', (github) => github.check('cart', 'test'), 'phase wait', unfinished],
    ['a phase closed on an earlier commit', (github) => github.check(github.commit('cart'), 'test'), 'phase wait'],
    ['a phase whose closing was withdrawn', (github) => github.status('cart', 'yah/phase', 'failure'), 'phase refuse'],
    [
      'a phase closed by an app',
      (github) => github.as('deploy-app').status('cart', 'yah/phase', 'success'),
      'phase refuse',
    ],
    ['a damaged record', (github) => github.edit(1, { body: '<!-- yah:phase {"v": -->' }), 'phase refuse'],
    [
      'the record of another branch',
      (github) => {
        const phases = [{ label: 'P1', title: 'Pay', branch: 'pay', base: 'main' }];
        github.edit(1, { body: withRecord('', { v: 1, plan: 'Checkout', phase: 'P1', phases }) });
      },
      'phase refuse',
    ],
    [
      'the label from someone who may only triage',
      (github) => {
        github.edit(1, { body: '' });
        labelToMerge(github);
        github.unlabel(1, 'yah:auto-merge');
        github.as('helper').label(1, 'yah:auto-merge');
      },
      'phase refuse',
      triager,
    ],
    [
      'the label from a workflow',
      (github) => github.as('github-actions').label(1, 'yah:auto-merge'),
      'author refuse',
      { policy: { authors: [] } },
    ],
    ['the label with auto-merge off', labelToMerge, 'policy refuse', { policy: { auto_merge: false } }],
    ['the label beside a hold', (github) => [labelToMerge(github), github.label(1, 'yah:hold')], 'hold refuse'],
    [
      'the label on a phase that a revision holds',
      (github) => [github.status('cart', 'yah/phase', 'pending'), labelToMerge(github)],
      'phase wait',
    ],
    ['the label with no checks', labelToMerge, 'checks wait', unfinished],
    ['the label on a draft', (github) => [labelToMerge(github), github.draft(1)], 'draft wait'],
    ['the label without a required verdict', labelToMerge, 'judge wait', { policy: { judge: 'required' } }],
    [
      'the label on a workflow change',
      labelToMerge,
      'paths refuse',
      { phase: { change: { '.github/workflows/ci.yml': '' } } },
    ],
  ]);
  merges([
    ['an author in another case', asItIs, { policy: { authors: ['Owner'] } }],
    ['a bot as the author', asItIs, { policy: { authors: ['deploy-app[bot]'] }, phase: { as: 'deploy-app' } }],
    [
      'a phase closed by the Actions bot',
      (github) => [github.check('cart', 'test'), github.as('github-actions').status('cart', 'yah/phase', 'success')],
      unfinished,
    ],
    [
      "a writer's label in place of the record, the status and the author",
      (github) => [github.edit(1, { body: '' }), github.check('cart', 'test'), labelToMerge(github)],
      { ...unfinished, policy: { authors: [] } },
    ],
  ]);

  test("a fork's pull request never merges, and only a label makes yah say so", async () => {
    const { github, phase, run } = await scene();
    github.closePull(phase('cart'));
    const number = github.open({ head: 'cart', fork: true, body: github.pull(1).body });
    for (const context of ['ci', 'yah/phase']) github.status(github.pull(number).headOid, context, 'success');
    expect(await run()).toMatchObject({ merged: [], held: [], drawn: [] });
    github.label(number, 'yah:auto-merge');
    expect(await run()).toMatchObject({ merged: [], held: [{ number, gate: 'origin' }] });
  });

  test('the policy is the one on the default branch, whatever the stack below says', async () => {
    const { github, phase, run } = await scene({ policy: { authors: [] } });
    github.commit('loose', { '.github/yah.yml': 'auto_merge: true\nauthors: [owner]\ntrunks: [loose]\n' });
    phase('cart', { base: 'loose' });
    expect((await run()).merged).toEqual([]);
  });

  test.each([
    ['auto_merge: true\nauthors: [owner]\nautomerge: true\n', '.github/yah.yml:3: unknown key "automerge"'],
    ['authors: [owner]\nauto_merge: "true"\n', '.github/yah.yml:2:'],
    [Buffer.from('\ufeffauto_merge: true\nauthors: [owner]\n', 'utf16le'), '.github/yah.yml:1:'],
  ])('a policy that cannot be read merges nothing and names the line (%#)', async (text, problem) => {
    const { github, phase, run, statusComments } = await scene({ files: { '.github/yah.yml': text } });
    phase('cart');
    const { body } = github.pull(1);
    expect(await run()).toMatchObject({ merged: [], problems: [expect.stringContaining(problem)] });
    expect(statusComments(1)).toEqual([expect.stringContaining('Correct the policy')]);
    expect(github.pull(1).body).toBe(body);
  });

  test('a policy saved with a byte order mark and CRLF is read', async () => {
    const files = { '.github/yah.yml': '\ufeffauto_merge: true\r\nauthors: [owner]\r\n' };
    expect(numbersOf((await decide(asItIs, { files })).report.merged)).toEqual([1]);
  });
});

describe('reviews', () => {
  const review = (github, state) => github.as('writer').review(1, state, { body: 'See above.' });
  holds([
    ['a change request', (github) => review(github, 'CHANGES_REQUESTED'), 'reviews refuse'],
    [
      'a change request from before the last push',
      (...all) => [review(all[0], 'CHANGES_REQUESTED'), push(...all)],
      'reviews refuse',
    ],
    [
      'an approval that a change request replaced',
      (github) => [review(github, 'APPROVED'), review(github, 'CHANGES_REQUESTED')],
      'reviews refuse',
    ],
    [
      'a change request followed by a remark',
      (github) => [review(github, 'CHANGES_REQUESTED'), review(github, 'COMMENTED')],
      'reviews refuse',
    ],
    ['a required approval that is missing', (github) => github.protect('main', { approvals: 1 }), 'reviews wait'],
  ]);
  merges([
    [
      'a change request that became an approval',
      (github) => [review(github, 'CHANGES_REQUESTED'), review(github, 'APPROVED')],
    ],
    ['a dismissed change request', (github) => github.dismiss(review(github, 'CHANGES_REQUESTED'))],
    ["a stranger's change request", (github) => github.as('stranger').review(1, 'CHANGES_REQUESTED', { body: 'No.' })],
  ]);
});

describe('checks', () => {
  const closed = (github) => github.status('cart', 'yah/phase', 'success');
  holds([
    ['no check at all', closed, 'checks wait', unfinished],
    [
      'only the rails job has passed',
      (github) => [closed(github), github.check('cart', 'rails', 'success', RAILS_RUN)],
      'checks wait',
      unfinished,
    ],
    ['a status of yah that the policy names', asItIs, 'checks wait', { policy: { checks: ['yah/judge'] } }],
    ['a failing status', (github) => github.status('cart', 'ci/legacy', 'error'), 'checks refuse'],
    [
      'a workflow that failed to start',
      (github) => github.suite('cart', { workflow: 'Lint', conclusion: 'startup_failure' }),
      'checks refuse',
    ],
    ['a required check that has not reported', (github) => github.protect('main', { checks: ['lint'] }), 'checks wait'],
    [
      "a ruleset's check that has not reported",
      (github) => github.ruleset('main', { checks: ['lint'] }),
      'checks wait',
    ],
    [
      'a required check from the wrong app',
      (github) => github.ruleset('main', { checks: [{ name: 'test', app: 'circle' }] }),
      'checks wait',
    ],
    [
      "an app's suite that has runs and is unfinished",
      (github) => [
        github.check('cart', 'scan', 'success', { app: 'circle' }),
        github.suite('cart', { app: 'circle', status: 'in_progress' }),
      ],
      'checks wait',
    ],
    [
      'instability that the rails job is not the sole cause of',
      (github) => [
        github.label(1, 'yah:auto-merge'),
        github.check('cart', 'rails', 'pending', RAILS_RUN),
        github.status('cart', 'yah/other', 'pending'),
      ],
      'mergeable wait',
    ],
    ['a job named rails in another workflow', (github) => github.check('cart', 'rails', 'failure'), 'checks refuse'],
    ["another job in yah's workflow", (github) => github.check('cart', 'lint', 'pending', RAILS_RUN), 'checks wait'],
    [
      'a failure on the second page',
      (github) => {
        for (let index = 0; index < 101; index++) github.check('cart', `shard ${index}`);
        github.check('cart', 'last', 'failure', { app: 'circle' });
      },
      'checks refuse',
    ],
    [
      'strict checks on a branch that is behind',
      (github) => [github.protect('main', { checks: ['test'], strict: true }), github.commit('main', { 'a.js': '' })],
      'checks wait',
    ],
    ['a conflict', (github) => github.commit('main', { 'cart.js': 'other\n' }), 'stack refuse'],
    [
      'an unresolved thread where the rules want none',
      (github) => {
        github.ruleset('main', { resolvedThreads: true });
        github.as('stranger').review(1, 'COMMENTED', { comments: [{ path: 'cart.js', line: 1, body: 'Why?' }] });
      },
      'mergeable wait',
    ],
    [
      'the rails job as a required check',
      (github) => [github.protect('main', { checks: ['rails'] }), github.check('cart', 'rails', 'pending', RAILS_RUN)],
      'mergeable refuse',
    ],
    [
      'a method that the repository forbids',
      asItIs,
      'method refuse',
      { policy: { merge_method: 'merge' }, mergeMethods: ['squash'] },
    ],
  ]);
  merges([
    ['the rails job running', (github) => github.check('cart', 'rails', 'pending', RAILS_RUN)],
    [
      'a cancelled run that another replaced',
      (github) => [
        github.check('cart', 'test', 'cancelled'),
        github.check('cart', 'test', 'success', { newRun: true }),
      ],
    ],
    ['a run of the rails job that is only queued', (github) => github.suite('cart', RAILS_RUN)],
    ['a suite that an installed app left queued', (github) => github.suite('cart', { app: 'idle-app' })],
    [
      'required and named checks that passed',
      (github) => github.protect('main', { checks: ['test', 'yah/phase'] }),
      { policy: { checks: ['test'] } },
    ],
  ]);
});

describe('paths', () => {
  const moved = 'A file that is long enough to be known again after a move.\n';
  const rename = (from, to, options = {}) => ({
    ...options,
    files: { [from]: moved },
    phase: { change: { [from]: null, [to]: moved } },
  });
  const many = (count, last) => ({
    phase: {
      change: { ...Object.fromEntries(Array.from({ length: count }, (_, index) => [`a/${index}`, ''])), ...last },
    },
  });
  holds([
    ['the policy', asItIs, 'paths refuse', { phase: { change: { '.github/yah.yml': 'auto_merge: true\n' } } }],
    ['a workflow renamed away', asItIs, 'paths refuse', rename('.github/workflows/ci.yml', 'docs/ci.txt')],
    [
      'a sensitive file renamed away',
      asItIs,
      'paths refuse',
      rename('billing/tax.js', 'tax.js', { policy: { sensitive: ['billing/**'] } }),
    ],
    [
      'a sensitive file on the second page',
      asItIs,
      'paths refuse',
      { ...many(120, { 'z/key': '' }), policy: { sensitive: ['z'] } },
    ],
    ['more files than GitHub lists', asItIs, 'paths unknown', many(3001)],
  ]);
  merges([['a harmless rename', asItIs, rename('old.js', 'new.js')]]);
});

describe('the judge', () => {
  const verdict =
    (state) =>
    (_, { judge }) =>
      judge('cart', state);
  const required = { policy: { judge: 'required' } };
  const thenPush = (state) => (github, given) => [given.judge('cart', state), push(github, given)];
  const forcePush = (github, { finish }) => [
    github.commit('cart', { 'cart.js': 'anew\n' }, { from: 'main' }),
    finish('cart'),
  ];
  const passAgainst = (github, base) => github.status('cart', 'yah/judge', 'success', `base:${base}`);
  holds([
    ['no verdict where one is required', asItIs, 'judge wait', required],
    ['a judge on its way', verdict('pending'), 'judge wait'],
    ['a block', verdict('failure'), 'judge refuse'],
    ['a block in capitals', (github) => github.status('cart', 'YAH/Judge', 'failure'), 'judge refuse'],
    ['an unjudged fix after a block', thenPush('failure'), 'judge wait'],
    ['a push while the judge was on its way', thenPush('pending'), 'judge wait'],
    ['a block that a force push removed', (...all) => [thenPush('failure')(...all), forcePush(...all)], 'judge wait'],
    [
      'a block more than a page of commits ago',
      (github, given) => {
        for (let index = 0; index < 101; index++) github.commit('cart', { count: `${index}` });
        thenPush('failure')(github, given);
      },
      'judge wait',
    ],
    [
      'a block on a commit that is past the 250 that GitHub lists',
      (github, given) => {
        given.judge('cart', 'failure');
        for (let index = 0; index < 250; index++) github.commit('cart', { count: `${index}` });
        given.finish('cart');
      },
      'reading unknown',
    ],
    ['a pass that names no merge base', (github) => passAgainst(github, 'main'), 'judge refuse'],
    ['a pass against a commit that does not exist', (github) => passAgainst(github, 'a'.repeat(40)), 'judge refuse'],
    [
      'a pass against an older ancestor',
      (github) => passAgainst(github, github.history('main')[1].oid),
      'judge refuse',
    ],
    [
      "a pass of only the branch's last commit",
      (github, given) => [push(github, given), passAgainst(github, github.history('cart')[1].oid)],
      'judge refuse',
    ],
    [
      'a pass from an app, which hides a block',
      (github, { judge }) => {
        judge('cart', 'failure');
        github.as('deploy-app').status('cart', 'yah/judge', 'success', `base:${github.tip('main')}`);
      },
      'judge refuse',
    ],
    [
      'a pass from someone who has lost write access',
      (github) => {
        github.as('helper').status('cart', 'yah/judge', 'success', `base:${github.tip('main')}`);
        github.collaborators.helper = 'READ';
      },
      'judge refuse',
      { collaborators: { helper: 'WRITE' } },
    ],
  ]);
  merges([
    ['a pass', verdict('success'), required],
    [
      'a pass after the trunk moved on',
      (github, { judge }) => [judge('cart'), github.commit('main', { 'a.js': '' })],
      required,
    ],
    ['a pass of the fix after a block', (github, given) => [thenPush('failure')(github, given), given.judge('cart')]],
    ['a force push of what was never judged', forcePush],
  ]);
});

describe('the last read', () => {
  test.each([
    ['a change request', (github) => github.as('writer').review(2, 'CHANGES_REQUESTED', { body: 'No.' })],
    ['a hold', (github) => github.label(2, 'yah:hold')],
    ['a judge setting out', (github) => github.status('pay', 'yah/judge', 'pending')],
    ['a re-run', (github) => github.check('pay', 'test', 'pending')],
    ['a stricter policy', (github) => github.commit('main', { '.github/yah.yml': 'auto_merge: false\n' })],
  ])('%s that arrives during one merge stops the next', async (_, arrive) => {
    const { github, phase, run, justBefore } = await scene({ unknownReads: 0 });
    phase('cart');
    phase('pay');
    justBefore('mergePullRequest', () => arrive(github));
    expect(numbersOf((await run()).merged)).toEqual([1]);
  });

  test('a base changed in the instant before the merge is reported, and no child is moved to the trunk', async () => {
    const { github, stack, run, justBefore } = await scene();
    stack(['cart', 'pay']);
    github.setBranch('side', 'main');
    justBefore('mergePullRequest', () => github.edit(1, { base: 'side' }));
    const problems = [expect.stringContaining('#1 merged into `side`')];
    expect(await run()).toMatchObject({
      merged: [{ into: 'side' }],
      retargeted: [{ to: 'side' }],
      deleted: [],
      problems,
    });
  });

  test('a check that starts in the seconds after a push is waited for', async () => {
    const { github, phase, client } = await scene();
    phase('cart');
    const plain = client();
    const slow = {
      ...plain,
      pause: (seconds) => plain.pause(seconds).then(() => github.check('cart', 'lint', 'pending')),
    };
    const clock = () => Date.parse(github.statuses('cart')[0].createdAt) + 1000;
    expect(await reconcile(slow, { clock })).toMatchObject({ merged: [], held: [{ gate: 'checks' }] });
  });
});
