import { describe, expect, test } from 'vitest';
import { asks, numbersOf, scene } from './scene.ts';

const states = (github) => github.pulls.map(({ state }) => state);

describe('landing', () => {
  test.each([
    ['github.com', {}],
    ['Enterprise Server', { enterprise: true }],
    ['a repository that deletes merged branches itself', { deleteBranchOnMerge: true }],
  ])('a whole stack lands bottom-up in one run on %s', async (_, options) => {
    const { github, stack, run, statusComments } = await scene(options);
    stack(['cart', 'pay', 'mail']);
    const report = await run();
    expect(report).toMatchObject({ problems: [], held: [], unsettled: false });
    expect(report.merged.map(({ number, into }) => `${number} ${into}`)).toEqual(['1 main', '2 main', '3 main']);
    expect(github.file('main', 'mail.js')).toBe('mail\n');
    expect(github.branches()).toEqual(['main']);
    for (const number of [1, 2, 3]) expect(statusComments(number)).toEqual([expect.stringContaining('Merged into')]);
  });

  test('judged phases keep their verdicts as the stack lands under them', async () => {
    const { stack, judge, run } = await scene({ policy: { judge: 'required' } });
    stack(['cart', 'pay', 'mail']);
    judge('cart');
    judge('pay', 'success', 'cart');
    judge('mail', 'success', 'pay');
    expect(numbersOf((await run()).merged)).toEqual([1, 2, 3]);
  });

  test('a tree lands along each green branch', async () => {
    const { github, phase, run } = await scene();
    phase('cart');
    phase('pay', { base: 'cart' });
    phase('mail', { base: 'cart', draft: true });
    phase('tax', { base: 'pay' });
    phase('sms', { base: 'mail' });
    const report = await run();
    expect(numbersOf(report.merged)).toEqual([1, 2, 4]);
    expect([github.pull(3).base, github.pull(5).base]).toEqual(['main', 'mail']);
    expect(report.held.map(({ gate }) => gate)).toEqual(['draft', 'stack']);
  });

  test('a phase opened on the trunk after its parent merged still has to contain that parent', async () => {
    const { github, phase, finish, run } = await scene();
    const plan = [
      { label: 'P1', title: 'Cart', branch: 'cart', base: 'main' },
      { label: 'P2', title: 'Pay', branch: 'pay', base: 'cart' },
    ];
    phase('cart', { plan });
    github.setBranch('early', 'cart');
    github.commit('cart', { 'fix.js': 'fix\n' });
    finish('cart');
    await run();
    phase('pay', { plan, base: 'early' });
    github.edit(2, { base: 'main' });
    github.closePull(2);
    const again = github.open({ head: 'pay', body: github.pull(2).body });
    expect(await run()).toMatchObject({ restacked: [again], held: [{ number: again, gate: 'checks' }] });
  });

  test('a phase that shares its branch with the one before does not wait for itself', async () => {
    const { github, phase, run } = await scene();
    const plan = ['P1', 'P2'].map((label) => ({ label, title: 'Cart', branch: 'cart' }));
    const number = phase('cart', { plan });
    github.edit(number, { body: github.pull(number).body.replace('"phase":"P1"', '"phase":"P2"') });
    expect(numbersOf((await run()).merged)).toEqual([1]);
  });

  test('a pull request that carries the commits of a held one does not land them', async () => {
    const { github, phase, run } = await scene();
    phase('cart');
    github.label(1, 'yah:hold');
    phase('pay', { base: 'cart' });
    github.commit('cart', { 'more.js': 'more\n' });
    github.edit(2, { base: 'main' });
    github.commit('mail', { 'mail.js': 'mail\n' }, { from: 'cart' });
    github.check('mail', 'test');
    github.label(github.open({ head: 'mail' }), 'yah:auto-merge');
    const report = await run();
    expect(report.merged).toEqual([]);
    expect(report.held.map(({ gate }) => gate)).toEqual(['hold', 'stack', 'stack']);
  });

  test('each trunk of the policy is merged into, and never deleted or taken for a parent', async () => {
    const { github, phase, plain, run } = await scene({ policy: { trunks: ['main', 'next'] } });
    github.label(plain('next'), 'yah:auto-merge');
    phase('cart', { base: 'next', draft: true });
    expect(await run()).toMatchObject({ merged: [{ number: 1 }], retargeted: [], deleted: [] });
    github.ready(2);
    expect((await run()).merged).toMatchObject([{ number: 2, into: 'next' }]);
  });
});

