import { readdirSync, utimesSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { clean, PLAN_FILE } from '../../plan/cases.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';

/** The example plan, on P2's branch with one commit. */
async function shop(sandbox, files = {}) {
  const repo = await sandbox.repo({
    'docs/plans/checkout.md': PLAN_FILE,
    'src/a.ts': 'export const a = 1;\n',
    ...files,
  });
  await repo.git('switch', '-c', 'checkout/cart');
  await repo.commit({ 'src/cart.ts': 'cart' });
  await repo.git('switch', '-c', 'checkout/payment');
  await repo.git('mv', 'src/a.ts', 'src/b.ts');
  await repo.commit({ 'src/Pay.tsx': 'pay' });
  repo.write({ 'STATE.md': clean });
  return repo;
}

async function shopOnGitHub() {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox, { workflows: false });
  const repo = await shop(sandbox);
  await repo.git('switch', 'main');
  await github.adopt(repo);
  await repo.git('push', '-u', 'origin', 'checkout/cart', 'checkout/payment');
  await repo.git('switch', 'checkout/payment');
  await github.settled();
  const issue = github.openIssue({ title: 'Carts forget' });
  const cart = github.open({ head: 'checkout/cart', title: 'Cart API', body: `Closes #${issue}` });
  const payment = github.open({ head: 'checkout/payment', base: 'checkout/cart', title: 'Pay \u001b[2J' });
  repo.write({ 'STATE.md': clean.replace('#11', `#${cart}`).replace('#12', `#${payment}`) });
  return { sandbox, github, repo, cart, payment };
}

const where = async (repo, ...flags) => (await repo.yah(['where', ...flags])).stdout;
/** A view gives up on GitHub after a few seconds, which a busy machine can take. */
async function whereOnceFetched(repo) {
  await where(repo, '--refresh');
  return where(repo, '--no-gh');
}
/** With the block in place of the JSON that carries it. */
async function start(repo, options = {}) {
  const result = await repo.hook('session-start', { session_id: 's', cwd: repo.path, source: 'startup' }, options);
  return { ...result, stdout: result.stdout && JSON.parse(result.stdout).hookSpecificOutput.additionalContext };
}

