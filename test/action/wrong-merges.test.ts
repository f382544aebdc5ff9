// Merges that are green and clean, and would put the wrong thing on the trunk.
import { describe, expect, test } from 'vitest';
import { lines, numbersOf, scene, workflow } from './scene.ts';

const held = (number, gate, words) => ({ number, gate, reason: expect.stringContaining(words) });
const EITHER_METHOD = ['merge', 'squash'];

describe("CI that did not run, beside a bot's tick", () => {
  const tick = (github, branch) => [
    github.check(branch, 'label', 'success', { workflow: 'Labeler', event: 'pull_request' }),
    github.status(branch, 'CodeRabbit', 'success'),
    github.status(branch, 'yah/phase', 'success'),
  ];
  const asCi = { event: 'pull_request' };

  test.each([
    ['`branches`', { branches: ['main'] }],
    ['`branches-ignore`', { 'branches-ignore': ['cart'] }],
    ['`branches` and paths that it touches', { branches: ['ma*'], paths: ['**/*.js'] }],
  ])('a child that %s kept from CI waits until CI has run for the trunk', async (_, filter) => {
    const { github, stack, run } = await scene({ files: workflow('CI', { pull_request: filter }) });
    stack(['cart', 'pay'], { pay: { finished: false } });
    tick(github, 'pay');
    expect(await run({ token: 'app' })).toMatchObject({
      merged: [{ number: 1 }],
      restacked: [2],
      held: [held(2, 'checks', '`CI` tests what goes into `main`')],
    });
    tick(github, 'pay');
    expect(await run({ token: 'app' })).toMatchObject({ merged: [], restacked: [] });
    github.check('pay', 'test', 'success', asCi);
    expect(numbersOf((await run({ token: 'app' })).merged)).toEqual([2]);
  });

  test.each([
    ['a simple condition', { if: 'github.event.pull_request.draft == false' }, 'test'],
    [
      'one among others',
      { if: "!github.event.pull_request.draft && vars.CI != 'off'", name: 'Test ${{ matrix.os }}' },
      'Test ${{ matrix.os }}',
    ],
    ['a called workflow', { uses: 'acme/ci/.github/workflows/test.yml@main' }, 'test / unit'],
  ])('a job that %s skipped on a draft has not passed', async (_, job, name) => {
    const { github, phase, run } = await scene({ files: workflow('CI', 'pull_request', { lint: {}, test: job }) });
    phase('cart', { draft: true, finished: false });
    github.check('cart', 'lint', 'success', asCi);
    github.check('cart', name, 'skipped', asCi);
    tick(github, 'cart');
    github.ready(1);
    expect(await run({ token: 'owner', user: { autoMerge: true } })).toMatchObject({
      held: [held(1, 'checks', 'has not run')],
    });
    github.check('cart', name.replace('${{ matrix.os }}', 'linux'), 'success', { ...asCi, newRun: true });
    expect(numbersOf((await run()).merged)).toEqual([1]);
  });

  const many = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`docs/${at}.md`, '']));
  test.each([
    [
      'has a line that only GitHub takes for YAML',
      { '.github/workflows/ci.yml': 'name: CI\non: pull_request\njobs:\n  test:\n    if: "true &&\n    true"\n' },
      { 'cart.js': '' },
    ],
    [
      'wants a file that comes after 300 others',
      workflow('CI', { pull_request: { paths: ['src/**'] } }),
      { ...many, 'src/cart.js': '' },
    ],
  ])('a workflow that %s has to have run too', async (_, files, change) => {
    const { github, phase, run } = await scene({ files });
    phase('cart', { change, finished: false });
    tick(github, 'cart');
    expect(await run()).toMatchObject({ merged: [], held: [held(1, 'checks', '`CI` tests what goes into')] });
  });

  test('nor has one that was skipped for its base branch', async () => {
    const jobs = { lint: {}, test: { if: "github.base_ref == 'main'" } };
    const { github, stack, run } = await scene({ files: workflow('CI', 'pull_request', jobs) });
    stack(['cart', 'pay'], { pay: { finished: false } });
    github.check('pay', 'lint', 'success', asCi);
    github.check('pay', 'test', 'skipped', asCi);
    tick(github, 'pay');
    expect(await run()).toMatchObject({ merged: [{ number: 1 }], held: [held(2, 'checks', 'has not run')] });
  });

  test('a labeler or a review is not the one pass that is needed', async () => {
    const { github, phase, run } = await scene();
    phase('cart', { finished: false });
    github.status('cart', 'yah/phase', 'success');
    github.check('cart', 'label', 'success', { workflow: 'Labeler', event: 'pull_request_target' });
    github.check('cart', 'review', 'success', { workflow: 'Copilot', event: 'dynamic' });
    expect(await run()).toMatchObject({ held: [held(1, 'checks', 'No check has passed')] });
  });

  test('a workflow that would not run for it on the trunk either is not waited for', async () => {
    const files = {
      ...workflow('Docs', { pull_request: { paths: ['docs/**'] } }),
      ...workflow('Release', { push: { branches: ['main'] } }),
      ...workflow('Backport', { pull_request: { types: ['closed'] } }),
      ...workflow('Relabel', { pull_request: { types: ['synchronize'] } }),
      ...workflow('Style', { pull_request: { 'paths-ignore': ['**/*.js'] } }),
      ...workflow('Old', 'pull_request'),
      ...workflow('Bots', 'pull_request', { approve: { if: "github.actor == 'dependabot[bot]'" } }),
    };
    const { github, phase, run } = await scene({ files });
    github.disableWorkflow('old.yml');
    phase('cart');
    github.check('cart', 'approve', 'skipped', { workflow: 'Bots', ...asCi });
    expect(numbersOf((await run()).merged)).toEqual([1]);
  });
});