describe('a parent that a person dealt with', () => {
  test('merged: its child is retargeted and lands', async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay']);
    github.merge(1);
    expect(await run()).toMatchObject({
      retargeted: [{ number: 2, from: 'cart', to: 'main' }],
      merged: [{ number: 2 }],
    });
    expect(github.branches()).toEqual(['main']);
  });

  test('merged long ago: it is still found', async () => {
    const { github, stack, plain, run } = await scene();
    stack(['cart', 'pay']);
    github.merge(1, 'squash');
    github.commit('main', { 'cart.js': null });
    github.advance(60_000);
    for (let index = 0; index < 51; index++) github.closePull(plain(`other-${index}`));
    const held = [{ number: 2, reason: expect.stringContaining('built on #1') }];
    expect(await run()).toMatchObject({ retargeted: [{ number: 2 }], held });
    expect(await run()).toMatchObject({ merged: [], held });
  });

  test('closed: its child stays where it is, and does not land its commits from the trunk either', async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay']);
    github.closePull(1);
    const held = [{ number: 2, kind: 'refuse', reason: expect.stringContaining('closed without merging') }];
    expect(await run()).toMatchObject({ merged: [], retargeted: [], deleted: [], held });
    github.edit(2, { base: 'main' });
    expect(await run()).toMatchObject({ merged: [], held });
  });

  test('merged into the one below: its child follows it there, and lands after that one', async () => {
    const { github, stack, finish, run } = await scene();
    stack(['cart', 'pay', 'mail']);
    github.merge(2);
    expect(await run()).toMatchObject({ merged: [], retargeted: [{ number: 3, to: 'cart' }] });
    github.mergeInto('mail', 'cart');
    finish('cart');
    finish('mail');
    expect(numbersOf((await run()).merged)).toEqual([1, 3]);
    expect(github.branches()).toEqual(['main']);
  });
});

describe('squashes and rebases', () => {
  test('a restack by merging the trunk in is enough, and the verdict on the parent is not held against it', async () => {
    const { github, stack, finish, judge, run } = await scene({ mergeMethods: ['squash'] });
    stack(['cart', 'pay']);
    judge('cart');
    github.merge(1, 'squash');
    github.mergeInto('pay', 'main');
    finish('pay');
    expect(numbersOf((await run()).merged)).toEqual([2]);
  });

  test('a branch cut from a squashed one is restacked even if it never named it as its base', async () => {
    const { github, plain, run } = await scene();
    plain('cart');
    github.commit('pay', { 'pay.js': 'pay\n', 'cart.js': null }, { from: 'cart' });
    github.check('pay', 'test');
    github.merge(1, 'squash');
    github.label(github.open({ head: 'pay' }), 'yah:auto-merge');
    expect(await run()).toMatchObject({ restacked: [2], merged: [{ number: 2 }] });
    expect(github.file('main', 'cart.js')).toBeUndefined();
  });

  test.each([
    ['linear history', ({ protect }) => protect('main', { linear: true })],
    ['a ruleset that allows only squashes', ({ ruleset }) => ruleset('main', { methods: ['squash'] })],
  ])('%s makes the default method a squash', async (_, arrange) => {
    const { github, phase, run } = await scene();
    arrange(github);
    phase('cart');
    expect(numbersOf((await run()).merged)).toEqual([1]);
    expect(github.history('main')[0].parents).toHaveLength(1);
  });
});