describe('yah where', () => {
  it('answers when the process that would ask GitHub cannot start', async () => {
    const sandbox = sandboxForTest();
    const repo = await sandbox.repo();
    await (await githubForTest(sandbox, { workflows: false })).adopt(repo);
    const env = { TMPDIR: `${repo.path}/gone` };
    expect((await repo.yah(['where'], { env })).stdout).toMatch(/^BRANCH main/);
  });

  it('shows the plan, its PRs and the map, and notices when GitHub moves on', async () => {
    const { sandbox, github, repo, cart, payment } = await shopOnGitHub();
    github.check('checkout/cart', 'test', 'success');
    github.check('checkout/payment', 'test', 'failure');
    await repo.commit({ 'src/more.ts': '' });
    expect(await whereOnceFetched(repo)).toMatchInlineSnapshot(`
      "BRANCH checkout/payment (1 ahead of origin/checkout/payment), 1 uncommitted
      PLAN   Checkout rewrite, 1/3 done (docs/plans/checkout.md)
      PHASE  P2 Payment form (1/2 tasks)
      NEXT   Wire the Stripe element into PaymentForm.tsx, then run the e2e test.
      YOU    STATE.md:9 Approve the payment copy
      PR     #3 checks fail: test · Pay  [2J → checkout/cart
             #2 checks pass · Cart API → main · merge: you (gh pr merge 2 --merge)
      ISSUE  #1 Carts forget (PR #2)

      ● P1 Cart API · open · PR #2 · checkout/cart · done when: the cart tests pass.
      ◐ P2 Payment form ← you are here · in progress · PR #3 · checkout/payment · after: shoppers pay by card.
      ○ P3 Emails · planned · checkout-rewrite/emails · done when: a receipt is sent; it names the order

      Files changed in P2:
        src/
      + ├─ Pay.tsx  the form
      > ├─ b.ts     was src/a.ts
      + └─ more.ts

      Planned but not touched:
        src/
      ~ ├─ App.tsx
      - └─ OldPay.tsx"
    `);

    const [key] = readdirSync(sandbox.data.path).flatMap((name) => name.match(/^where-(.*)\.json$/)?.[1] ?? []);
    const withRun = (run) => {
      const record = { pid: process.pid, target: 'P2', activity: 'slice 1', ...run };
      sandbox.data.write({ 'config.json': '{"auto_merge": true}', [`runs/${key}.pid`]: JSON.stringify(record) });
      return where(repo, '--no-gh');
    };
    expect(await withRun({})).toMatch(/Cart API → main · auto-merge: on\n.*^RUN {4}P2 running: slice 1$/ms);
    expect(await withRun({ exit: 3, reason: 'stalled' })).toContain('RUN    P2 ended, exit 3: stalled');
    expect(await where(repo, '--brief')).toContain('RUN P2 ended, exit 3: stalled');

    github.merge(cart);
    github.closePull(payment);
    expect(await whereOnceFetched(repo)).toContain(`! STATE.md:3: PR #${payment} was closed unmerged`);
  });

  it.each([
    ['untracked, by its stamp', {}],
    ['tracked, by its last commit', { 'STATE.md': '# State\n' }],
  ])('finds NEXT stale when %s, but not for a merge of the base', async (_, files) => {
    const repo = await shop(sandboxForTest(), files);
    if (files['STATE.md']) await repo.commit({ 'STATE.md': clean });
    else repo.write({ 'STATE.md': `${clean}- At: ${await repo.git('rev-parse', '--short', 'HEAD')}\n` });
    await repo.git('switch', 'checkout/cart');
    await repo.commit({ 'src/cart.ts': 'fixed' });
    await repo.git('switch', 'checkout/payment');
    await repo.git('merge', 'checkout/cart');
    expect(await where(repo, '--brief')).not.toContain('stale');

    await repo.commit({ 'src/Pay.tsx': 'more' });
    await repo.git('branch', '--force', 'main', 'checkout/cart');
    await repo.git('branch', '-D', 'checkout/cart');
    expect(await where(repo, '--brief')).toContain('(stale: 1 commit since; /yah:wrap first)');
  });

  it('shows tasks and NEXT with no plan, and the projects outside a repository', async () => {
    const sandbox = sandboxForTest();
    const repo = await sandbox.repo({
      'STATE.md': `AIM: none\n${clean.slice(clean.indexOf('## Follow'))}- [ ] One more\n`,
    });
    const other = await sandbox.repo(undefined, 'other');
    sandbox.data.write({
      'config.json': JSON.stringify({ projects: { store: { path: repo.path, prod: 'main deploys' } } }),
    });
    expect(await where(repo)).toMatchInlineSnapshot(`
      "BRANCH main
      STATE  STATE.md, 2026-09-23
      NEXT   Wire the Stripe element into PaymentForm.tsx, then run the e2e test.
      DOING  STATE.md:4 Flaky e2e test on Safari
      TASKS  1 open, no plan (/yah:phases after a plan is approved)
      YOU    STATE.md:3 Approve the payment copy
      PROD   main deploys"
    `);

    await where(other);
    expect(await where(sandbox.at(sandbox.home))).toMatch(/^other +main\nstore +main · 1 waiting on you\n +NEXT Wire/);
    for (const file of readdirSync(sandbox.data.path)) utimesSync(`${sandbox.data.path}/${file}`, 0, 0);
    expect(await where(sandbox.at(sandbox.home))).not.toContain('other');
  });
});

