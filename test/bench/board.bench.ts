// The live board and the pane: for 10 phases and 5,000 lines of log, and for ten times both. Every phase has a branch and a proof.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { findCheckout } from '../../companion/src/base/git/checkout.ts';
import { proofSlot } from '../../companion/src/proof/store.ts';
import { planKey } from '../../companion/src/run/records/spend.ts';
import { serveLive } from '../session/board/serve.ts';
import { atTwoSizes, cpuTimeOf, emptyProcess, median, timeOf, yah } from './measure.ts';

const LINES_A_PHASE = 500;
const ROUNDS = 7;

async function project(sandbox, phases: number) {
  const repo = await sandbox.repo({ '.gitignore': 'STATE.md\n' }, `shop-${phases}`);
  const checkout = findCheckout(repo.path);
  const labels = Array.from({ length: phases }, (_, index) => `P${index + 1}`);
  await repo.run('sh', [
    '-c',
    'for p; do git switch -qc shop/$p && git commit -q --allow-empty -m $p; done',
    'sh',
    ...labels,
  ]);
  for (const head of (await repo.git('rev-list', 'main..HEAD')).split('\n')) {
    const facts = { size: { files: 1, added: 9, removed: 0 }, ran: { first: ['npm test'], count: 1 } };
    proofSlot(checkout, head).write({ head, mergeBase: head, outcome: 'proven', objections: [], facts, pictures: [] });
  }
  repo.write({
    'STATE.md': `## Plan: Shop\n${labels.map((label) => `- [x] ${label} Part | branch shop/${label}\n`).join('')}`,
  });
  const stem = join(sandbox.data.path, 'runs', `shop-${phases}`);
  const entry = (label: string) =>
    JSON.stringify({ at: Date.now(), text: `${label} Bash npx vitest run test/cart/total.test.ts` });
  sandbox.data.write({ [`${stem}.trace`]: labels.map((label) => `${entry(label)}\n`.repeat(LINES_A_PHASE)).join('') });
  const run = { type: 'run', id: `id ${stem}`, at: 1, project: 'shop', plan: planKey(checkout, { title: 'Shop' }) };
  appendFileSync(join(sandbox.data.path, 'runs', 'spend.jsonl'), `${JSON.stringify(run)}\n`);
  return repo;
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Milliseconds for each kind of request, to a server that has just started. */
async function requestsTo(repo, round: number) {
  const live = await serveLive(repo);
  try {
    const { version } = await live.ask('board');
    const quiet = await timed(() => live.ask('board', { version }));
    const log = await timed(async () =>
      assert.equal((await live.ask('phase', { label: 'P2' })).log.split('<li').length, LINES_A_PHASE + 1),
    );
    repo.write({ 'STATE.md': repo.read('STATE.md').replace(/P1 \w+/, `P1 Round${round}`) });
    const change = await timed(async () =>
      assert.match((await live.ask('board', { version })).board, RegExp(`Round${round}`)),
    );
    return {
      'a poll when nothing changed': quiet,
      "opening a phase's log": log,
      'an update after the plan changed': change,
    };
  } finally {
    await live.stop();
  }
}

export default async function measure(sandbox) {
  const [usual, large] = [await project(sandbox, 10), await project(sandbox, 100)];
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push([
      timeOf(sandbox, emptyProcess(sandbox)),
      await requestsTo(usual, round),
      await requestsTo(large, round),
    ]);
  const pane = ({ path }) => ({ ...yah('board', '--offline', '--pane'), cwd: path });
  return [
    ...Object.keys(rounds[0][1]).map((kind) => ({
      name: `Live board: ${kind}`,
      value: median(rounds.map(([empty, small]) => small[kind] / empty)),
      unit: 'x',
      atTenTimes: median(rounds.map(([, small, big]) => big[kind] / small[kind])),
    })),
    {
      name: 'The pane: an update, processor time',
      ...atTwoSizes(sandbox, pane(usual), pane(large), { clock: cpuTimeOf }),
    },
  ];
}