describe('deleting the merged branch', () => {
  test('a protected branch stays, and its child still moves', async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay'], { pay: { draft: true } });
    github.protect('cart');
    expect(await run()).toMatchObject({ retargeted: [{ number: 2 }], deleted: [], problems: [] });
  });

  test('a push in the instant before the deletion is not lost', async () => {
    const { github, phase, run, justBefore } = await scene();
    phase('cart');
    justBefore('updateRefs', () => github.commit('cart', { 'late.js': 'late\n' }));
    expect(await run()).toMatchObject({ deleted: [], problems: [] });
    expect(github.file('cart', 'late.js')).toBe('late\n');
  });

  test('a child opened in the instant before the deletion is restored', async () => {
    const { github, phase, run, justBefore } = await scene();
    phase('cart');
    justBefore('updateRefs', () => phase('pay', { base: 'cart', draft: true }));
    expect(await run()).toMatchObject({ restored: [2], problems: [] });
    expect(github.pull(2)).toMatchObject({ state: 'OPEN', base: 'main' });
    expect(github.branches()).toEqual(['main', 'pay']);
  });

  test('a branch that a person restored is not deleted again', async () => {
    const { github, phase, run } = await scene();
    phase('cart');
    expect((await run()).deleted).toEqual(['cart']);
    github.setBranch('cart', github.pull(1).headOid);
    expect((await run()).deleted).toEqual([]);
  });

  test('a child that a person closed stays closed', async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay']);
    github.closePull(2);
    await run();
    expect((await run()).restored).toEqual([]);
    expect(states(github)).toEqual(['MERGED', 'CLOSED']);
  });

  test("a child that cannot be moved keeps its parent's branch alive", async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay']);
    github.fail({ when: ({ variables }) => variables?.m0?.baseRefName, times: 99, with: 502 });
    expect(await run()).toMatchObject({
      deleted: [],
      unsettled: true,
      problems: [expect.stringContaining('retarget #2')],
    });
    expect(states(github)).toEqual(['MERGED', 'OPEN']);
  });

  test("a fork's pull request on the branch is moved too, and gets no comment", async () => {
    const { github, phase, run } = await scene();
    phase('cart');
    github.as('stranger').open({ head: 'idea', base: 'cart', fork: true });
    await run();
    expect(github.pull(2)).toMatchObject({ state: 'OPEN', base: 'main', comments: [] });
  });

  test("a fork's branch of the same name is no parent", async () => {
    const { github, phase, run } = await scene();
    phase('cart', { draft: true });
    phase('pay', { base: 'cart' });
    github.merge(github.as('stranger').open({ head: 'cart', fork: true }));
    expect(await run()).toMatchObject({ retargeted: [], deleted: [], merged: [] });
  });
});