describe('yah tree', () => {
  it('draws a plan file into itself, once', async () => {
    const repo = await sandboxForTest().repo({ 'plan.md': PLAN_FILE });
    const draw = () => repo.yah(['tree', '--file', 'plan.md', '--write']);
    const { stdout } = await draw();
    await draw();
    expect(repo.read('plan.md')).toBe(`${PLAN_FILE}\n## Map\n\n\`\`\`text\n${stdout}\n\`\`\`\n`);
    expect(stdout).toMatch(/P2 files:\n.*Pay.tsx/s);
  });

  it("draws the stack alone, or a phase's diff", async () => {
    const repo = await shop(sandboxForTest());
    expect((await repo.yah(['tree', 'plan'])).stdout).not.toContain('Files');
    expect(JSON.parse((await repo.yah(['tree', 'P1', '--json'])).stdout).changed).toEqual([
      { change: '+', path: 'src/cart.ts' },
    ]);
  });
});

describe('the session-start block', () => {
  it('fits 600 characters, needs no answer from GitHub, and shows the age of old PR data', async () => {
    const { sandbox, github, repo, payment } = await shopOnGitHub();
    await start(repo);
    const cacheName = () => readdirSync(sandbox.data.path).find((name) => /^pulls-.*json$/.test(name));
    await vi.waitFor(() => expect(cacheName()).toBeDefined(), { timeout: 60_000 });
    const { stdout } = await start(repo);
    expect(stdout).toMatchInlineSnapshot(`
      "[yah] checkout/payment
      PLAN Checkout rewrite, 1/3 done (docs/plans/checkout.md)
      PHASE P2 Payment form (1/2 tasks)
      NEXT Wire the Stripe element into PaymentForm.tsx, then run the e2e test.
      YOU Approve the payment copy
      PR #3 no checks
      ● P1 Cart API · open · PR #2 · checkout/cart · done when: the cart tests pass.
      ◐ P2 Payment form · in progress · PR #3 · checkout/payment · after: shoppers pay by card.
      ○ P3 Emails · planned · checkout-rewrite/emails · done when: a receipt is sent; it names the …
      Before any tool call, restate phase, NEXT and what waits on the user in one line."
    `);
    expect(stdout.length).toBeLessThanOrEqual(600);

    github.fail({ with: 'hang', times: Infinity });
    const old = { ...JSON.parse(sandbox.data.read(cacheName())), fetchedAt: Date.now() - 3.5 * 3_600_000 };
    sandbox.data.write({ [cacheName()]: JSON.stringify(old) });
    expect((await start(repo)).stdout).toContain(`PR #${payment} no checks (as of 3h ago)`);
  });

  it("follows edits to the plan and its file, and maps another plugin's skills", async () => {
    const repo = await shop(sandboxForTest());
    await start(repo);
    repo.write({
      'docs/plans/checkout.md': `${PLAN_FILE}\nEnd with /old:wrap.\n`,
      'CLAUDE.md': 'Use /old:where, /yah:tree and /x:deploy.',
    });
    expect((await start(repo)).stdout).toContain('Read /old:wrap as /yah:wrap, /old:where as /yah:where\n');
    repo.write({ 'STATE.md': `<<<<<<< HEAD\n${clean}` });
    expect((await start(repo)).stdout).toContain('! STATE.md:1: The file has a merge conflict.');
  });

  it('is silent in a run and outside a repository, and survives a data folder that it cannot write', async () => {
    const sandbox = sandboxForTest();
    const repo = await sandbox.repo({ 'STATE.md': clean });
    expect(await start(repo, { env: { YAH_RUN: 'a-run' } })).toMatchObject({ exitCode: 0, all: '' });
    expect(await start(sandbox.at(sandbox.home))).toMatchObject({ exitCode: 0, all: '' });
    const blocked = await start(repo, { env: { CLAUDE_CONFIG_DIR: `${repo.path}/STATE.md` } });
    expect(blocked).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('phase branch is checkout/payment, you are on main'),
    });
  });
});

it('a pull request that waits names the checks that it waits for', async () => {
  const { github, repo } = await shopOnGitHub();
  github.check('checkout/payment', 'test', 'success');
  for (const name of ['e2e', 'lint', 'types']) github.check('checkout/payment', name, 'pending');
  expect(await whereOnceFetched(repo)).toContain('#3 checks pending: e2e, lint and 1 more · ');
});
