// What `yah prove` costs, as a multiple of one run of the checks. No hunk is undone, since that has a time box of its own.
import { cpuTimeOf, median, timeOf, warmUp, yah } from './measure.ts';

const FILES = 10;
const ROUNDS = 3;
/** Each test file computes for a good part of a second, so the suite takes about as long as a small project's. */
const testOf = (module: string) => `const { test } = require('node:test');
test('${module}', () => {
  require('node:crypto').pbkdf2Sync('a', 'b', 700_000, 32, 'sha512');
  require('node:assert').equal(require('../src/${module}.js').value, 1);
});
`;
const sourceOf = (value: number, round = 0) => `exports.value = ${value};\nexports.round = ${round};\n`;

/** Each round makes a commit that has not been proved. */
const CHANGES = {
  'No test changed': [1.2, (round: number) => ({ 'src/part0.js': sourceOf(1, round + 1) })],
  'A new test file': [
    2.5,
    (round: number) => ({ 'src/cart.js': sourceOf(1, round), 'test/cart.test.js': testOf('cart') }),
  ],
  'An old test changed, as planned': [
    2.5,
    (round: number) => ({
      'src/part1.js': sourceOf(2, round),
      'test/part1.test.js': testOf('part1').replace('value, 1', 'value, 2'),
    }),
  ],
} as const;

export default async function measure(sandbox) {
  const parts = Array.from({ length: FILES }, (_, index) => `part${index}`);
  const repo = await sandbox.repo({
    'package.json': '{ "scripts": { "test": "node --test" } }\n',
    '.github/yah.yml': 'commands: { test: npm test }\n',
    '.gitignore': 'STATE.md\n',
    'plan.md': '# Shop\n\n### P1 Cart\nFiles:\n~ src/\n~ test/part1.test.js\n',
    ...Object.fromEntries(
      parts.flatMap((part) => [
        [`src/${part}.js`, sourceOf(1)],
        [`test/${part}.test.js`, testOf(part)],
      ]),
    ),
  });
  repo.write({ 'STATE.md': '## Plan: Shop (plan.md)\n- [~] P1 Cart | branch cart\n' });
  sandbox.data.write({ 'config.json': '{ "proof_time_box_seconds": 0 }' });
  const proof = { ...yah('prove'), cwd: repo.path };
  const checks = { file: 'npm', args: ['test'], cwd: repo.path };
  const commit = async (files) => {
    await repo.git('checkout', '--quiet', '-B', 'cart', 'main');
    await repo.commit(files);
  };
  await commit({ 'src/part0.js': sourceOf(1, -1) });
  warmUp(sandbox, proof);

  // Processor time holds up on a machine that is shared, and nothing here waits for anything else.
  const clock = process.platform === 'win32' ? timeOf : cpuTimeOf;
  const rows = [];
  for (const [name, [atMost, filesOf]] of Object.entries(CHANGES)) {
    const ratios = [];
    for (let round = 0; round < ROUNDS; round++) {
      await commit(filesOf(round));
      ratios.push(clock(sandbox, proof) / clock(sandbox, checks));
    }
    rows.push({ name: `${name}, over one run of the checks`, value: median(ratios), unit: 'x', atMost });
  }
  return [
    ...rows,
    {
      name: 'That last commit proved again, which repeats only the run that failed',
      value: clock(sandbox, proof) / clock(sandbox, checks),
      unit: 'x',
    },
  ];
}
