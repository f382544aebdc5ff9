// The real bd, behind a script that notes each call.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { forgetServer, startBeadsDatabase } from '../rig/beads.ts';
import { sandboxForTest } from '../rig/for-test.ts';
import { bash, finish } from '../rig/slices.ts';
import { building, scene } from '../run/scene.ts';

const PLAN = `# Shop

### P1 Cart
Branch: shop/p1
Done when: the cart exists.

### P2 Payment
Branch: shop/p2
Done when: a card pays.
`;

let database;
let projects = 0;
beforeAll(async () => {
  database = await startBeadsDatabase();
});
afterAll(() => database.close());

async function initBeads(sandbox, repo) {
  const log = join(sandbox.root, 'bd.log');
  // Like bd 1.3, which is not packaged, the script closes an issue that has an open child only with --force.
  const real = `'${which.sync('bd')}'`;
  const script = `#!/bin/bash
[ "$1" = hooks ] || echo "$1" >> '${log}'
if [[ $1 = update && " $* " = *" --status=closed "* ]]; then
  [ "\${!#}" = --force ] && exec ${real} "\${@:1:$#-1}"
  if ${real} list --parent="$2" --json | grep -q '"id"'; then
    echo "cannot close $2: 1 open child issue(s); close children first or use --force to override" >&2
    exit 1
  fi
fi
exec ${real} "$@"
`;
  sandbox.at(sandbox.bin).write({ bd: script });
  await sandbox.run('chmod', ['+x', join(sandbox.bin, 'bd')]);
  Object.assign(sandbox.env, database.env);
  const bd = async (...args: string[]) => (await repo.run('bd', args, { reject: true })).stdout;
  await bd('init', `--prefix=shop${++projects}`, `--server-port=${database.env.BEADS_DOLT_SERVER_PORT}`);
  return {
    bd,
    create: (...args: string[]) => bd('create', '--silent', ...args),
    list: async () => JSON.parse(await bd('list', '--all', '--json')),
    /** The subcommands since it was last asked. */
    calls() {
      const calls = readFileSync(log, 'utf8').split('\n').filter(Boolean);
      sandbox.at(sandbox.root).write({ 'bd.log': '' });
      return calls;
    },
  };
}

async function shop() {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo({ 'plan.md': PLAN, '.github/yah.yml': 'commands: { test: "true" }\n' });
  const yah = async (...args: string[]) => (await repo.yah(args, { reject: true })).stdout;
  const show = async () => JSON.parse(await yah('plan', 'show', '--json'));
  return { sandbox, repo, yah, show, ...(await initBeads(sandbox, repo)) };
}

const titled = (beads, title: string) => beads.find((bead) => bead.title === title);

test('a plan is an epic with a bead for each phase, and the daily loop keeps them true', async () => {
  const { repo, yah, show, bd, create, list, calls } = await shop();
  await yah('plan', 'adopt', 'plan.md');
  const adopted = await list();
  const [epic, cart] = ['Shop', 'P1 Cart'].map((title) => titled(adopted, title));
  expect(epic).toMatchObject({ issue_type: 'epic', spec_id: 'plan.md', labels: ['plan'] });
  expect(cart).toMatchObject({ parent: epic.id, status: 'in_progress', notes: 'Start P1: Cart', labels: ['phase'] });
  expect(titled(adopted, 'P2 Payment')).toMatchObject({ status: 'open', metadata: { branch: 'shop/p2' } });
  expect(await yah('plan', 'check', '--strict')).toContain('is sound');

  await bd('update', cart.id, '--append-notes=Ask about tax.');
  await create(`--parent=${cart.id}`, '--title=Add the total', '--no-inherit-labels');
  const approval = await create('--title=Approve the copy', '--labels=human');
  const hostile = '--status=closed $(touch pwned) `id` "é" | branch main';
  await yah('switch');
  repo.write({ 'cart.js': '' });
  await repo.yah(['wrap', '--stdin'], { input: `Add the cart\nNext: ${hostile}\nTick: total\n`, reject: true });
  expect(titled(await list(), 'P1 Cart')).toMatchObject({ status: 'in_progress', notes: `${hostile}\nAsk about tax.` });

  calls();
  const where = await yah('where');
  expect(calls()).toEqual(['list']);
  expect(where).toContain('PHASE  P1 Cart (1/1 tasks)');
  expect(where).toContain(`NEXT   ${hostile}\n`);
  expect(where).toContain(`YOU    ${approval} Approve the copy`);
  const status = await repo.hook('statusline', { cwd: repo.path, workspace: { current_dir: repo.path } });
  expect(status.stdout).toContain('P1');
  expect(calls()).toEqual([]);

  await repo.commit({ 'cart.js': '// more' });
  expect((await repo.hook('session-start', { cwd: repo.path })).stdout).toContain('stale: 1 commit since');
  await bd('label', 'remove', approval, 'human');
  expect((await repo.hook('session-start', { cwd: repo.path })).stdout).not.toContain('Approve the copy');

  await yah('wrap', '--done', '--message=Finish the cart', '--next=Add the form');
  expect(await show()).toMatchObject({ phases: [{ status: 'closed' }, { status: 'doing' }], next: 'Add the form' });
  await yah('plan', 'close', 'P2');
  expect(await yah('plan', 'show')).toContain('plan done');
  expect(['STATE.md', 'pwned'].filter((file) => existsSync(join(repo.path, file)))).toEqual([]);
});

