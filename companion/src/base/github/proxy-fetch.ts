// A bundle of its own: it is as large as the rest of the GitHub client, and few machines need it.
import { fetch, ProxyAgent, type RequestInit } from 'undici';

export function fetchThrough(proxy: string) {
  const dispatcher = new ProxyAgent(proxy);
  return (url: string, init: RequestInit) => fetch(url, { ...init, dispatcher });
}
