// As much of `fetch` as the GitHub client uses. Node's own compiles a WebAssembly parser at its first call, which takes
// five times as long as starting Node.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { gunzipSync } from 'node:zlib';
import type { Fetch, Reply } from '../../../../action/src/github/transport.ts';

const MOST_REDIRECTS = 20;

export const httpFetch: Fetch = (url, init) =>
  send(new URL(url), init, 0).catch((error: NodeJS.ErrnoException) => {
    init.signal?.throwIfAborted();
    // When every address of a host refuses, Node's error has a code and no message.
    throw error.message ? error : new Error(error.code);
  });

async function send(url: URL, init: Parameters<Fetch>[1], redirects: number): Promise<Reply> {
  const { method, signal, headers } = init;
  const { request } = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
  const sent = request(url, { method, signal, headers: { ...headers, 'accept-encoding': 'gzip' } }).end(init.body);
  // A failure after the headers also ends the body, and is reported from there.
  const [response] = (await once(
    sent.on('error', () => {}),
    'response',
  )) as [IncomingMessage];
  const { statusCode: status = 0, headers: received } = response;
  const bytes = Buffer.concat(await response.toArray());

  // A renamed repository redirects, and so does the download of a log, to a host that must not get the token.
  if (received.location && [301, 302, 303, 307, 308].includes(status)) {
    if (redirects === MOST_REDIRECTS) throw new Error('too many redirects');
    const target = new URL(received.location, url);
    const { authorization: _, ...withoutToken } = headers;
    const asRead = (status === 303 || (status < 303 && method === 'POST')) && { method: 'GET', body: undefined };
    return send(
      target,
      { ...init, ...asRead, headers: target.origin === url.origin ? headers : withoutToken },
      redirects + 1,
    );
  }
  return {
    status,
    headers: Object.entries(received).map(([name, value]): [string, string] => [name, String(value)]),
    arrayBuffer: async () =>
      new Uint8Array(received['content-encoding'] === 'gzip' && bytes.length > 0 ? gunzipSync(bytes) : bytes).buffer,
  };
}
