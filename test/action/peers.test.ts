// Faults that users of other merge and stack tools have reported. Each test has the behaviour they wanted.
import { describe, expect, test } from 'vitest';
import { asks, numbersOf, RAILS_RUN, scene } from './scene.ts';

const heldBy = (gate, kind) => ({ merged: [], held: [{ gate, kind }] });

describe('wrong merges', () => {
  test('an unfinished check holds a labelled pull request, though it is not required', async () => {
    const { github, plain, run } = await scene();
    github.label(plain('cart'), 'yah:auto-merge');
    github.check('cart', 'slow', 'pending');
    expect(await run()).toMatchObject(heldBy('checks', 'wait'));
  });

  test('a workflow run that has yet to create its jobs is waited for', async () => {
    const { github, phase, run } = await scene();
    phase('cart');
    github.suite('cart', { workflow: 'CI', status: 'in_progress' });
    expect(await run()).toMatchObject(heldBy('checks', 'wait'));
  });

  test('a named check that has not registered is pending', async () => {
    const { github, phase, run } = await scene({ policy: { checks: ['ci/slow'] } });
    phase('cart');
    expect(await run()).toMatchObject(heldBy('checks', 'wait'));
    github.status('cart', 'ci/slow', 'success');
    expect(numbersOf((await run()).merged)).toEqual([1]);
  });

  test('a required job that was skipped neither hides a failure nor counts as green alone', async () => {
    const { github, phase, run } = await scene();
    github.protect('main', { checks: ['gate'] });
    phase('cart', { finished: false });
    github.status('cart', 'yah/phase', 'success');
    github.check('cart', 'gate', 'skipped');
    expect(await run()).toMatchObject(heldBy('checks', 'wait'));
    github.check('cart', 'build', 'failure');
    expect(await run()).toMatchObject(heldBy('checks', 'refuse'));
  });

  test("a green child never merges into its parent's branch", async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay'], { cart: { draft: true } });
    github.label(2, 'yah:auto-merge');
    expect(await run()).toMatchObject({ merged: [], held: [{ gate: 'draft' }, { gate: 'stack' }] });
  });

  test('a head that moves after the last read is not merged on the old statuses', async () => {
    const { github, phase, run, justBefore } = await scene();
    phase('cart');
    justBefore('mergePullRequest', () => github.commit('cart', { 'cart.js': 'untested\n' }));
    expect(await run()).toMatchObject({ ...heldBy('phase', 'wait'), problems: [] });
    expect(github.pull(1).state).toBe('OPEN');
  });

  test('only an explicit verdict on this head passes, not a green review job or an earlier pass', async () => {
    const { github, phase, finish, judge, run } = await scene({ policy: { judge: 'required' } });
    phase('cart');
    judge('cart');
    github.commit('cart', { 'cart.js': 'more\n' });
    finish('cart');
    github.check('cart', 'yah/judge', 'success', { workflow: 'Review' });
    expect(await run()).toMatchObject(heldBy('judge', 'wait'));
  });

  test('a judge that errored holds the merge, even where judging is optional', async () => {
    const { phase, judge, run } = await scene();
    phase('cart');
    judge('cart', 'error');
    expect(await run()).toMatchObject(heldBy('judge', 'refuse'));
  });

  test('a parent marked merged that never reached the trunk has not landed', async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay']);
    github.commit('side', { 'side.js': '' });
    github.edit(1, { base: 'side' });
    github.mergeInto('side', 'cart');
    expect(github.pull(1).state).toBe('MERGED');
    github.edit(2, { base: 'main' });
    const held = [{ number: 2, reason: expect.stringContaining('merged only into `side`') }];
    expect(await run()).toMatchObject({ merged: [], deleted: [], held });
  });
});

