// The server of `yah board --live`. It listens on loopback, and only reads.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { messageOf, Refusal } from '../../base/errors.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import type { LiveBoard } from './live.ts';
import { boardAsMarkup, livePage, titleOf } from './page.ts';
import type { BoardUpdate } from './updates.ts';

interface HttpReply {
  status?: number;
  type: string;
  body: string | Buffer;
}

/** With any port, so that one forwarded by SSH works. Another site that points its own name at loopback is refused. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

const refusal = (status: number, body: string): HttpReply => ({ status, type: 'text/plain; charset=utf-8', body });
const json = (value: object): HttpReply => ({ type: 'application/json', body: JSON.stringify(value) });
const NOT_FOUND = refusal(404, 'There is no such page. Open the whole address that `yah board --live` printed.');

/** Answers with the page's address. Its random part keeps the machine's other users out, as the logs' own mode does. */
export async function serveBoard(live: LiveBoard, port = 0): Promise<string> {
  // A plan that cannot be read is the command's error, and not the page's.
  await live.current();
  const root = `/${randomBytes(12).toString('hex')}/`;
  // Read now, since an update of the plugin deletes this version's folder.
  const script = await readFile(pluginPath('dist', 'board-page.js'));

  async function answer({ method, headers, url = '' }: IncomingMessage): Promise<HttpReply> {
    if (!LOOPBACK_HOST.test(headers.host ?? ''))
      return refusal(403, 'The board is served only as 127.0.0.1 or localhost.');
    if (method !== 'GET') return refusal(405, 'The board can only be read.');
    if (!url.startsWith(root)) return NOT_FOUND;
    const [route = '', query] = url.slice(root.length).split('?');
    const asked = new URLSearchParams(query);
    if (route === 'follow.js') return { type: 'text/javascript; charset=utf-8', body: script };
    if (route === 'phase') return json(await live.phase(asked.get('label') ?? '', asked.get('cursor') ?? ''));
    if (route === 'picture') {
      const path = await live.picture(asked.get('commit') ?? '', Number(asked.get('index')));
      if (!path) return NOT_FOUND;
      return {
        type: `image/${extname(path).slice(1).toLowerCase().replace('jpg', 'jpeg')}`,
        body: await readFile(path),
      };
    }
    const { board, version } = await live.current();
    if (route === '') return { type: 'text/html; charset=utf-8', body: livePage(board, version) };
    if (route !== 'board') return NOT_FOUND;
    const changed = asked.get('version') !== version && { board: boardAsMarkup(board), title: titleOf(board) };
    return json({ version, ...changed } satisfies BoardUpdate);
  }

  const server = createServer(async (request, response) => {
    const { status = 200, type, body } = await answer(request).catch((error) => refusal(500, messageOf(error)));
    response.writeHead(status, { ...HEADERS, 'content-type': type }).end(body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw new Refusal(`Port ${port} cannot be used (${error.code}). Pass another with --port, or leave it out.`);
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${root}`;
}
