// The demo's project: a till's receipt library, its plan, and what the scripted model writes for each phase.
import { setTimeout as sleep } from 'node:timers/promises';
import { finish, result, verdict } from '../rig/slices.ts';

const testFile = (module: string, names: string, cases: string) => `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${names} } from '../src/${module}.js';

${cases}
`;

const MONEY = 'export const money = (cents) => `$${(cents / 100).toFixed(2)}`;\n';
const MONEY_TEST = testFile('money', 'money', "test('shows cents', () => assert.equal(money(1250), '$12.50'));");

const startingFiles = {
  'package.json': `${JSON.stringify({ name: 'receipts', type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'src/money.js': MONEY,
  'test/money.test.js': MONEY_TEST,
  // CI runs in another time zone than the laptop, as it often does.
  '.github/workflows/ci.yml': `name: CI
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: TZ=Pacific/Auckland node --test
`,
  'docs/plans/receipts.md': `# Receipts

### P1 Totals
Done when: a basket's total is the sum of its lines, in cents.
After it merges: the till can add up a basket.
Files:
+ src/total.js — sums the lines
+ test/total.test.js

### P2 Dated receipts
Done when: a receipt shows the day of the sale and the total.
After it merges: customers get a receipt.
Files:
+ src/receipt.js — the printed form
+ test/receipt.test.js

### P3 Refunds
Done when: a refund is a receipt for the negative of the returned lines.
Check: \`node --test test/refund.test.js\`
After it merges: the till can take goods back.
Files:
+ src/refund.js — reuses the receipt
+ test/refund.test.js
~ src/money.js — puts the sign first

## Decisions
- Money is whole cents. Days are in UTC.
`,
};

const receipt = (day: string) => `import { money } from './money.js';
import { total } from './total.js';

export const receipt = (lines, soldAt) => \`\${${day}} \${money(total(lines))}\`;
`;
const signedMoney = (dollars: string) =>
  `export const money = (cents) => \`\${cents < 0 ? '-' : ''}$\${(${dollars}).toFixed(2)}\`;\n`;
const sale = "[{ cents: 250, count: 2 }], new Date('2027-01-01T20:00Z')";

const slices = {
  'P1 build': finish(
    {
      'src/total.js':
        'export const total = (lines) => lines.reduce((sum, { cents, count }) => sum + cents * count, 0);\n',
      'test/total.test.js': testFile(
        'total',
        'total',
        "test('sums lines', () => assert.equal(total([{ cents: 250, count: 2 }]), 500));",
      ),
    },
    {
      message: 'Add up a basket',
      next: 'Print a receipt from the total',
      summary: 'Adds `total`, which sums lines in cents.',
    },
  ),
  'P2 build': finish(
    {
      'src/receipt.js': receipt("soldAt.toLocaleDateString('sv')"),
      'test/receipt.test.js': testFile(
        'receipt',
        'receipt',
        `test('shows the day', () => assert.equal(receipt(${sale}), '2027-01-01 $5.00'));`,
      ),
    },
    {
      message: 'Print a dated receipt',
      next: 'Build refunds on the receipt',
      summary: 'Adds `receipt`: the day and the total.',
    },
  ),
  'P2 fix-checks': finish(
    { 'src/receipt.js': receipt('soldAt.toISOString().slice(0, 10)') },
    { message: 'Date receipts in UTC', next: 'Build refunds on the receipt' },
  ),
  'P3 build': finish(
    {
      'src/refund.js': `import { receipt } from './receipt.js';

export const refund = (lines, at) => receipt(lines.map((line) => ({ ...line, count: -line.count })), at);
`,
      'test/refund.test.js': testFile(
        'refund',
        'refund',
        `test('negates', () => assert.equal(refund(${sale}), '2027-01-01 -$5.00'));`,
      ),
      // The session loses the cents, and skips the test that says so.
      'src/money.js': signedMoney('Math.round(Math.abs(cents) / 100)'),
      'test/money.test.js': MONEY_TEST.replace("test('shows", "test.skip('shows"),
    },
    {
      message: 'Refund returned lines',
      next: 'Review the stack',
      summary: 'Adds `refund`, a receipt with the counts negated.',
    },
  ),
  'P3 fix-verify': finish(
    { 'src/money.js': signedMoney('Math.abs(cents) / 100'), 'test/money.test.js': MONEY_TEST },
    { message: 'Keep the cents, and their test', next: 'Review the stack' },
  ),
};

export function buildReceipts({ phase, kind, text }) {
  if (kind === 'judge') return verdict();
  if (kind === 'fix-verify' && !text.includes('$12.50'))
    return [result('blocked the failure of the skipped test is not in the brief')];
  // The fix is given only to a session that was shown why CI failed.
  if (kind === 'fix-checks' && !text.includes('2027-01-02')) return [result('blocked the CI log is not in the brief')];
  return slices[`${phase} ${kind}`];
}

/** Sets the project up as a user would: `yah init`, auto-merge on, and the approved plan adopted. */
export async function setUpReceipts(sandbox, github, { trackPlan = false } = {}) {
  sandbox.env.TZ = 'UTC';
  const repo = await sandbox.repo(startingFiles, 'receipts');
  const yah = (...args: string[]) => repo.yah(args, { reject: true });
  await yah('init', '--yes', '--no-plugin', '--no-claude-md', '--action', 'acme/you-are-here@v1');
  repo.write({ '.github/yah.yml': 'auto_merge: true\nauthors: [owner]\ncommands: { test: npm test }\n' });
  await yah('plan', 'adopt', 'docs/plans/receipts.md');
  await repo.git('add', '--force', '.github', ...(trackPlan ? ['STATE.md'] : []));
  await repo.git('commit', '--quiet', '--message', 'Set up yah');
  await github.adopt(repo);
  return repo;
}

const isJudged = ({ context, state }) => context === 'yah/judge' && state === 'success';

/** Plays the reviewer whom the trunk requires, once the top of the stack is green. False if the run stops first. */
export async function approveOnceBuilt(github, running: Promise<unknown>, beforeApproving = () => {}) {
  github.protect('main', { approvals: 1 });
  let stopped = false;
  void running.then(() => {
    stopped = true;
  });
  while (!stopped && !(github.pulls[2] && github.statuses(github.pulls[2].headOid).some(isJudged))) await sleep(100);
  if (stopped) return false;
  await github.settled();
  beforeApproving();
  for (const { number } of github.pulls.filter(({ state }) => state === 'OPEN').toReversed())
    github.as('writer').review(number, 'APPROVED');
  return true;
}

/** A fresh clone of the trunk: what is there, and whether its tests pass. */
export async function checkTrunk(sandbox, github) {
  const trunk = sandbox.at(`${sandbox.root}/trunk`);
  await sandbox.run('git', ['clone', '--quiet', github.gitDir, trunk.path], { reject: true });
  const files = (await trunk.git('ls-files', 'src')).split('\n');
  const tests = await trunk.run('node', ['--test', '--test-reporter=tap'], { env: { TZ: 'Pacific/Auckland' } });
  return {
    history: await trunk.git('log', '--graph', '--format=%h %s'),
    missing: ['total', 'receipt', 'refund'].filter((name) => !files.includes(`src/${name}.js`)),
    passed: tests.exitCode === 0 ? Number(tests.stdout.match(/^# pass (\d+)/m)?.[1]) : 0,
  };
}