test("another planner's ticks and tasks become beads, and a phase closes over an open one", async () => {
  const { repo, yah, show, calls } = await shop();
  repo.write({ 'tasks.md': '- [x] 1. Cart\n  - [x] 1.1 Total\n- [ ] 2. Pay\n  - [x] 2.1 Card\n  - [ ] 2.2 Cash\n' });
  await yah('plan', 'adopt', 'tasks.md');
  const pay = { subtasks: [{ title: '2.1 Card', status: 'closed' }, { status: 'open' }] };
  expect(await show()).toMatchObject({
    phases: [{ status: 'closed' }, { status: 'doing', ...pay }],
    next: 'Start P2: Pay',
  });
  calls();
  await yah('plan', 'close', 'P2');
  expect(calls().filter((call) => call === 'update')).toHaveLength(2);
  expect((await show()).phases[1]).toMatchObject({ status: 'closed', ...pay });
});

test('a revision keeps the beads of the phases that stay, and deletes none', async () => {
  const { repo, yah, show, list } = await shop();
  await yah('plan', 'adopt', 'plan.md');
  await yah('plan', 'set', 'P1', 'pr', '12');
  const cart = titled(await list(), 'P1 Cart');
  repo.write({ 'plan.md': '# Shop\n\n### P1: --Keys, "quoted" (you)\n\n### P2 Cart\nBranch: shop/p1\nBase: main\n' });
  await yah('plan', 'adopt', 'plan.md');
  expect((await show()).phases).toMatchObject([
    { label: 'P1', title: '--Keys, "quoted"', waitsOnYou: true },
    { label: 'P2', title: 'Cart', status: 'doing', pr: 12, base: 'main' },
  ]);
  const beads = await list();
  expect(titled(beads, 'P2 Cart').id).toBe(cart.id);
  expect(titled(beads, 'P2 Payment').status).toBe('closed');

  await yah('plan', 'follow-up', '--you', 'é'.repeat(400));
  expect((await list()).find(({ labels }) => labels.includes('follow-up'))).toMatchObject({
    description: 'é'.repeat(400),
    labels: ['follow-up', 'human'],
  });
});

