// The live board's server, asked over HTTP.
import { once } from 'node:events';
import { appendFileSync, symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkoutKey } from '../../../companion/src/base/config/data-folder.ts';
import { findCheckout } from '../../../companion/src/base/git/checkout.ts';
import { evidenceFolder } from '../../../companion/src/proof/store.ts';
import { planKey, recordSpend } from '../../../companion/src/run/records/spend.ts';
import { dataFolderForTest, sandboxForTest } from '../../rig/for-test.ts';
import { serveLive } from './serve.ts';

const SECRET = 'made-up-Zq81xW7p3';

async function served() {
  const sandbox = sandboxForTest();
  const data = dataFolderForTest(sandbox);
  const policy = 'commands:\n  test: echo drawn > "$YAH_EVIDENCE/cart.png"\n';
  const repo = await sandbox.repo({ '.gitignore': '.env\nSTATE.md\n', '.github/yah.yml': policy });
  const state = `## Plan: Shop\n- [~] P1 Use ${SECRET} | branch shop/p1\n- [ ] P10 Emails\n`;
  repo.write({ '.env': `API_TOKEN=${SECRET}\n`, 'STATE.md': state });
  const checkout = findCheckout(repo.path);
  const plan = planKey(checkout, { title: 'Shop' });
  const recordRun = (stem: string) => recordSpend({ type: 'run', id: `id ${stem}`, at: 1, project: 'shop', plan });
  const start = async () => {
    const live = await serveLive(repo);
    onTestFinished(live.stop);
    return live;
  };
  return { sandbox, data, repo, checkout, recordRun, start };
}

async function statusOf(url: string, options = {}) {
  const [response] = await once(get(url, options), 'response');
  return response.resume().statusCode;
}

test("it answers only at its own address, only under loopback's names, and only reads", async () => {
  const { repo, start } = await served();
  const { url } = await start();
  const { origin, port, pathname } = new URL(url);
  expect(origin).toBe(`http://127.0.0.1:${port}`);
  const withHost = (host: string) => statusOf(url, { headers: { host } });
  const hosts = [`localhost:${port}`, `shop.example:${port}`, `127.0.0.1.shop.example:${port}`];
  expect(await Promise.all(hosts.map(withHost))).toEqual([200, 403, 403]);
  expect(await statusOf(url, { method: 'POST' })).toBe(405);
  for (const path of ['/', '/board', `${pathname}../.env`, `${pathname}picture?commit=../../..&index=0`])
    expect(await statusOf(origin, { path }), path).toBe(404);

  const second = await repo.yah(['board', '--port', port]);
  expect(second.stderr).toContain(`Port ${port} cannot be used (EADDRINUSE)`);
  expect(second.exitCode).toBe(1);
});

test("a phase's log spans runs, old and new, comes in whole lines, and is masked like the board", async () => {
  const { data, sandbox, repo, recordRun, start } = await served();
  data.write({
    'runs/old.log': `[yah] P1: used ${SECRET}\n[yah] P10: is another phase\n`,
    'runs/new.trace': '{"at":1,"text":"judge P1: <b>pass</b>"}\n{"at":2,"te',
  });
  sandbox.at(sandbox.root).write({ 'private.log': 'P1: outside the runs folder\n' });
  for (const stem of [join(data.path, 'runs/old'), join(sandbox.root, 'private'), join(data.path, 'runs/new')])
    recordRun(stem);
  const live = await start();
  const linesOf = ({ log }) => [...log.matchAll(/<span>(.*?)<\/span>/g)].map(([, text]) => text);
  const first = await live.ask('phase', { label: 'P1' });
  expect(linesOf(first)).toEqual(['P1: used [masked]', 'judge P1: &#60;b&#62;pass&#60;/b&#62;']);
  appendFileSync(join(data.path, 'runs/new.trace'), 'xt":"P1 is built"}\n');
  const second = await live.ask('phase', { label: 'P1', cursor: first.cursor });
  expect([linesOf(second), second.isLogNew]).toEqual([['P1 is built'], false]);

  for (const page of [first.head, await (await fetch(live.url)).text(), (await repo.yah(['board', '--html'])).stdout]) {
    expect(page).toContain('Use [masked]');
    expect(page).not.toContain(SECRET);
  }
});

test("a proof's pictures are served, but no link among them, and the proof does not pass for a later commit's", async () => {
  const { repo, checkout, start } = await served();
  await repo.git('switch', '--create', 'shop/p1');
  const commit = await repo.commit({ 'cart.js': 'export {};\n' });
  expect((await repo.yah(['prove'])).all).toContain('PROVEN');
  symlinkSync(join(repo.path, '.env'), join(evidenceFolder(checkout, commit), 'link.png'));
  const live = await start();
  expect((await live.ask('phase', { label: 'P1' })).head).toContain(`Proven at ${commit.slice(0, 7)}`);
  const picture = (index: number) => fetch(`${live.url}picture?commit=${commit}&index=${index}`);
  expect(await (await picture(0)).text()).toBe('drawn\n');
  expect((await picture(1)).status).toBe(404);

  await repo.commit({ 'cart.js': 'broken' });
  expect((await repo.yah(['board'])).stdout).not.toContain('+ Proven');
});

test('the board is sent again only when it has changed', async () => {
  const { repo, start } = await served();
  const live = await start();
  const { version } = await live.ask('board');
  expect(await live.ask('board', { version })).toEqual({ version });
  repo.write({ 'STATE.md': '## Plan: Shop\n- [ ] P1 Cart (you)\n' });
  await expect.poll(async () => (await live.ask('board', { version })).title, { timeout: 30_000 }).toBe('(1) Shop');
});

test('the board of a run that was killed says how to go on', async () => {
  const { data, repo, checkout } = await served();
  data.write({ [`runs/${checkoutKey(checkout)}.pid`]: JSON.stringify({ pid: 2 ** 30, target: 'plan' }) });
  expect((await repo.yah(['board', '--offline'])).stdout).toContain('Run: plan died. Go on with `yah run --continue`.');
});
