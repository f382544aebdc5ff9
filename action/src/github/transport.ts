import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/core';
import { GraphqlResponseError, withCustomRequest } from '@octokit/graphql';
import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import Bottleneck from 'bottleneck/light.js';
import { failureOfRequest } from './errors.ts';

const TIMEOUT_MS = 30_000;
const RETRIES = 3;
const NOT_MODIFIED = 304;
const LONGEST_WAIT_SECONDS = 120;
/** GitHub allows 80 content writes a minute. */
const WRITES_IN_A_BURST = 40;

/** The part of `fetch` that is used here. */
export type Fetch = (
  url: string,
  init: { method: string; headers: Record<string, string>; body?: string; signal?: AbortSignal },
) => Promise<Reply>;

interface Reply {
  status: number;
  headers: Iterable<[string, string]>;
  arrayBuffer(): Promise<ArrayBuffer>;
}

export interface TransportOptions {
  token: string;
  apiUrl: string;
  fetch?: Fetch;
  /** How long a second of waiting lasts. */
  secondMs?: number;
}

/**
 * When a failed request may be sent again: `always` if a second copy does no harm, `if-limited` if it must take
 * effect at most once, and `never` if it was decided on a read that any wait would make stale.
 */
export type Repeat = 'always' | 'if-limited' | 'never';

interface Sending {
  repeat: Repeat;
  writes: number;
}

export interface Transport {
  send(route: string, parameters: object, options: Sending): Promise<unknown>;
  /** Gives `{ data, errors }`, since part of an answer is often enough. */
  graph(query: string, variables: object, options: Sending): Promise<unknown>;
  /** A read's ETag, if the server gives one. GitHub does not count a request whose tag is still `known`. */
  etag(route: string, parameters: object, known?: string): Promise<string | undefined>;
  pause(seconds: number): Promise<void>;
  /** Counts requests and pauses. While it is unchanged, the last read is as fresh as a read can be. */
  activityCount(): number;
}

export function openTransport({ token, apiUrl, fetch: given, secondMs = 1000 }: TransportOptions): Transport {
  let activityCount = 0;
  let secondsOwed = 0;
  let burst = 0;

  const onLimit = (seconds: number, options: { request: object }, _: unknown, retries: number) => {
    if (seconds > LONGEST_WAIT_SECONDS) return false;
    if ('repeat' in options.request && options.request.repeat !== 'never') return retries < RETRIES;
    secondsOwed = seconds;
    return false;
  };
  // The plugin's own groups leave a second between any two GraphQL calls, reads included.
  const unspaced = new Bottleneck.Group({ maxConcurrent: 1 });
  const octokit = new (Octokit.plugin(throttling, retry))({
    auth: token,
    baseUrl: apiUrl,
    userAgent: 'yah',
    request: { fetch: (...request: Parameters<Fetch>) => fetchWhole(given ?? fetch, ...request) },
    retry: {
      retries: RETRIES,
      retryAfterBaseValue: secondMs,
      doNotRetry: [400, 401, 403, 404, 405, 409, 410, 422, 429, 451],
    },
    throttle: {
      retryAfterBaseValue: secondMs,
      write: unspaced,
      notifications: unspaced,
      onRateLimit: onLimit,
      onSecondaryRateLimit: onLimit,
    },
  });

  async function pause(seconds: number) {
    activityCount++;
    burst = Math.max(0, burst - seconds);
    if (secondMs > 0) await sleep(seconds * secondMs);
  }

  async function paced<T>({ repeat, writes }: Sending, call: (request: object) => Promise<T>): Promise<T> {
    // Waiting is done before the next read, never between a read and the write that it decided.
    const owed = Math.max(secondsOwed, burst - WRITES_IN_A_BURST);
    if (owed > 0 && repeat !== 'never') {
      secondsOwed = 0;
      await pause(owed);
    }
    activityCount++;
    burst += writes;
    try {
      // Any other count given here would make the retry plugin repeat refusals too.
      return await call(repeat === 'always' ? { repeat } : { repeat, retries: 0 });
    } catch (error) {
      throw failureOfRequest(error);
    }
  }

  // Enterprise Server has GraphQL at /api/graphql, and the throttling plugin knows a call by the path `/graphql`.
  const graphql = withCustomRequest(octokit.request.defaults({ baseUrl: apiUrl.replace(/\/api\/v3$/, '/api') }));
  return {
    pause,
    activityCount: () => activityCount,
    send: (route, parameters, options) =>
      paced(options, async (request) => (await octokit.request(route, { ...parameters, request })).data),
    graph: (query, variables, options) =>
      paced(options, async (request) => {
        try {
          return { data: await graphql(query, { ...variables, request }) };
        } catch (error) {
          if (error instanceof GraphqlResponseError) return error.response;
          throw error;
        }
      }),
    etag: (route, parameters, known) =>
      paced({ repeat: 'if-limited', writes: 0 }, async (request) => {
        try {
          const headers = known ? { 'if-none-match': known } : {};
          return (await octokit.request(route, { ...parameters, headers, request })).headers.etag;
        } catch (error) {
          if (error instanceof Error && 'status' in error && error.status === NOT_MODIFIED) return known;
          throw error;
        }
      }),
  };
}

/** Octokit takes a body that was cut off for an empty one, so it is read here, where a failure is a failure. */
async function fetchWhole(send: Fetch, ...[url, init]: Parameters<Fetch>) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const failed = (error: unknown) => {
    // Octokit repeats a request that timed out, but not one whose error is named AbortError, as node-fetch's is.
    throw signal.reason ?? error;
  };
  const response = await send(url, { ...init, signal }).catch(failed);
  const [body, headers] = [await response.arrayBuffer().catch(failed), new Map(response.headers)];
  const text = async () => new TextDecoder().decode(body);
  // GitHub's newer word for a spent GraphQL allowance, which the throttling plugin would take for an answer.
  const isSpent = headers.get('x-ratelimit-remaining') === '0' && (await text()).includes('"type":"RATE_LIMIT"');
  // Not a Response, since the first use of that class loads all of Node's own `fetch`.
  return { status: isSpent ? 403 : response.status, headers, text, arrayBuffer: async () => body };
}