describe('closed pull requests', () => {
  test('children are retargeted, and seen to be, before the merged branch is deleted', async () => {
    const { github, phase, run, justBefore } = await scene();
    phase('cart');
    for (const branch of ['pay', 'mail']) phase(branch, { base: 'cart', draft: true });
    let bases;
    justBefore('updateRefs', () => (bases = [2, 3].map((number) => github.pull(number).base)));
    expect(await run()).toMatchObject({ deleted: ['cart'], restored: [] });
    expect(bases).toEqual(['main', 'main']);
    expect(github.requests[github.requests.findIndex(asks('updateRefs')) - 1].write).toBe(false);
  });

  test('a child that was closed by merging with --delete-branch is reopened and lands', async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay']);
    github.merge(1);
    github.deleteBranch('cart');
    expect(github.pull(2).state).toBe('CLOSED');
    expect(await run()).toMatchObject({ restored: [2], merged: [{ number: 2, into: 'main' }] });
    expect(github.branches()).toEqual(['main']);
  });

  test('a merged branch whose name is in use again is not deleted', async () => {
    const { github, phase, run } = await scene();
    github.merge(phase('cart'));
    github.commit('cart', { 'again.js': '' }, { from: 'main' });
    const again = github.open({ head: 'cart' });
    expect((await run()).deleted).toEqual([]);
    expect(github.pull(again).state).toBe('OPEN');
  });
});