describe('a branch that was cut from another', () => {
  test.each([
    ['first', [1, 2]],
    ['second', [2, 1]],
  ])('waits while that one, opened %s, is on hold and has moved on', async (_, [parent, child]) => {
    const { github, finish, run } = await scene();
    github.commit('cart', { 'cart.js': '' });
    github.commit('pay', { 'pay.js': '' }, { from: 'cart' });
    github.commit('cart', { 'more.js': '' });
    for (const head of parent === 1 ? ['cart', 'pay'] : ['pay', 'cart']) github.open({ head });
    github.label(parent, 'yah:hold');
    github.label(child, 'yah:auto-merge');
    finish('pay');
    expect(await run()).toMatchObject({ merged: [], held: [held(child, 'stack', `#${parent}`)] });
  });

  test.each([
    ['a later commit', { 'more.js': '' }, {}, { restacked: [2], held: [{ gate: 'checks' }] }],
    ['a revert', {}, { 'cart.js': null }, { held: [held(2, 'stack', 'taken back')] }],
  ])(
    'is not merged on old checks after that one landed with %s, though it never targeted it',
    async (_, late, after, outcome) => {
      const { github, plain, run } = await scene();
      plain('cart');
      github.check(github.commit('pay', { 'pay.js': '' }, { from: 'cart' }), 'test');
      github.label(github.open({ head: 'pay' }), 'yah:auto-merge');
      github.commit('cart', late);
      github.merge(1);
      github.commit('main', after);
      expect(await run()).toMatchObject({ merged: [], ...outcome });
    },
  );

  test('waits for a held one whose branch has the name of a long-lived one', async () => {
    const { github, plain, run } = await scene();
    github.label(plain('next'), 'yah:hold');
    github.check(github.commit('staging', { 'pay.js': '' }, { from: 'next' }), 'test');
    github.label(github.open({ head: 'staging' }), 'yah:auto-merge');
    expect(await run()).toMatchObject({ merged: [], held: [held(2, 'stack', '#1')] });
  });

  test('waits for an open parent that dropped the commit it was cut from', async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay'], { cart: { draft: true } });
    github.commit('cart', { 'more.js': '' });
    github.commit('cart', { 'other.js': '' }, { from: 'main' });
    github.edit(2, { base: 'main' });
    expect(await run()).toMatchObject({ merged: [], held: [{ number: 1 }, held(2, 'stack', '#1')] });
  });

  test.each([
    ['on hold', (github) => github.label(1, 'yah:hold'), 'stacked on #1'],
    ['closed', (github) => github.closePull(1), '#1, which was closed'],
  ])('is held when a rebase onto the trunk copied the commits of a parent that is %s', async (_, stop, reason) => {
    const { github, stack, finish, run } = await scene({ now: () => Date.UTC(2026, 0, 1) });
    stack(['cart', 'pay']);
    stop(github);
    github.commit('main', { 'news.js': '' });
    github.edit(2, { base: 'main' });
    github.commit('pay', { 'cart.js': 'cart\n' }, { from: 'main' });
    github.commit('pay', { 'pay.js': 'pay\n' });
    finish('pay');
    const { merged, held: holds } = await run();
    expect([merged, holds.at(-1)]).toMatchObject([[], held(2, 'stack', reason)]);

    // Its own commit may well have the time and the subject of the parent's.
    github.commit('pay', { 'pay.js': 'pay\n' }, { from: 'main', message: 'Change cart.js' });
    finish('pay');
    expect(numbersOf((await run()).merged)).toEqual([2]);
    expect(github.file('main', 'cart.js')).toBeUndefined();
  });

  test('lands, and then its parent does, when a person has swapped the two', async () => {
    const { github, stack, finish, run } = await scene();
    stack(['cart', 'pay']);
    github.edit(2, { base: 'main' });
    github.commit('pay', { 'pay.js': 'pay\n' }, { from: 'main' });
    github.commit('cart', { 'cart.js': 'cart\n' }, { from: 'pay' });
    github.edit(1, { base: 'pay' });
    for (const branch of ['cart', 'pay']) finish(branch);
    expect(numbersOf((await run()).merged)).toEqual([2, 1]);
  });

  test.each([
    ['does not wait for a sibling that has an early commit of their amended parent', 'cart', [1, 3]],
    ['still waits for one that it was cut from, beside such a commit', 'pay', [1]],
  ])('%s', async (_, cutFrom, landed) => {
    const { github, phase, finish, run } = await scene();
    phase('cart');
    phase('pay', { base: 'cart', draft: true });
    github.commit('cart', { 'more.js': '' });
    phase('mail', { base: cutFrom });
    github.edit(3, { base: 'cart' });
    github.commit('cart', { 'cart.js': 'cart\n', 'more.js': '' }, { from: 'main' });
    finish('cart');
    expect(numbersOf((await run()).merged)).toEqual(landed);
    expect(github.file('main', 'pay.js')).toBeUndefined();
  });

  test('does not wait for its sibling, which has the same squashed parent', async () => {
    const { phase, run } = await scene({ mergeMethods: ['squash'] });
    phase('cart');
    phase('pay', { base: 'cart', draft: true });
    phase('mail', { base: 'cart' });
    phase('tax', { base: 'cart' });
    expect(numbersOf((await run()).merged)).toEqual([1, 3, 4]);
  });
});

