// Uses version 0.1.0's own bundles as a person would, and keeps all that they store as a fixture.
// It needs this repository's history: npx tsx test/upgrade/record.ts
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { firstRelease } from '../rig/first-release.ts';
import { startGitHub } from '../rig/github/github.ts';
import { startModel } from '../rig/model.ts';
import { projectPath } from '../rig/project.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { claim, scriptSessions, verdict } from '../rig/slices.ts';

const PLAN = `# Checkout

## Bet
Appetite: $40 and 6h

## Decisions
- Prices are whole cents.

## Phases

### P1 Cart
Done when: a cart adds up its prices.
Files:
+ src/P1.js — the cart

### P2 Payment
Done when: a test card pays.
After it merges: shoppers can pay.
Files:
+ src/P2.js — the form

### P3 Receipts
- [ ] Send one by mail
`;
const BEFORE_SETUP = {
  '.claude/settings.json': '{\n  "statusLine": { "type": "command", "command": "echo mine" }\n}\n',
  '.claude/CLAUDE.md': '# My rules\n',
  '.bashrc': 'alias ll="ls -l"\n',
};
const CI =
  'name: CI\non: [pull_request]\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: "true"\n';
/** Left out: caches and scripts that any version writes again, the sessions' transcripts, and Claude Code's own files. */
const STORED =
  /^(home\/(\.bashrc|\.claude\/(settings\.json|CLAUDE\.md|you-are-here\/(?!cache\/|bin\/|guard-|.*-\d+.*\.jsonl$).*))|shop\/(STATE\.md|\.git\/(info\/exclude|yah\/(?!cache\/).*)))$/;

const sandbox = createSandbox();
// P1 breaks the check once, which leaves a setback in the records.
const sessions = scriptSessions(({ phase, kind }) => {
  if (kind === 'judge') return verdict();
  if (kind === 'critique') return [{ text: 'The plan is sound.' }];
  return claim({ [`src/${phase}.js`]: phase === 'P1' && kind === 'build' ? '// broken' : `// ${phase}` });
});
const model = await startModel({ steps: [sessions.step] });
const github = await startGitHub(sandbox, { ci: 'true', workflows: false });
try {
  Object.assign(sandbox.env, model.env, github.env);
  const cli = await firstRelease(sandbox);
  const repo = await sandbox.repo({ 'docs/plans/checkout.md': PLAN, '.github/workflows/ci.yml': CI, 'src/a.js': '' });
  const yah = async (...args: string[]) => {
    const { exitCode, all } = await repo.run(process.execPath, [cli, ...args]);
    if (exitCode !== 0) throw new Error(`yah ${args.join(' ')}: ${all}`);
  };
  sandbox.at(sandbox.home).write(BEFORE_SETUP);
  await yah('setup', '--yes', '--tier', 'api', '--ultracode', '--install-rules');
  await yah('setup', '--yes', '--install-launcher', join(sandbox.home, '.bashrc'));
  await yah('init', '--yes', '--action', 'acme/yah@v1', '--judge', '--build');
  const hosted = ['yah-judge', 'yah-build'].map((name) => `.github/workflows/${name}.yml`);
  const policy = repo.read('.github/yah.yml').replace('authors: []', 'authors: [owner]');
  repo.write({
    '.github/yah.yml': `${policy}sensitive: [migrations/**]\ncommands: { test: "! grep -r broken src" }\n`,
  });
  await yah('brain', 'init');
  await yah(
    'brain',
    'new',
    '--title',
    'Refunds settle overnight',
    '--tldr',
    'They wait for the batch.',
    '--source',
    'PR #27',
  );
  await yah('brain', 'new', '--title', 'Cards expire monthly', '--tldr', 'Nobody has checked this.');
  await repo.git('add', '--all');
  await repo.git('commit', '--quiet', '--message', 'Set up yah');
  await github.adopt(repo);
  // This run is the laptop's.
  for (const path of hosted) github.disableWorkflow(path.split('/').at(-1));
  await yah('plan', 'adopt', 'docs/plans/checkout.md');
  await yah('plan', 'aim', 'Help shoppers pay in one step');
  await yah('plan', 'follow-up', '--you', 'Approve the copy');
  await yah('run', '--until', 'P2');
  await yah('plan', 'done-when', '--phase', 'P3', 'A receipt arrives by mail');
  await yah('plan', 'next', '--phase', 'P3', 'Draft the receipt');

  const paths = readdirSync(sandbox.root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(sandbox.root, join(entry.parentPath, entry.name)))
    .filter((path) => STORED.test(path));
  const stored = {
    beforeSetup: BEFORE_SETUP,
    files: Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(sandbox.root, path), 'utf8')])),
    history: `${await repo.git('fast-export', '--branches')}\n`,
    pulls: [1, 2].map((number) => {
      const { title, body, head, base } = github.pull(number);
      const statuses = github
        .statuses(head)
        .map(({ context, state, description }) => ({ context, state, description }));
      return { title, body, head, base, statuses };
    }),
  };
  const text = JSON.stringify(stored, null, 2)
    .replaceAll(sandbox.root, '{root}')
    .replace(/\bshop-[0-9a-f]{8}\b(?!-)/g, '{key}');
  writeFileSync(projectPath('test/fixtures/first-release.json'), `${text}\n`);
} finally {
  await Promise.all([model.close(), github.close()]);
  sandbox.remove();
}