describe('stacks with no record', () => {
  test('are drawn and retargeted, but neither merged nor deleted', async () => {
    const { github, plain, run } = await scene({ policy: null });
    plain('cart');
    plain('pay', { base: 'cart' });
    expect(await run()).toMatchObject({ merged: [], drawn: [1, 2] });
    github.merge(1);
    expect(await run()).toMatchObject({ merged: [], retargeted: [{ number: 2, to: 'main' }], deleted: [] });
    expect(github.pull(2).body).toMatch(/#1 \|.*merged/i);
  });

  test('land when each is labelled', async () => {
    const { github, plain, run } = await scene({ policy: { authors: [] } });
    github.label(plain('cart'), 'yah:auto-merge');
    github.label(plain('pay', { base: 'cart' }), 'yah:auto-merge');
    expect(numbersOf((await run()).merged)).toEqual([1, 2]);
  });
});

describe('a run that goes wrong', () => {
  test('whichever request it dies after, the next run finishes the job', async () => {
    for (let survives = 1, died = true; died; survives++) {
      const { github, stack, run, statusComments } = await scene({
        policy: { after_merge: ['deploy.yml'] },
        files: { '.github/workflows/deploy.yml': 'on: workflow_dispatch\njobs: {}\n' },
      });
      stack(['cart', 'pay']);
      github.fail({ skip: survives, times: 999, with: 'reset' });
      const report = await run().catch(() => undefined);
      died = !report || report.problems.length > 0;
      github.heal();
      expect((await run()).problems).toEqual([]);
      expect(states(github), `after request ${survives}`).toEqual(['MERGED', 'MERGED']);
      expect(github.branches()).toEqual(['main']);
      expect([1, 2].map((number) => statusComments(number).length)).toEqual([1, 1]);
      expect(github.requests.filter(({ path, status }) => path.endsWith('/dispatches') && status < 300)).not.toEqual(
        [],
      );
    }
  });

  test.each(['mergePullRequest', 'updatePullRequest', 'updateRefs', 'addComment'])(
    'a lost reply to %s is neither repeated nor left out of the report',
    async (field) => {
      const { github, stack, run, statusComments } = await scene();
      stack(['cart', 'pay'], { pay: { draft: true } });
      github.fail({ when: asks(field), with: 'lost-reply' });
      const expected = { merged: [{ number: 1 }], retargeted: [{ number: 2 }], deleted: ['cart'], problems: [] };
      expect(await run()).toMatchObject(expected);
      expect(github.requests.filter(asks('mergePullRequest'))).toHaveLength(1);
      expect(statusComments(2)).toHaveLength(1);
    },
  );

  test.each([502, 'rate-limit', 'secondary-limit'])(
    'a merge that met %s is decided again, not sent again',
    async (fault) => {
      const { github, phase, run, justBefore } = await scene();
      phase('cart');
      justBefore('mergePullRequest', () => github.label(1, 'yah:hold'));
      github.fail({ when: asks('mergePullRequest'), with: fault });
      expect(await run()).toMatchObject({ merged: [], held: [{ gate: 'hold' }], problems: [] });
    },
  );

  test('partial data is never decided on', async () => {
    const { github, phase, run } = await scene();
    phase('cart');
    github.fail({ skip: 1, times: 99, with: 'partial' });
    await expect(run()).rejects.toThrow();
    expect(states(github)).toEqual(['OPEN']);
  });
});

describe("GitHub's own stacks", () => {
  test('a green member above a held one is not merged, since that would land both', async () => {
    const { github, stack, run } = await scene();
    github.stack(stack(['cart', 'pay']));
    github.label(1, 'yah:hold');
    expect((await run()).merged).toEqual([]);
    expect(github.requests.filter(({ path }) => path.includes('merge-async'))).toEqual([]);
  });
});

describe('merge queues', () => {
  async function queued() {
    const given = await scene();
    given.github.ruleset('main', { queue: true });
    given.stack(['cart', 'pay']);
    expect(await given.run({ token: 'app' })).toMatchObject({ enqueued: [1], merged: [], retargeted: [], deleted: [] });
    return given;
  }

  test("an App's token queues one at a time, and moves the child once the queue has merged its parent", async () => {
    const { github, run } = await queued();
    expect(await run({ token: 'app' })).toMatchObject({ enqueued: [], drawn: [] });
    github.runQueue();
    expect(await run({ token: 'app' })).toMatchObject({
      enqueued: [2],
      retargeted: [{ number: 2 }],
      deleted: ['cart'],
    });
  });

  test('a hold takes it out of the queue again, and lifting the hold puts it back', async () => {
    const { github, run } = await queued();
    github.label(1, 'yah:hold');
    await run({ token: 'app' });
    github.runQueue();
    expect(states(github)).toEqual(['OPEN', 'OPEN']);
    github.unlabel(1, 'yah:hold');
    expect((await run({ token: 'app' })).enqueued).toEqual([1]);
  });
});

describe('dry run', () => {
  test.each([
    ['merge commits', {}],
    ['squashes', { mergeMethods: ['squash'] }],
  ])('with %s it writes nothing, and foresees what the real run then does', async (_, options) => {
    const { github, stack, judge, run } = await scene(options);
    stack(['cart', 'pay', 'mail', 'sms'], { sms: { draft: true } });
    judge('pay', 'success', 'cart');
    const foreseen = await run({ dryRun: true });
    expect(github.requests.filter(({ write }) => write)).toEqual([]);
    const { merged, retargeted, deleted, held } = await run();
    expect(merged).not.toEqual([]);
    expect(foreseen).toMatchObject({
      merged,
      retargeted,
      deleted,
      held: held.map(({ number, reason }) => ({ number, reason })),
    });
  });
});

describe("with a person's token, where the Action is not installed", () => {
  const asOwner = (autoMerge) => ({ token: 'owner', user: { autoMerge } });

  test('maps and retargeting need no setting', async () => {
    const { github, stack, run } = await scene({ policy: null });
    stack(['cart', 'pay']);
    expect(await run(asOwner(false))).toMatchObject({ merged: [], drawn: [1, 2] });
    github.merge(1);
    expect(await run(asOwner(false))).toMatchObject({ merged: [], retargeted: [{ number: 2 }] });
  });

  test("with auto_merge it lands that person's pull requests, and leaves those of others untouched", async () => {
    const { github, phase, run } = await scene({ policy: null });
    phase('cart');
    github.label(phase('pay', { as: 'writer' }), 'yah:auto-merge');
    expect(numbersOf((await run(asOwner(true))).merged)).toEqual([1]);
    expect(github.pull(2).comments).toEqual([]);
  });

  test.each([
    [{ auto_merge: false }, true],
    [{ authors: ['writer'] }, true],
    [{ judge: 'required' }, true],
    [{}, false],
  ])('nothing merges with the policy %j and auto_merge %s', async (policy, autoMerge) => {
    const { phase, run } = await scene({ policy });
    phase('cart');
    expect(await run(asOwner(autoMerge))).toMatchObject({ merged: [], held: [{ number: 1 }] });
  });

  test('the Action takes over the status comment', async () => {
    const { phase, run, statusComments } = await scene();
    phase('cart');
    await run(asOwner(false));
    await run();
    expect(statusComments(1)).toEqual([expect.stringContaining('Merged into')]);
  });
});