describe('a long-lived branch', () => {
  test.each([
    ['a usual name', 'staging', ({ plain }) => [plain('staging'), plain('cart', { base: 'staging' })]],
    [
      'protection',
      'live',
      ({ plain, github }) => [plain('live'), plain('cart', { base: 'live' }), github.protect('live')],
    ],
    [
      'a workflow that names it',
      'live',
      ({ plain, github }) => {
        github.commit('main', workflow('Deploy', { push: { branches: ['live'] } }));
        const release = plain('live');
        github.check('live', 'test', 'success', { workflow: 'Deploy' });
        return [release, plain('cart', { base: 'live' })];
      },
    ],
    [
      'work that came before the release',
      'live',
      ({ plain, github }) => {
        github.commit('live', { 'old.js': '' });
        const work = plain('cart', { base: 'live' });
        return [github.open({ head: 'live' }), work, github.check('live', 'test')];
      },
    ],
    [
      'an earlier release',
      'live',
      ({ plain, github }) => {
        github.merge(plain('live'));
        github.check(github.commit('live', { 'new.js': '' }), 'test');
        return [github.open({ head: 'live' }), plain('cart', { base: 'live' })];
      },
    ],
  ])('known by %s is released, and it and its pull requests stay', async (_, branch, arrange) => {
    const given = await scene();
    const [release, work] = arrange(given);
    for (const number of [release, work]) given.github.label(number, 'yah:auto-merge');
    expect(await given.run()).toMatchObject({ merged: [{ number: release }], retargeted: [], deleted: [] });
    given.github.closePull(work);
    expect((await given.run()).deleted).toEqual([]);
    expect(given.github.branches()).toContain(branch);
  });

  test.each([
    ['merged into it', (github) => github.merge(github.open({ head: 'cart', base: 'live' }))],
    [
      'released from it',
      (github) => [github.merge(github.open({ head: 'live' })), github.commit('live', { 'new.js': '' })],
    ],
  ])('stays although what was %s is long past', async (_, arrange) => {
    const { github, plain, run } = await scene();
    github.commit('live', { 'old.js': '' });
    github.commit('cart', { 'cart.js': '' }, { from: 'live' });
    arrange(github);
    github.advance(60_000);
    for (let index = 0; index < 31; index++) github.closePull(plain(`other-${index}`));
    github.check('live', 'test');
    github.label(github.open({ head: 'live' }), 'yah:auto-merge');
    expect(await run()).toMatchObject({ merged: [{ head: 'live' }], deleted: [] });
  });

  test('a base that a person set back stays', async () => {
    const { github, plain, run } = await scene();
    plain('cart');
    plain('pay', { base: 'cart' });
    github.merge(1);
    expect((await run()).retargeted).toHaveLength(1);
    github.edit(2, { base: 'cart' });
    github.label(2, 'yah:auto-merge');
    expect(await run()).toMatchObject({ merged: [], retargeted: [], held: [held(2, 'stack', 'merges only into')] });
  });
});