describe('body text', () => {
  test("an author's edit during a run survives, and a map that an edit wiped comes back", async () => {
    const { github, stack, run, justBefore } = await scene();
    stack(['cart', 'pay'], { pay: { draft: true } });
    const edited = `My own words.\n\n${github.pull(2).body}`;
    justBefore('updateRefs', () => github.edit(2, { body: edited }));
    await run();
    const drawn = github.pull(2).body;
    expect(drawn.startsWith(edited)).toBe(true);
    github.edit(2, { body: edited });
    await run();
    expect(github.pull(2).body).toBe(drawn);
  });

  test('only the text between the markers ever changes', async () => {
    const { github, stack, run } = await scene();
    const [above, below] = ['* snake_case #12\r\n> [!NOTE]\r\n', '\r\n\r\nTitle\r\n=====  '];
    stack(['cart', 'pay'], { cart: { draft: true }, pay: { draft: true, text: above } });
    await run();
    github.edit(2, { body: github.pull(2).body + below });
    const outside = () => github.pull(2).body.split(/<!-- yah:map -->[\s\S]*<!-- \/yah:map -->/);
    const before = outside();
    github.ready(1);
    expect((await run()).drawn).toContain(2);
    expect(outside()).toEqual(before);
    expect(before).toEqual([expect.stringContaining(above), expect.stringContaining(below)]);
  });

  test("somebody else's lone pull request gets no markers and no comment", async () => {
    const { plain, run, requestsOf } = await scene();
    plain('typo', { body: 'Fixes a typo.' });
    expect((await requestsOf(run)).map(({ write }) => write)).toEqual([false]);
  });

  test('merged phases stay on the map', async () => {
    const { github, stack, run } = await scene();
    stack(['cart', 'pay', 'mail'], { mail: { draft: true } });
    await run();
    await run();
    expect(github.pull(3).body).toMatch(/#1 \|.*merged[\s\S]*#2 \|.*merged/i);
  });
});

describe('stalls and loops', () => {
  test('a run that finds CI unfinished leaves nothing behind that the run woken by its end would need', async () => {
    const { github, phase, run } = await scene();
    phase('cart');
    github.check('cart', 'slow', 'pending');
    expect(await run()).toMatchObject({ merged: [], unsettled: false });
    github.deleteComment(github.pull(1).comments[0]);
    github.check('cart', 'slow');
    expect(numbersOf((await run()).merged)).toEqual([1]);
  });

  test("a merge by GITHUB_TOKEN warns that no push workflow ran, unless the policy's is dispatched, once", async () => {
    const files = { '.github/workflows/deploy.yml': 'on: workflow_dispatch\njobs: {}\n' };
    const { github, phase, stack, run } = await scene({ files });
    phase('tax');
    expect((await run()).notes).toEqual([expect.stringContaining('starts no `push` workflow')]);
    github.commit('main', { '.github/yah.yml': 'auto_merge: true\nauthors: [owner]\nafter_merge: [deploy.yml]\n' });
    stack(['cart', 'pay']);
    expect(await run()).toMatchObject({ notes: [], dispatched: [{ workflow: 'deploy.yml', branch: 'main' }] });
    expect((await run()).dispatched).toEqual([]);
  });

  test('runs at the same moment land each pull request once, leave one comment, and none fails', async () => {
    const { github, stack, run, statusComments } = await scene();
    stack(['cart', 'pay', 'mail'], { mail: { draft: true } });
    const reports = await Promise.all([run(), run(), run()]);
    expect(reports.flatMap(({ merged }) => numbersOf(merged)).sort()).toEqual([1, 2]);
    expect(reports.flatMap(({ problems }) => problems)).toEqual([]);
    expect(github.requests.filter(asks('mergePullRequest')).length).toBeLessThanOrEqual(6);
    expect([1, 2, 3].map((number) => statusComments(number).length)).toEqual([1, 1, 1]);
  });

  test('UNKNOWN is polled briefly, never merged on, and left for another run', async () => {
    const { phase, run } = await scene({ unknownReads: 8 });
    phase('cart');
    expect(await run()).toMatchObject({ ...heldBy('mergeable', 'unknown'), unsettled: true });
    expect(await run()).toMatchObject({ merged: [{ number: 1 }], unsettled: false });
  });

  test('a check that failed and has since passed is no longer cited', async () => {
    const { github, phase, run, statusComments } = await scene();
    phase('cart', { draft: true });
    github.check('cart', 'flaky', 'failure');
    await run();
    expect(statusComments(1)[0]).toContain('flaky');
    github.check('cart', 'flaky', 'success');
    await run();
    expect(statusComments(1)[0]).not.toContain('flaky');
  });

  test('a member of a native stack merges asynchronously, and a refusal is shown with its real reason', async () => {
    const { github, stack, run, statusComments } = await scene();
    github.stack(stack(['cart', 'pay']));
    const refusal = { when: ({ method }) => method === 'PUT', times: 99, with: 422, message: 'Stacks are paused.' };
    github.fail(refusal);
    expect(await run()).toMatchObject({ merged: [], problems: [expect.stringContaining('Stacks are paused.')] });
    expect(statusComments(1)[0]).toContain('Stacks are paused.');
    github.heal();
    expect(numbersOf((await run()).merged)).toEqual([1]);
    expect(github.requests.filter(asks('mergePullRequest'))).toEqual([]);
  });

  test('a permission refusal is final for that head, and is said once', async () => {
    const { github, phase, finish, run, requestsOf } = await scene();
    phase('cart');
    const message = 'refusing to allow a GitHub App to create or update workflow without `workflows` permission';
    github.fail({ when: asks('mergePullRequest'), times: 99, with: 403, message });
    expect((await run()).problems).toEqual([expect.stringContaining(message)]);
    expect((await requestsOf(run)).filter(({ write }) => write)).toEqual([]);
    expect(github.requests.filter(asks('mergePullRequest'))).toHaveLength(1);

    await run({ retryRefused: true });
    expect(github.requests.filter(asks('mergePullRequest'))).toHaveLength(2);
    github.heal();
    github.commit('cart');
    finish('cart');
    expect(numbersOf((await run()).merged)).toEqual([1]);
  });

  test("a merge commit leaves the child's head alone, and a head that a native stack rewrote starts afresh", async () => {
    const { github, stack, finish, run } = await scene();
    stack(['tax', 'sms'], { sms: { draft: true } });
    const head = github.tip('sms');
    github.stack(stack(['cart', 'pay']));
    expect(numbersOf((await run()).merged)).toEqual([1, 3]);
    expect(github.tip('sms')).toBe(head);
    expect(github.statuses('pay')).toEqual([]);
    finish('pay');
    expect(numbersOf((await run()).merged)).toEqual([4]);
  });

  test("cancelled, failed and running runs of yah's own job block nothing", async () => {
    const { github, phase, run } = await scene();
    phase('cart');
    for (const result of ['cancelled', 'failure', 'pending']) {
      github.check('cart', 'rails', result, { ...RAILS_RUN, newRun: true });
    }
    expect(numbersOf((await run()).merged)).toEqual([1]);
  });

  test('a merge queue is refused with GITHUB_TOKEN, and the status says which token would do', async () => {
    const { github, phase, run, statusComments } = await scene();
    github.ruleset('main', { queue: true });
    phase('cart');
    expect(await run()).toMatchObject({ ...heldBy('method', 'refuse'), enqueued: [] });
    expect(statusComments(1)[0]).toContain('GitHub App');
  });
});