test('without a plan epic, beads are tasks; a plan in STATE.md wins over an epic', async () => {
  const { repo, yah, create, bd } = await shop();
  const backlog = await create('--type=epic', '--title=Backlog');
  await create(`--parent=${backlog}`, '--title=Tidy the logs');
  const flaky = await create('--title=Flaky test');
  await bd('update', flaky, '--status=in_progress');
  repo.write({ 'STATE.md': '## Follow-ups\n- [ ] Rename it\n- [ ] Pay the bill (you)\n' });
  // More than the 50 that bd lists by default.
  const many = Array.from({ length: 60 }, (_, at) => ({
    id: `${flaky}x${at}`,
    title: `Task ${at}`,
    status: 'open',
    issue_type: 'task',
  }));
  repo.write({ 'many.jsonl': many.map((bead) => `${JSON.stringify(bead)}\n`).join('') });
  await bd('import', 'many.jsonl');
  const where = await yah('where');
  expect(where).toContain(`DOING  ${flaky} Flaky test`);
  expect(where).toContain('TASKS  62 open, no plan');
  expect(where).toContain('YOU    STATE.md:3 Pay the bill');

  const epic = await create('--type=epic', '--title=By hand');
  await create(`--parent=${epic}`, '--title=P1 First', '--notes=Begin here');
  expect(await yah('where')).toContain('NEXT   Begin here');
  repo.write({ 'STATE.md': '## Plan: Mine\n- [~] P1 Only\n' });
  expect(await yah('where')).toContain(`\n! beads epic ${epic} ignored: STATE.md has a plan.\n`);
  await yah('plan', 'close', 'P1');
  expect(repo.read('STATE.md')).toContain('[x] P1 Only');
});

test('a database that is down is unreadable, and nothing is written elsewhere', async () => {
  const { sandbox, repo } = await shop();
  const broken = createServer((client) => client.on('error', () => {}).end()).listen(0, '127.0.0.1');
  onTestFinished(() => {
    forgetServer(broken.address().port);
    broken.close();
  });
  await once(broken, 'listening');
  sandbox.env.BEADS_DOLT_SERVER_PORT = String(broken.address().port);
  for (const args of [
    ['plan', 'show'],
    ['plan', 'adopt', 'plan.md'],
    ['run', '--plan'],
  ]) {
    const { failed, all } = await repo.yah(args);
    expect({ failed, all }).toEqual({ failed: true, all: expect.stringContaining('bd list failed') });
  }
  expect(existsSync(join(repo.path, 'STATE.md'))).toBe(false);
});

test("a run takes a two-phase plan to two pull requests, and commits none of bd's files", async () => {
  const sandbox = sandboxForTest();
  let beads;
  const makeRepo = sandbox.repo;
  sandbox.repo = async (files) => {
    const repo = await makeRepo(files);
    beads = await initBeads(sandbox, repo);
    await repo.commit({ '.beads/issues.jsonl': '' });
    return repo;
  };
  // bd's own instructions tell a model to close beads, and this one closes the wrong one.
  const script = async (session) => {
    if (session.phase !== 'P1') return building(session);
    const { id } = titled(await beads.list(), 'P2 Payment');
    return [bash(`bd close ${id}`), ...finish({ 'src/P1.js': '// P1' }, { next: 'Begin with the card form' })];
  };
  const { repo, run, github, statuses, sessions } = await scene({ sandbox, script, plan: PLAN });
  await repo.run('rm', ['STATE.md']);
  await repo.yah(['plan', 'adopt', 'plan.md'], { reject: true });
  await beads.bd('export', '--output=.beads/issues.jsonl');
  repo.write({ '.beads/new.jsonl': '' });
  const exported = repo.read('.beads/issues.jsonl');

  const { exitCode, all } = await run('--plan');
  expect(exitCode, all).toBe(0);
  expect(sessions.names()).toEqual(['P1 build', 'P2 build']);
  expect(sessions.seen[1].text).toContain('Begin with the card form');
  const after = await beads.list();
  for (const [index, title] of ['P1 Cart', 'P2 Payment'].entries()) {
    expect(titled(after, title)).toMatchObject({ status: 'closed', metadata: { pr: index + 1 } });
    expect(statuses(`shop/p${index + 1}`)['yah/phase']).toBe('success');
  }
  expect(github.pull(2)).toMatchObject({ head: 'shop/p2', base: 'shop/p1' });
  expect(await repo.git('diff', '--name-only', 'main', 'shop/p2')).toBe('src/P1.js\nsrc/P2.js');
  expect(await repo.git('status', '--porcelain')).toBe(' M .beads/issues.jsonl\n?? .beads/new.jsonl');
  expect(repo.read('.beads/issues.jsonl')).toBe(exported);
  expect(existsSync(join(repo.path, 'STATE.md'))).toBe(false);
});
