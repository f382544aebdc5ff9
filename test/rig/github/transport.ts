// Two ways to reach the API: a loopback server, and a `fetch` that stays in this process.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export async function listen(hub, handle) {
  const server = createServer(async (incoming, reply) => {
    try {
      const { method, headers } = incoming;
      const answer = await handle({ method, headers, url: new URL(incoming.url, hub.url), text: await text(incoming) });
      if (answer.broken === 'reset') incoming.socket.destroy();
      else if (!answer.broken) reply.writeHead(answer.status, answer.headers).end(answer.text);
    } catch (error) {
      if (error.code !== 'ECONNRESET') hub.problems.push(error);
      incoming.socket.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

export const fetchFrom = (handle) =>
  async function fetch(address, { method = 'GET', headers, body, signal, redirect } = {}) {
    signal?.throwIfAborted();
    const answer = await handle({
      method,
      url: new URL(address),
      headers: Object.fromEntries(new Headers(headers)),
      text: body,
    });
    if (answer.broken === 'reset') throw new TypeError('fetch failed', { cause: new Error('other side closed') });
    if (answer.broken) {
      await (signal ? signal.aborted || once(signal, 'abort') : new Promise(() => {}));
      throw signal.reason;
    }
    if (answer.status === 302 && redirect !== 'manual') return fetch(answer.headers.location, { signal });
    return Object.defineProperty(new Response(answer.text, answer), 'url', { value: String(address) });
  };