describe.each(EITHER_METHOD)('with the method %s', (method) => {
  const start = () => scene({ mergeMethods: [method], files: { 'shop.js': lines() } });

  async function amended(change, kept) {
    const given = await start();
    given.stack(['cart', 'pay'], { cart: { change } });
    given.github.commit('cart', kept, { from: 'main' });
    given.github.merge(1, method);
    return given;
  }
  const DROPPED = [
    ['a file', 'secret.js', { 'cart.js': '', 'secret.js': 'key\n' }, { 'cart.js': '' }],
    ['a line', 'shop.js', { 'shop.js': lines({ 2: 'cart', 15: 'key' }) }, { 'shop.js': lines({ 2: 'cart' }) }],
  ];

  test.each(DROPPED)('%s that the parent dropped by an amend stays out', async (_, path, change, kept) => {
    const { github, run } = await amended(change, kept);
    expect(await run()).toMatchObject({ restacked: [2], merged: [], held: [{ gate: 'checks' }] });
    github.check('pay', 'test');
    expect(numbersOf((await run()).merged)).toEqual([2]);
    expect(github.file('main', path)).toBe(kept[path]);
  });

  test.each(DROPPED)(
    '%s that "Update branch" kept holds the child until it is taken out',
    async (_, path, change, kept) => {
      const { github, finish, run } = await amended(change, kept);
      github.edit(2, { base: 'main' });
      github.mergeInto('pay', 'main');
      github.commit('pay', { 'shop.js': github.file('pay', 'shop.js').replace('line 8', 'later work') });
      finish('pay');
      expect(await run()).toMatchObject({ merged: [], held: [held(2, 'stack', `\`${path}\``)] });
      github.commit('pay', { [path]: kept[path] ?? null });
      finish('pay');
      expect(numbersOf((await run()).merged)).toEqual([2]);
      expect(github.file('main', path)).toBe(kept[path]);
    },
  );

  test('so does an update from the amended parent before it lands', async () => {
    const { github, stack, finish, run } = await start();
    stack(['cart', 'pay'], { cart: { change: { 'cart.js': '', 'secret.js': 'key\n' } } });
    github.commit('cart', { 'cart.js': '' }, { from: 'main' });
    github.mergeInto('pay', 'cart');
    for (const branch of ['cart', 'pay']) finish(branch);
    expect(await run()).toMatchObject({ merged: [{ number: 1 }], held: [held(2, 'stack', '`secret.js`')] });
  });

  test.each([
    ['its file', { 'cart.js': 'cart\n' }, { 'cart.js': null }],
    ['its line, amid later work', { 'shop.js': lines({ 2: 'cart' }) }, { 'shop.js': lines({ 15: 'other' }) }],
  ])('the child of a parent that lost %s to a revert is held, even with an App', async (_, change, revert) => {
    const { github, stack, run } = await start();
    stack(['cart', 'pay', 'mail'], { cart: { change } });
    github.merge(1, method);
    github.commit('main', revert);
    const report = await run({ token: 'app' });
    expect(report).toMatchObject({ merged: [], restacked: [], held: [held(2, 'stack', 'taken back'), { number: 3 }] });
  });

  test('a revert further down holds it too, and a mere change to the same file does not', async () => {
    const { github, stack, run } = await start();
    stack(['cart', 'pay', 'mail', 'sms'], { mail: { draft: true }, sms: { draft: true } });
    await run();
    github.commit('main', { 'pay.js': 'better\n' });
    github.ready(3);
    expect(numbersOf((await run()).merged)).toEqual([3]);
    github.commit('main', { 'cart.js': null });
    github.ready(4);
    expect(await run()).toMatchObject({ merged: [], held: [held(4, 'stack', '#1, whose changes to `cart.js`')] });
  });

  test("a closed phase's code stays out when its child is pointed at the phase below, until it is reverted there", async () => {
    const { github, stack, finish, run } = await start();
    stack(['cart', 'pay', 'mail']);
    github.closePull(2);
    github.edit(3, { base: 'cart' });
    expect(await run()).toMatchObject({ merged: [{ number: 1 }], held: [held(3, 'stack', '#2, which was closed')] });
    github.commit('mail', { 'pay.js': null });
    finish('mail');
    expect(numbersOf((await run()).merged)).toEqual([3]);
    expect([github.file('main', 'pay.js'), github.file('main', 'mail.js')]).toEqual([undefined, 'mail\n']);
  });
});

