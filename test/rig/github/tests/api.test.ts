import { expect, test } from 'vitest';
import { repositoryForTest } from './client.ts';

test.each([
  ['a field that GitHub lacks', 'favouriteColour', 'Cannot query field'],
  ['a connection with no page size', 'pullRequests { nodes { id } }', 'You must provide a `first` or `last`'],
  ['a page of 101', 'pullRequests(first: 101) { nodes { id } }', 'exceeds the limit of 100'],
  [
    'a page of 101 that no record reaches',
    'pullRequests(first: 1) { nodes { ... on PullRequest { files(last: 101) { nodes { path } } } } }',
    'exceeds the limit',
  ],
  [
    'a million possible nodes',
    'pullRequests(first: 100) { nodes { reviews(first: 100) { nodes { comments(first: 100) { nodes { id } } } } } }',
    '500,000',
  ],
])('a query with %s returns no data', async (_, fields, message) => {
  const { inRepository } = await repositoryForTest();
  expect(await inRepository(fields)).toEqual({
    errors: [expect.objectContaining({ message: expect.stringContaining(message) })],
  });
});

test('what is not modelled fails the test, whatever the client makes of it', async () => {
  const { github, inRepository, rest } = await repositoryForTest();
  await inRepository('stargazerCount');
  await expect(github.settled()).rejects.toThrow('does not model Repository.stargazerCount');
  await rest('GET ~/traffic/views');
  await expect(github.settled()).rejects.toThrow('does not model GET /repos/acme/shop/traffic/views');
});

test('pages follow on, even when an earlier item has left the list', async () => {
  const { github, chain, inRepository, rest } = await repositoryForTest();
  chain('a', 'b', 'c');
  const read = async (after) =>
    (
      await inRepository(
        `pullRequests(states: OPEN, first: 2, after: ${JSON.stringify(after)}) { nodes { number } pageInfo { hasNextPage endCursor } }`,
      )
    ).data.repository.pullRequests;
  const first = await read(null);
  expect((await rest('GET ~/pulls?per_page=2')).headers.get('link')).toMatch(/page=2>; rel="next"/);
  github.closePull(1);
  expect(first).toMatchObject({ nodes: [{ number: 1 }, { number: 2 }], pageInfo: { hasNextPage: true } });
  expect(await read(first.pageInfo.endCursor)).toMatchObject({
    nodes: [{ number: 3 }],
    pageInfo: { hasNextPage: false },
  });
});

test("only REST gives a renamed file's old name", async () => {
  const text = 'one\ntwo\nthree\nfour\n';
  const { github, readPull, rest } = await repositoryForTest({}, { 'old.txt': text });
  github.commit('move', { 'old.txt': null, 'new.txt': `${text}five\n` });
  github.open({ head: 'move' });
  expect((await readPull(1, 'files(first: 9) { nodes { path changeType additions } }')).files.nodes).toEqual([
    { path: 'new.txt', changeType: 'RENAMED', additions: 1 },
  ]);
  expect((await rest('GET ~/pulls/1/files')).body).toMatchObject([
    { filename: 'new.txt', previous_filename: 'old.txt' },
  ]);
});

test('bodies are measured in code points, comments in bytes and descriptions at 140', async () => {
  const { github, chain } = await repositoryForTest();
  chain('cart');
  github.edit(1, { body: '🛒'.repeat(65_536) });
  github.comment(1, 'x'.repeat(262_144));
  github.status('cart', 'note', 'success', 'x'.repeat(140));
  expect(() => github.edit(1, { body: 'x'.repeat(65_537) })).toThrow('too long');
  expect(() => github.comment(1, '🛒'.repeat(65_537))).toThrow('too long');
  expect(() => github.status('cart', 'note', 'success', 'x'.repeat(141))).toThrow('too long');
});

test('a token does only what it was granted', async () => {
  const { github, chain, readPull, rest } = await repositoryForTest();
  chain('cart');
  github.check('cart', 'test');
  const narrow = github.token({ permissions: { 'pull-requests': 'read', checks: 'read', statuses: 'read' } });
  const runs = 'commits(last: 1) { nodes { commit { checkSuites(first: 1) { nodes { workflowRun { event } } } } } }';
  await expect(readPull(1, runs, narrow)).rejects.toThrow('Resource not accessible by integration');
  expect(JSON.stringify(await readPull(1, runs))).toMatch('"event":"push"');
  const status = (token) => rest(`POST ~/statuses/${github.tip('cart')}`, { state: 'success' }, token);
  const answers = [
    await status(github.tokens.stranger),
    await status(narrow),
    await status('unknown'),
    await status(github.tokens.writer),
    await rest('GET /user'),
  ];
  expect(answers.map((answer) => answer.status)).toEqual([403, 403, 401, 201, 403]);
});

