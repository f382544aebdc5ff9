import nock from 'nock';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import * as z from 'zod';
import { connectGitHub, mutateOne } from '../../../action/src/github/client.ts';

const origin = 'http://github.invalid';
const connect = (apiUrl = origin) =>
  connectGitHub({ token: 'made-up', apiUrl, owner: 'acme', repo: 'shop', secondMs: 0 });
const read = (client = connect()) => client.query('id', z.object({ repository: z.object({ id: z.string() }) }));
const write = (repeat) => mutateOne(connect(), { name: 'addComment', input: {} }, repeat);

const graphql = (path = '/graphql') => nock(origin).post(path);
const answer = { data: { repository: { id: 'R' }, m0: {} } };
const inSeconds = (seconds) => ({
  'x-ratelimit-remaining': '0',
  'x-ratelimit-reset': `${Math.floor(Date.now() / 1000) + seconds}`,
});
const limited = { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded' }] };

const spent = { errors: [{ type: 'RATE_LIMIT', message: 'API rate limit already exceeded' }] };

const outages = {
  'a 502': () => graphql().reply(502, '<html>Bad gateway</html>'),
  'a reset connection': () => graphql().replyWithError(Object.assign(new Error('reset'), { code: 'ECONNRESET' })),
  'a body that was cut off': () => graphql().reply(200, '{"data": {"repo', { 'content-type': 'application/json' }),
  'a query that timed out': () =>
    graphql().reply(200, { errors: [{ message: 'Something went wrong while executing your query.' }] }),
  'partial data': () => graphql().reply(200, { ...answer, errors: [{ message: 'Timeout', path: ['m0', 'subject'] }] }),
};
const limits = {
  'a rate limit with status 200': () => graphql().reply(200, limited, inSeconds(5)),
  'a rate limit in its newer words': () => graphql().reply(200, spent, inSeconds(5)),
  'a rate limit with status 403': () => graphql().reply(403, { message: 'API rate limit exceeded' }, inSeconds(5)),
  'a secondary limit': () =>
    graphql().reply(429, { message: 'You have exceeded a secondary rate limit.' }, { 'retry-after': '3' }),
};

beforeAll(() => nock.disableNetConnect());
afterEach(() => nock.cleanAll());
afterAll(() => nock.restore());

test.each(Object.entries({ ...outages, ...limits }))('a read gets past %s', async (_, fault) => {
  const failure = fault();
  graphql().reply(200, answer);
  expect(await read()).toEqual({ repository: { id: 'R' } });
  expect(failure.isDone()).toBe(true);
});

test.each(Object.entries(outages))(
  'a write that may have taken effect is not sent again after %s',
  async (_, fault) => {
    fault();
    const second = graphql().reply(200, answer);
    await expect(write('if-limited')).rejects.toMatchObject({ kind: 'unavailable' });
    expect(second.isDone()).toBe(false);
  },
);

test.each(Object.entries(limits))('after %s a write is sent again, unless a wait makes it stale', async (_, fault) => {
  fault();
  fault();
  const second = graphql().reply(200, answer);
  await expect(write('never')).rejects.toMatchObject({ kind: 'rate-limited' });
  expect(second.isDone()).toBe(false);
  expect(await write('if-limited')).toEqual({});
});

test.each([limited, spent])('a limit that resets much later fails at once', async (reply) => {
  graphql().reply(200, reply, inSeconds(3000));
  const second = graphql().reply(200, answer);
  await expect(read()).rejects.toThrow(/rate limit/);
  expect(second.isDone()).toBe(false);
});

test('an outage that lasts is given up on', async () => {
  const outage = graphql().times(4).reply(503);
  await expect(read()).rejects.toMatchObject({ kind: 'unavailable', status: 503 });
  expect(outage.isDone()).toBe(true);
});

test('a bad token is named as the cause, and not shown', async () => {
  graphql().reply(401, { message: 'Bad credentials' });
  await expect(read()).rejects.toThrow(/^GitHub does not accept the token: Bad credentials$/);
});

test.each([403, 404, 422])('a refusal with status %i is not repeated', async (status) => {
  const refusal = nock(origin).get('/repos/acme/shop').times(2).reply(status, { message: 'No.' });
  await expect(connect().rest('GET /repos/{owner}/{repo}', {}, z.unknown())).rejects.toMatchObject({ status });
  expect(refusal.isDone()).toBe(false);
});

test('Enterprise Server is asked at its own path, and its rate limit is waited out too', async () => {
  graphql('/api/graphql').reply(200, limited, inSeconds(5));
  graphql('/api/graphql').reply(200, answer);
  expect(await read(connect(`${origin}/api/v3/`))).toEqual({ repository: { id: 'R' } });
});

test('in a batch, each mutation has its own outcome', async () => {
  graphql().reply(200, { data: { m0: null, m1: {} }, errors: [{ type: 'FORBIDDEN', message: 'No.', path: ['m0'] }] });
  const mutation = { name: 'addComment', input: {} };
  expect(await connect().mutate([mutation, mutation], 'never')).toEqual([
    expect.objectContaining({ kind: 'forbidden' }),
    {},
  ]);
});
