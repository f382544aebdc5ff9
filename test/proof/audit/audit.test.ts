import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { requireCheckout } from '../../../companion/src/base/git/checkout.ts';
import { readState } from '../../../companion/src/plan/store.ts';
import { DIMENSIONS, parseReport, SCALES } from '../../../companion/src/proof/audit/report.ts';
import { dataFolderForTest, sandboxForTest } from '../../rig/for-test.ts';

const FILES = { 'src/cart.ts': 'a\nb\nc\n', 'app/[id]/café menu/__init__.py': 'a\r\nb', '.gitignore': '.env\n' };

test.each([
  'testing T2\nsrc/a b.ts:4 Nothing tests it.',
  '## Testing: t2\r\n\r\n- `src/a b.ts:4`: Nothing tests it.\r\n',
  '**Testing** T2\n1. src/a b.ts:4-9 — Nothing tests it.',
])('reads %j', (text) => {
  const findings = [{ path: 'src/a b.ts', line: 4, text: 'Nothing tests it.' }];
  expect(parseReport(text)).toEqual({ grades: [{ dimension: 'testing', level: 'T2', findings }], problems: [] });
});

test.each([
  ['', 'empty'],
  ['testing T5\na.ts:1 x', 'from T0 to T4'],
  ['testing S1\na.ts:1 x', 'from T0 to T4'],
  ['speed T1', 'the dimensions are'],
  ['security S2', 'give a finding'],
  ['a.ts:1 x', 'on a line above'],
  ['testing T1\na.ts:1 x\nThere are too few tests.', 'a finding as'],
  ['testing T4\ntesting T4', 'a level already'],
  [`testing T4\na.ts:1 ${'x'.repeat(600)}`, 'within 600'],
])('refuses %j', (text, problem) => {
  expect(parseReport(text).problems.join('\n')).toContain(problem);
});

test('no line is dropped in silence', () => {
  const line = fc.oneof(fc.string(), fc.constantFrom('testing T2', 'docs D4', 'a.ts:1 x', 'b:2: y'));
  const isAccountedFor = (lines: string[]) => {
    const { grades, problems } = parseReport(lines.join('\n'));
    const read = grades.length + grades.flatMap(({ findings }) => findings).length;
    return problems.length > 0 || read === lines.filter((each) => each.trim()).length;
  };
  fc.assert(fc.property(fc.array(line), isAccountedFor), { seed: 7, numRuns: 500 });
});

test('the checklist has every level of the dimensions asked for, and no others', async () => {
  const { yah } = await sandboxForTest().repo();
  const levels = async (...flags: string[]) => (await yah(['audit', ...flags])).stdout.match(/(?<=^- )\w\d/gm);
  const scale = ({ letter, top }) => Array.from({ length: top + 1 }, (_, level) => letter + level);
  expect(await levels('--full')).toEqual(DIMENSIONS.flatMap((dimension) => scale(SCALES[dimension])));
  expect(await levels()).toEqual(scale(SCALES.reachability));
  expect(await levels('--dimension', 'security')).toEqual(scale(SCALES.security));
});

test('findings become follow-ups once, as text, with no secret', async () => {
  const sandbox = sandboxForTest();
  dataFolderForTest(sandbox);
  const repo = await sandbox.repo(FILES);
  repo.write({ '.env': 'API_TOKEN=made-up-secret-value\n' });
  const input = [
    'accessibility L5',
    'security S0',
    'src/cart.ts:3 Logs made-up-secret-value <!-- and <script> **too** (you)',
    `${repo.path}/app/[id]/café menu/__init__.py:2 Calls \`eval\` | on input`,
  ].join('\n');
  expect((await repo.yah(['audit', '--record'], { input })).stdout).toMatch(/security S0 of S4.*2 new follow-ups/s);
  expect((await repo.yah(['audit', '--record'], { input })).stdout).toContain('0 new follow-ups');
  const { followUps, waitingOnYou } = await readState(requireCheckout(repo.path));
  expect(followUps.map(({ title }) => title)).toEqual([
    'Audit, security: Logs [masked] <!-- and <script> **too** (you) (`src/cart.ts:3`)',
    'Audit, security: Calls `eval` | on input (`app/[id]/café menu/__init__.py:2`)',
  ]);
  expect(waitingOnYou).toEqual([]);
});

test('one finding that is not in the code stops them all', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo(FILES);
  sandbox.at(sandbox.root).write({ 'outside.txt': 'a\n' });
  symlinkSync(join(sandbox.root, 'outside.txt'), join(repo.path, 'link.txt'));
  const places = [
    'src/cart.ts:1',
    'src/cart.ts:4',
    'src/cart.ts:0',
    'src/gone.ts:1',
    'src:1',
    '../outside.txt:1',
    'link.txt:1',
  ];
  const input = `testing T1\n${places.map((place) => `${place} Untested.`).join('\n')}`;
  const { exitCode, stderr } = await repo.yah(['audit', '--record'], { input });
  expect(exitCode).toBe(1);
  expect(stderr.split('\n')).toEqual([
    'yah: Nothing was recorded.',
    'src/cart.ts:4: the file has 3 lines.',
    'src/cart.ts:0: the file has 3 lines.',
    'src/gone.ts:1: there is no such file.',
    'src:1: it is not a source file.',
    '../outside.txt:1: it is not in this repository.',
    'link.txt:1: it is not in this repository.',
  ]);
  expect(() => repo.read('STATE.md')).toThrow('ENOENT');
});