test('the bot has one name in REST and another in GraphQL', async () => {
  const { chain, readPull, rest } = await repositoryForTest();
  chain('cart');
  expect((await rest('POST ~/issues/1/comments', { body: 'hi' })).body.user.login).toBe('github-actions[bot]');
  expect(
    (await readPull(1, 'comments(first: 1) { nodes { viewerDidAuthor author { __typename login } } }')).comments.nodes,
  ).toEqual([{ viewerDidAuthor: true, author: { __typename: 'Bot', login: 'github-actions' } }]);
});

test('the rollup keeps superseded runs, and one status of each context whatever its case', async () => {
  const { github, chain, readPull } = await repositoryForTest();
  chain('cart');
  github.check('cart', 'test', 'failure');
  github.check('cart', 'test', 'success', { newRun: true });
  github.status('cart', 'yah/judge', 'failure');
  github.status('cart', 'YAH/Judge', 'success');
  const { statusCheckRollup } = await readPull(
    1,
    'statusCheckRollup { contexts(first: 9) { nodes { ... on CheckRun { conclusion } ... on StatusContext { state } } } }',
  );
  expect(statusCheckRollup.contexts.nodes).toEqual([
    { conclusion: 'FAILURE' },
    { conclusion: 'SUCCESS' },
    { state: 'SUCCESS' },
  ]);
});

test('Enterprise Server has its own paths, no native stacks and no merge-async', async () => {
  const { chain, readPull, rest } = await repositoryForTest({ enterprise: true });
  chain('cart');
  expect(await readPull(1, 'number')).toEqual({ number: 1 });
  await expect(readPull(1, 'stack { size }')).rejects.toThrow("Field 'stack' doesn't exist");
  expect((await rest('POST /graphql', { query: '{ viewer { login } }' })).status).toBe(404);
  expect((await rest('PUT ~/pulls/1/merge-async')).status).toBe(404);
});

test('a query is charged by its connections, until the hour has no points left', async () => {
  const { github, graphql } = await repositoryForTest({ rateLimit: 3 });
  const query =
    '{ rateLimit { cost } repository(owner: "acme", name: "shop") { pullRequests(first: 100) { nodes { files(first: 1) { totalCount } labels(first: 1) { totalCount } comments(first: 1) { totalCount } } } } }';
  expect((await graphql(query)).data.rateLimit.cost).toBe(3);
  expect(await graphql(query)).toMatchObject({ errors: [{ type: 'RATE_LIMITED' }] });
  github.advance(3_600_000);
  expect((await graphql(query)).errors).toBeUndefined();
});

test('a 502 has no effect, a lost reply has, and a partial answer keeps the rest of its data', async () => {
  const { github, chain, rest, inRepository } = await repositoryForTest();
  chain('cart');
  const merge = async () => [(await rest('PUT ~/pulls/1/merge')).status, github.pull(1).state];
  github.fail({ with: 502 });
  github.fail({ with: 'lost-reply' });
  github.fail({ with: 'partial', field: 'files' });
  expect([await merge(), await merge()]).toEqual([
    [502, 'OPEN'],
    [504, 'MERGED'],
  ]);
  expect(await inRepository('pullRequest(number: 1) { number files(first: 1) { totalCount } }')).toMatchObject({
    data: { repository: { pullRequest: { number: 1, files: null } } },
    errors: [{ path: ['repository', 'pullRequest', 'files'] }],
  });
});

test.each([
  ['the server', () => fetch],
  ['the in-process fetch', (github) => github.fetch],
])('%s can drop a connection or never answer', async (_, fetchOf) => {
  const { github } = await repositoryForTest({ listen: true });
  github.fail({ with: 'reset' });
  github.fail({ with: 'hang' });
  await expect(fetchOf(github)(`${github.url}/meta`)).rejects.toThrow('fetch failed');
  const patience = new AbortController();
  github.after(() => patience.abort(new Error('gave up')));
  await expect(fetchOf(github)(`${github.url}/meta`, { signal: patience.signal })).rejects.toThrow('gave up');
});