describe('"Update branch" after a squash', () => {
  async function updated(parent, child, meanwhile?) {
    const given = await scene({ mergeMethods: ['squash'], files: { 'shop.js': lines() } });
    const { github } = given;
    given.stack(['cart', 'pay'], { cart: { change: parent }, pay: { change: { 'pay.js': 'pay\n', ...child } } });
    github.merge(1, 'squash');
    if (meanwhile) github.commit('main', meanwhile);
    github.edit(2, { base: 'main' });
    github.mergeInto('pay', 'main');
    given.finish('pay');
    return given;
  }

  test.each([
    ['a file that the child deleted', { 'old.js': 'old\n' }, { 'old.js': null }],
    [
      'a deleted file that the trunk has changed since',
      { 'old.js': 'old\n' },
      { 'old.js': null },
      { 'old.js': 'new\n' },
    ],
    ['a file that it put back', { 'shop.js': null }, { 'shop.js': lines() }],
    ['a line that it took out', { 'shop.js': lines({ 2: 'debug' }) }, { 'shop.js': lines({ 15: 'pay' }) }],
  ])('undoes %s, so it is held until that change is made again', async (_, parent, child, meanwhile = undefined) => {
    const { github, finish, run } = await updated(parent, child, meanwhile);
    const [[path, content]] = Object.entries(child);
    github.commit('main', { 'other.js': '' });
    github.mergeInto('pay', 'main');
    finish('pay');
    expect(await run()).toMatchObject({ merged: [], problems: [], held: [held(2, 'stack', `\`${path}\``)] });

    github.commit('pay', child);
    finish('pay');
    expect(numbersOf((await run()).merged)).toEqual([2]);
    expect(github.file('main', path)).toBe(content ?? undefined);
  });

  test('brings back a parent that was reverted, so it is held', async () => {
    const { run } = await updated({ 'cart.js': 'cart\n' }, {}, { 'cart.js': null });
    expect(await run()).toMatchObject({ merged: [], held: [held(2, 'stack', '`cart.js`')] });
  });

  test("is harmless where it kept the child's changes", async () => {
    const { run } = await updated({ 'shop.js': lines({ 2: 'cart' }) }, { 'shop.js': lines({ 2: 'cart', 15: 'pay' }) });
    expect(numbersOf((await run()).merged)).toEqual([2]);
  });
});

describe('commits that moved from one pull request to another', () => {
  test('a pull request that was split off its parent keeps them', async () => {
    const { github, plain, finish, run } = await scene({ mergeMethods: ['squash'] });
    github.label(plain('cart'), 'yah:auto-merge');
    const first = github.tip('cart');
    github.commit('cart', { 'pay.js': 'pay\n' });
    github.setBranch('pay', 'cart');
    github.setBranch('cart', first);
    github.label(github.open({ head: 'pay', base: 'cart' }), 'yah:auto-merge');
    finish('pay');
    expect(numbersOf((await run()).merged)).toEqual([1, 2]);
    expect(github.file('main', 'pay.js')).toBe('pay\n');
  });

  test('where they may be its own or dropped ones, it is left to a person', async () => {
    const { github, phase, finish, run } = await scene();
    phase('cart', { change: { 'cart.js': '', 'unsure.js': '' } });
    github.commit('pay', { 'pay.js': '' }, { from: 'cart' });
    github.commit('cart', { 'cart.js': '' }, { from: 'main' });
    github.advance(60_000);
    github.label(github.open({ head: 'pay', base: 'cart' }), 'yah:auto-merge');
    for (const branch of ['cart', 'pay']) finish(branch);
    expect(await run()).toMatchObject({ restacked: [], held: [held(2, 'stack', 'before it was opened')] });
  });
});
