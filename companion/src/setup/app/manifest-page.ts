// GitHub's manifest flow starts with a form that a browser posts, and ends with a redirect. This serves both ends.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface ManifestPage {
  /** For the person to open. */
  url: string;
  /** Settles when GitHub sends the browser back. The browser then waits for one of the two answers. */
  returned: Promise<{ code: string; redirect(url: string): void; show(message: string): void }>;
  close(): void;
}

const escaped = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function send(reply: ServerResponse, status: number, html: string): void {
  reply.writeHead(status, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' });
  reply.end(`<!doctype html>\n<html lang="en"><title>yah</title>\n${html}\n</html>\n`);
}

/** `formUrl` is GitHub's page for a new App of the right account. */
export async function serveManifest(formUrl: string, manifest: object): Promise<ManifestPage> {
  // Any web page can send a browser to a local port. One that does not know this cannot pass off an App of its own.
  const state = randomUUID();
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const form = `<form method="post" action="${escaped(`${formUrl}?state=${state}`)}">
<input type="hidden" name="manifest" value="${escaped(JSON.stringify({ ...manifest, redirect_url: `${origin}/` }))}">
<button>Go on to GitHub, to create the App</button>
</form>
<script>document.forms[0].submit()</script>`;

  let hasReturned = false;
  const returned: ManifestPage['returned'] = new Promise((resolve) => {
    server.on('request', ({ url = '' }, reply) => {
      const query = new URLSearchParams(url.split('?')[1]);
      const code = query.get('code');
      if (query.get('state') !== state) return send(reply, 404, '<p>Open the address that yah init printed.');
      if (hasReturned) return send(reply, 200, '<p>GitHub has answered already. Go back to the terminal.');
      if (!code) return send(reply, 200, form);
      hasReturned = true;
      resolve({
        code,
        redirect: (location) => void reply.writeHead(302, { location, connection: 'close' }).end(),
        show: (message) => send(reply, 500, `<p>${escaped(message)}`),
      });
    });
  });
  // A browser keeps spare connections open, which would keep the command from ending.
  server.on('connection', (socket) => socket.unref());
  return { url: `${origin}/?state=${state}`, returned, close: () => void server.close() };
}
