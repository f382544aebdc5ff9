// One request from arrival to answer: who asks, the faults a test has planned, the rate limit, then GraphQL or REST.
import { createHash } from 'node:crypto';
import { executeGraphql, prepare } from './graph/execute.ts';
import { appOfJwt } from './model/apps.ts';
import { noticePushes } from './model/branches.ts';
import { GitHubError } from './model/errors.ts';
import { answerRest } from './rest/router.ts';

const failure = (status, message, headers = {}) => ({ status, headers, body: { message, status: String(status) } });

function rateLimited(request, reset: number) {
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(reset) };
  const message = 'API rate limit exceeded';
  if (request.query) return { status: 200, headers, body: { errors: [{ type: 'RATE_LIMITED', message }] } };
  return failure(403, message, headers);
}

/** GitHub does not count a conditional request that it answers with 304. */
function unlessKnown(request, answer) {
  if (request.method !== 'GET' || answer.status !== 200) return answer;
  const etag = `W/"${createHash('sha256').update(JSON.stringify(answer.body)).digest('hex')}"`;
  if (request.knownTag !== etag) return { ...answer, headers: { ...answer.headers, etag } };
  request.cost = 0;
  return { status: 304, headers: { etag } };
}

function viewerOf(hub, { url, headers }) {
  // A log's address is signed, and a manifest's code is a credential itself.
  if (/\/(job-logs|app-manifests)\//.test(url.pathname)) return { login: 'anyone' };
  const token = headers.authorization?.replace(/^(token|bearer) /i, '');
  const app = appOfJwt(hub, token);
  if (app) return { login: app.slug, permissions: {}, app };
  const holder = hub.tokens.get(token);
  return holder?.endsAt < hub.now() ? undefined : holder;
}

export function createApi(hub) {
  const requests = [];
  const allowances = new Map();
  let [faults, before, after] = [[], [], []];

  /** Brings the model up to date with real pushes and with GitHub's background work. */
  function catchUp(options?) {
    noticePushes(hub, options);
    for (const work of hub.later.splice(0)) work();
  }

  function allowanceOf(viewer, request) {
    const key = `${viewer.login} ${Boolean(request.query)}`;
    const seconds = Math.floor(hub.now() / 1000);
    if (!(allowances.get(key)?.reset > seconds)) {
      const limit = hub.rateLimit ?? (viewer.login === 'github-actions' ? 1000 : 5000);
      allowances.set(key, { limit, used: 0, remaining: limit, reset: seconds + 3600 });
    }
    return allowances.get(key);
  }

  function serve(viewer, request, url, failField?) {
    if (!viewer) return failure(401, 'Bad credentials');
    const allowance = allowanceOf(viewer, request);
    if (allowance.remaining <= 0) return rateLimited(request, allowance.reset);
    request.allowance = allowance;
    const context = { hub, viewer, request };
    try {
      catchUp();
      return request.query
        ? { status: 200, body: executeGraphql(context, request.prepared, failField) }
        : unlessKnown(request, answerRest(context, url));
    } catch (error) {
      if (error instanceof GitHubError) return failure(error.status, error.message);
      hub.problems.push(error);
      return failure(501, error.message);
    } finally {
      allowance.used += request.cost;
      allowance.remaining -= request.cost;
    }
  }

  function takeFault(request) {
    const fault = faults.find((each) => each.times > 0 && each.when(request) && each.skip-- <= 0);
    if (fault) fault.times -= 1;
    return fault;
  }

  function disturb(fault, request, answer) {
    const { retryAfter = 1, field } = fault;
    if (typeof fault.with === 'number') return failure(fault.with, fault.message ?? 'Server Error');
    switch (fault.with) {
      case 'rate-limit':
        return rateLimited(request, Math.floor(hub.now() / 1000) + retryAfter);
      case 'secondary-limit':
        return failure(403, 'You have exceeded a secondary rate limit.', { 'retry-after': String(retryAfter) });
      case 'partial':
        return answer(field ?? 'commits');
      case 'lost-reply':
        answer();
        return failure(504, "We couldn't respond to your request in time.");
      case 'reset':
      case 'hang':
        return { broken: fault.with };
      default:
        throw new Error(`There is no fault called ${fault.with}.`);
    }
  }

  function describe({ method, url, headers, text }, viewer) {
    const body = text ? JSON.parse(text) : undefined;
    const prefix = new URL(hub.url).pathname.replace(/\/$/, '');
    const isGraphql = url.pathname === `${prefix.replace(/\/v3$/, '')}/graphql`;
    const path = url.pathname.startsWith(prefix) ? url.pathname.slice(prefix.length) : url.pathname;
    const request = {
      number: requests.length + 1,
      method,
      path,
      body,
      login: viewer?.login,
      accept: headers.accept ?? '',
      knownTag: headers['if-none-match'],
      cost: 1,
    };
    if (!isGraphql)
      return {
        ...request,
        fields: [],
        write: method !== 'GET',
        misplaced: path === '/graphql' || !url.pathname.startsWith(prefix),
      };
    const prepared = prepare(body.query, hub);
    const { fields, write } = prepared;
    Object.assign(request, { path: '/graphql', query: body.query, variables: body.variables, fields, write });
    // Hidden, so that a failed assertion on a request does not print its syntax tree.
    return Object.defineProperty(request, 'prepared', { value: prepared });
  }

  /** Answers `{ status, headers, text }`, or `{ broken }` when there is to be no answer. */
  async function handle(incoming) {
    const viewer = viewerOf(hub, incoming);
    const request = describe(incoming, viewer);
    requests.push(request);
    for (const hook of before) await hook(request);

    const answer = (failField?) =>
      request.misplaced ? failure(404, 'Not Found') : serve(viewer, request, incoming.url, failField);
    const fault = takeFault(request);
    const { status, body, headers, broken } = fault ? disturb(fault, request, answer) : answer();
    Object.assign(request, { status, fault: fault?.with, errors: body?.errors });
    for (const hook of after) await hook(request);
    if (broken) return { broken };

    const limits = Object.entries(request.allowance ?? {}).map(([name, value]) => [
      `x-ratelimit-${name}`,
      String(value),
    ]);
    const plain = typeof body === 'string';
    const standing = {
      'content-type': `${plain ? 'text/plain' : 'application/json'}; charset=utf-8`,
      date: new Date(hub.now()).toUTCString(),
      ...(hub.enterprise && { 'x-github-enterprise-version': '3.19.0' }),
    };
    return {
      status,
      headers: { ...standing, ...Object.fromEntries(limits), ...headers },
      text: plain ? body : JSON.stringify(body),
    };
  }

  const controls = {
    requests,
    /**
     * Spoils the next `times` requests that `when` accepts, after letting `skip` of them by. `with` is an HTTP status,
     * 'rate-limit', 'secondary-limit' (both take `retryAfter`), 'partial' (one GraphQL `field` fails),
     * 'lost-reply' (the request takes effect, then times out), 'reset' or 'hang'.
     */
    fail(fault) {
      faults.push({ when: () => true, skip: 0, times: 1, ...fault });
    },
    /** Runs, and is awaited, before each request takes effect. */
    before(hook) {
      before.push(hook);
    },
    /** Runs, and is awaited, after each request has taken effect and before its answer leaves. */
    after(hook) {
      after.push(hook);
    },
    /** Drops every planned fault and hook. */
    heal() {
      [faults, before, after] = [[], [], []];
    },
  };
  return { handle, catchUp, controls };
}
