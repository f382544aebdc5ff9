// GitHub's schema lets much be null, and a server may lack a call. Neither may cause a merge, or stop a green stack.
import { describe, expect, test } from 'vitest';
import { withRecord } from '../../action/src/map/record.ts';
import { numbersOf, RAILS_RUN, scene } from './scene.ts';

/** `rewrite` is a reviver for each GraphQL answer, and a REST path that matches `missing` answers 404. */
async function sparse({ rewrite, missing }, options = {}) {
  const given = await scene(options);
  const { github } = given;
  const whole = github.fetch;
  github.fetch = async (url, init) => {
    const response = await whole(url, init);
    if (!rewrite || !url.endsWith('/graphql')) return response;
    return Response.json(JSON.parse(await response.text(), rewrite), { headers: response.headers });
  };
  if (missing) github.fail({ when: ({ path }) => missing.test(path), times: 999, with: 404 });
  return given;
}

const nulled = (pattern) => ({ rewrite: (key, value) => (pattern.test(key) ? null : value) });
const replaced = (name, by) => ({ rewrite: (key, value) => (key === name && value ? by(value) : value) });
const isEmptyList = (value) => value?.nodes?.length === 0 && !('totalCount' in value);

const SERVERS = {
  'no entries in an empty list': replaced('nodes', (nodes) => (nodes.length > 0 ? nodes : null)),
  'null for an empty list': { rewrite: (_, value) => (isEmptyList(value) ? null : value) },
  'no comparisons in GraphQL': nulled(/^compare$/),
  'comparisons of other commits': replaced('compare', () => ({ aheadBy: 0, behindBy: 0, baseTarget: { oid: '' } })),
  'no name for a former base': nulled(/^previousRefName$/),
  'no collaborators': nulled(/^access\d/),
  'an empty list of collaborators': replaced('edges', () => []),
  'no database ids, links or rules': nulled(/^(databaseId|detailsUrl|targetUrl|app|rules|refUpdateRule)$/),
  'no last merges, and no time for the end of a check': nulled(/^(lastMerged\d|completedAt)$/),
  'no head branch': nulled(/^(headRef|head\d+)$/),
  'no base branch': nulled(/^(baseRef|base\d+|ahead|trunk)$/),
  'no merge commit, merger or closing time': nulled(/^(mergeCommit|mergedBy|closedAt)$/),
  'no subject for a new comment': nulled(/^subject$/),
  'an empty timeline': replaced('timelineItems', (items) => ({ ...items, nodes: [] })),
  'a timeline with more than was asked for': replaced('timelineItems', (items) => ({
    ...items,
    nodes: [{ __typename: 'IssueComment' }, ...items.nodes],
  })),
  'workflows that are addressed by number': replaced('resourcePath', () => '/acme/shop/actions/workflows/1'),
  'errors with no type': { rewrite: (key, value) => (key === 'type' && value === 'NOT_FOUND' ? undefined : value) },
  'no REST calls': { missing: /^\/repos\// },
};

describe.each(Object.entries(SERVERS))('with %s', (_, server) => {
  test('a green stack lands, up to the child that lacks a fix made below it', async () => {
    const { github, stack, finish, judge, run, statusComments } = await sparse(server);
    stack(['cart', 'pay', 'mail']);
    github.commit('pay', { 'fix.js': '' });
    finish('pay');
    judge('cart');
    judge('pay', 'success', 'cart');
    github.check('cart', 'rails', 'pending', RAILS_RUN);
    github.edit(3, { body: github.pull(3).body.replace('"label":"P1"', '$&,"pr":99') });
    const report = await run();
    expect(report).toMatchObject({ problems: [], restacked: [3], held: [{ number: 3, gate: 'checks' }] });
    expect(numbersOf(report.merged)).toEqual([1, 2]);
    expect((await run()).drawn).toEqual([]);
    expect([1, 2, 3].map((number) => statusComments(number).length)).toEqual([1, 1, 1]);
  });

  test("a reverted parent's child, a failure beside its namesake and an unjudged fix all stay", async () => {
    const { github, stack, phase, finish, judge, run } = await sparse(server, { mergeMethods: ['squash'] });
    stack(['cart', 'pay']);
    github.merge(1, 'squash');
    github.commit('main', { 'cart.js': null });
    for (const branch of ['mail', 'tax']) phase(branch);
    github.check('mail', 'test', 'failure', { workflow: 'Lint' });
    github.check('mail', 'test', 'success', { newRun: true });
    judge('tax', 'failure');
    github.commit('tax');
    finish('tax');
    await run();
    expect((await run()).held.map(({ gate }) => gate)).toEqual(['stack', 'checks', 'judge']);
  });
});

test('with no way to compare commits, no child and no verdict is taken on trust', async () => {
  const { stack, phase, judge, run } = await sparse({ ...nulled(/^compare$/), missing: /\/compare\// });
  stack(['cart', 'pay']);
  phase('mail');
  judge('mail');
  const held = [{ gate: 'stack' }, { gate: 'judge' }];
  expect(await run({ objects: undefined })).toMatchObject({ merged: [{ number: 1 }], held });
});

test.each(['latestOpinionatedReviews', 'labels', 'checkSuites'])(
  'a null among the %s holds the merge',
  async (name) => {
    const { phase, run } = await sparse(replaced(name, (list) => ({ ...list, nodes: [...list.nodes, null] })));
    phase('cart');
    expect(await run()).toMatchObject({ merged: [], held: [{ number: 1 }] });
  },
);

test('a native stack whose members are not listed holds the merge', async () => {
  const { github, stack, run } = await sparse(nulled(/^entries$/));
  github.stack(stack(['cart', 'pay']));
  expect(await run()).toMatchObject({ merged: [], held: [{ gate: 'reading' }, { gate: 'stack' }] });
});

test('a status that only the rollup shows still counts', async () => {
  const { phase, judge, run } = await sparse({
    rewrite: (key, value) => (key === 'status' && value?.contexts ? null : value),
  });
  for (const branch of ['cart', 'pay']) phase(branch);
  judge('pay', 'failure');
  expect(await run()).toMatchObject({ merged: [{ number: 1 }], held: [{ gate: 'judge' }] });
});

test('a rename whose old name cannot be read holds that pull request, and no other', async () => {
  const files = { 'old.js': 'A file that is long enough to be known again after a move.\n' };
  const { phase, run, statusComments } = await sparse({ missing: /\/files$/ }, { files });
  phase('cart', { change: { 'old.js': null, 'new.js': files['old.js'] } });
  phase('pay');
  const problems = [expect.stringContaining('read all of #1')];
  expect(await run()).toMatchObject({ merged: [{ number: 2 }], held: [{ gate: 'paths' }], problems });
  expect(statusComments(1)).toHaveLength(1);
});

test('a child that the deletion closed is restored before the timeline says why it closed', async () => {
  const { github, phase, run, justBefore } = await sparse(SERVERS['an empty timeline']);
  phase('cart');
  github.closePull(phase('dropped', { base: 'cart' }));
  justBefore('updateRefs', () => phase('pay', { base: 'cart', draft: true }));
  expect(await run()).toMatchObject({ restored: [3], problems: [] });
  expect(github.pull(3)).toMatchObject({ state: 'OPEN', base: 'main' });
});

test('a read-only token is known by its message, where the error has no type', async () => {
  const { phase, run } = await sparse({ rewrite: (key, value) => (key === 'type' ? undefined : value) });
  phase('cart');
  expect(await run({ token: 'readOnly' })).toMatchObject({ readOnly: true, problems: [] });
});

test.each([
  ['a number that no query can hold', { pr: 2 ** 40 }],
  ['half a character in its base', { base: 'x\ud800' }],
])('a record with %s stops no other pull request', async (_, fields) => {
  const { plain, phase, run } = await scene();
  const phases = [{ label: 'P1', title: 'Odd', branch: 'odd', ...fields }];
  plain('odd', { body: withRecord('', { v: 1, plan: 'Odd', phase: 'P1', phases }) });
  phase('cart');
  expect(numbersOf((await run()).merged)).toEqual([2]);
});

test('a record may say null for what it leaves out', async () => {
  const { phase, run } = await scene();
  phase('cart', { plan: [{ label: 'P1', title: 'Cart', branch: 'cart', base: null, pr: null, files: null }] });
  expect(numbersOf((await run()).merged)).toEqual([1]);
});
