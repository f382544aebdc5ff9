import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { gptScene, imagesIn } from './scene.ts';

// The page asks for a different picture at each width, which shows how it was laid out.
const PAGE = `<!doctype html><h1>Cart</h1><style>
@media (width: 375px) and (height: 812px) { h1 { background: url(/phone) } }
@media (width: 1440px) and (height: 900px) { h1 { background: url(/desktop) } }</style>`;

test('a page is shot at both sizes for GPT, and a missing or stopped one is refused', async () => {
  const asked = [];
  const server = createServer(({ url }, reply) => {
    asked.push(url);
    if (url === '/hang-up') reply.destroy();
    else reply.writeHead(url === '/cart' ? 200 : 404, { 'content-type': 'text/html' }).end(PAGE);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { gpt, requests } = await gptScene([{ text: 'The total is missing.' }]);
  const env = { YAH_BROWSER: which.sync('chromium') };
  const critique = (path: string) => gpt(['critique', '--url', `127.0.0.1:${server.address().port}${path}`], { env });

  expect((await critique('/cart')).all).toMatch(
    /^The total is missing.*Image: .*375x812\.png\nImage: .*1440x900\.png$/s,
  );
  const sizes = imagesIn(requests()[0]).map((png) => `${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`);
  expect(sizes).toEqual(['375x812', '1440x900']);
  expect(asked).toEqual(expect.arrayContaining(['/phone', '/desktop']));

  expect((await critique('/gone')).stderr).toContain('answered 404');
  expect((await critique('/hang-up')).stderr).toContain('did not answer');
  expect(requests()).toHaveLength(1);
});
