// The session-start hook, as a whole process over an empty Node process.
import { once } from 'node:events';
import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { clean, PLAN_FILE } from '../plan/cases.ts';
import { emptyProcess, hook, memoryRatio, ratio } from './measure.ts';

const phases = (count: number) =>
  Array.from(
    { length: count },
    (_, n) => `- [${n < 50 ? 'x' : n === 50 ? '~' : ' '}] P${n + 1} Step ${n}\n  - [ ] Test it\n`,
  );

export default async function measure(sandbox) {
  const repo = await sandbox.repo({ 'docs/plans/checkout.md': PLAN_FILE });
  await repo.git('switch', '-c', 'checkout/cart');
  await repo.commit({ 'cart.ts': '' });
  await repo.git('switch', '-c', 'checkout/payment');
  repo.write({ 'STATE.md': `${clean}- At: ${await repo.commit({ 'pay.ts': '' })}\n` });
  const large = await sandbox.repo({ 'STATE.md': `## Plan: Large\n${phases(200).join('')}` }, 'large');

  const start = ({ path }) => hook('session-start', { session_id: 'bench', cwd: path, source: 'startup' });
  const row = (name, subject, atMost?) => ({
    name,
    value: ratio(sandbox, subject, { pairs: atMost ? 31 : 9 }),
    unit: 'x',
    atMost,
  });
  const rows = [
    row('SessionStart, plan unchanged', start(repo), 4),
    { name: 'SessionStart, peak memory', value: memoryRatio(sandbox, start(repo)), unit: 'x', atMost: 1.5 },
    row('SessionStart, 200 phases unchanged', start(large), 4),
    row('SessionStart, plan just edited', {
      ...start(repo),
      before: () => appendFileSync(join(repo.path, 'STATE.md'), '\n'),
    }),
  ];

  // It takes every connection and never answers. Each start is made to begin a refresh, which is the worst case.
  const sockets = new Set();
  const silent = createServer((socket) => sockets.add(socket.on('error', () => {}))).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const env = {
    GITHUB_API_URL: `http://127.0.0.1:${silent.address().port}`,
    GITHUB_REPOSITORY: 'acme/shop',
    GH_TOKEN: 'made-up',
  };
  const before = () => {
    // Off the clock: lets the last refresh finish starting, as it would long before another session did.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700);
    for (const name of readdirSync(sandbox.data.path).filter((each) => each.endsWith('.tried')))
      rmSync(join(sandbox.data.path, name));
  };
  const value = ratio(
    sandbox,
    { ...start(repo), env, before },
    { baseline: { ...emptyProcess(sandbox), before }, pairs: 9 },
  );
  rows.push({ name: 'SessionStart, while GitHub hangs', value, unit: 'x', atMost: 4 });
  // The refreshes end at their own deadline, and must do so before the sandbox goes.
  await sleep(21_000);
  for (const socket of sockets) socket.destroy();
  silent.close();
  return rows;
}
