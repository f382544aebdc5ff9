// A bundle of its own: it is as large as the rest of the GitHub client, and few machines need it.
import { HttpClient } from '@actions/http-client';
import { fetch, type RequestInit } from 'undici';

/** A `fetch` that honours HTTPS_PROXY and NO_PROXY for this address. */
export function fetchFor(apiUrl: string) {
  const dispatcher = new HttpClient().getAgentDispatcher(apiUrl);
  return (url: string, init: RequestInit) => fetch(url, { ...init, dispatcher });
}
