// The working tree as a git repository on loopback, and a machine that installs the plugin from it.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { pointCodexAt } from '../rig/codex.ts';
import { modelForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';
import { createSandbox } from '../rig/sandbox.ts';

/** Commits the working tree, fresh bundles included, to a bare repository in the sandbox. */
export async function snapshotProject(sandbox) {
  const gitDir = join(sandbox.root, 'you-are-here.git');
  const project = sandbox.at(projectPath());
  await sandbox.at(sandbox.root).git('init', '--quiet', '--bare', gitDir);
  const inSnapshot = ['--git-dir', gitDir, '--work-tree', '.', '-c', 'core.compression=1'];
  await project.git(...inSnapshot, 'add', '--all', '--', '.', ':!test');
  await project.git(...inSnapshot, 'commit', '--quiet', '--message', 'Snapshot');
  return gitDir;
}

/** Git's smart protocol, which a shallow clone needs. */
async function serve(sandbox, gitDir: string) {
  const server = createServer(async (request, reply) => {
    const isListing = request.method === 'GET';
    const body = await buffer(request);
    const args = ['upload-pack', '--stateless-rpc', ...(isListing ? ['--advertise-refs'] : []), gitDir];
    const input = request.headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body;
    const { stdout } = await sandbox.run('git', args, { input, encoding: 'buffer', stripFinalNewline: false });
    reply.writeHead(200, { 'content-type': `application/x-git-upload-pack-${isListing ? 'advertisement' : 'result'}` });
    if (isListing) reply.write('001e# service=git-upload-pack\n0000');
    reply.end(stdout);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** A machine with an awkward home folder, and the URL to install from. Call `remove()` when done. */
export async function machineWithSource() {
  const sandbox = createSandbox({ homeName: 'my home (work)' });
  const server = await serve(sandbox, await snapshotProject(sandbox));
  const url = `http://127.0.0.1:${server.address().port}/you-are-here.git`;
  const remove = () => {
    server.close().closeAllConnections();
    sandbox.remove();
  };
  return { sandbox, url, remove };
}

export async function codexWithPlugin() {
  const { sandbox, url, remove } = await machineWithSource();
  onTestFinished(remove);
  const model = await modelForTest(sandbox);
  pointCodexAt(sandbox, model);
  await sandbox.run('codex', ['plugin', 'marketplace', 'add', url], { reject: true });
  await sandbox.run('codex', ['plugin', 'add', 'yah@you-are-here'], { reject: true });
  return { sandbox, model, repo: await checkoutRewrite(sandbox) };
}

export const skills = readdirSync(projectPath('plugin/skills')).map((name) => {
  const [, head, body] = /^---\n(.*?)\n---\n(.*)$/s.exec(
    readFileSync(projectPath('plugin/skills', name, 'SKILL.md'), 'utf8'),
  );
  return { name, head: parse(head), body };
});

export const NEXT = 'Wire the Stripe element into PaymentForm.tsx, then run the e2e test.';

const STATE = `## Plan: Checkout rewrite (docs/plans/checkout.md)
- [x] P1 Cart API | branch checkout/cart | PR #11
- [~] P2 Payment form | branch checkout/payment | base checkout/cart | PR #12
  - [x] Card element
  - [ ] Apple Pay button
- [ ] P3 Emails

## Follow-ups
- [ ] Approve the payment copy (you)
- [~] Flaky e2e test on Safari

## 2026-09-23
- Next: ${NEXT}
`;

const PLAN = `# Checkout rewrite

### P1 Cart API
Done when: the cart tests pass.
After it merges: clients can price a cart.

### P2 Payment form
Done when: a test card pays.
After it merges: shoppers pay by card or Apple Pay.

### P3 Emails
Done when: a paid order sends one receipt.
After it merges: every order gets a receipt.
`;

/** A repository half-way through the second of three phases. */
export async function checkoutRewrite(sandbox, name = 'shop') {
  const repo = await sandbox.repo({ 'README.md': '# Shop\n', 'docs/plans/checkout.md': PLAN }, name);
  await repo.git('switch', '--quiet', '--create', 'checkout/cart');
  await repo.commit({ 'src/cart.ts': 'export const total = 0;\n' });
  await repo.git('switch', '--quiet', '--create', 'checkout/payment');
  await repo.commit({ 'src/PaymentForm.tsx': 'export const PaymentForm = () => null;\n', 'STATE.md': STATE });
  return repo;
}

/** Every string in a request, as the model reads them. */
export function textOf(value): string {
  if (typeof value === 'string') return value;
  return value && typeof value === 'object' ? Object.values(value).map(textOf).filter(Boolean).join('\n') : '';
}
