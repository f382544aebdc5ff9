import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { columnsOf } from '../../../companion/src/base/text/terminal.ts';
import { paneLines } from '../../../companion/src/session/board/pane.ts';
import { boardAsText } from '../../../companion/src/session/board/terminal.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';
import { HOSTILE, sampleBoard } from './sample.ts';

const layoutOf = ({ columns }) =>
  Object.fromEntries(columns.map(({ name, cards }) => [name, cards.map(({ label, title }) => label || title)]));

test('each card is in the column that says what it waits for', () => {
  expect(layoutOf(sampleBoard())).toEqual({
    Planned: ['P7'],
    Building: ['P5'],
    'Needs you': ['P6', 'Approve the copy'],
    'In review': ['P3', 'P4', 'Upgrade Node'],
    Done: ['P1', 'P2'],
  });
});

test('the pane lists the phases in the order of the plan, and folds only those that need nothing', () => {
  const board = sampleBoard(HOSTILE);
  const [planned] = board.columns;
  planned.cards = Array.from({ length: 50 }, (_, at) => ({
    ...planned.cards[0],
    label: `P${at + 7}`,
    position: at + 7,
  }));
  const text = paneLines(board)
    .map((line) => line.text)
    .join('\n');
  expect(text.match(/^. P\d+/gm).join()).toBe('✓ P1,✓ P2,◐ P3,◐ P4,● P5,! P6,○ P7,○ P8,○ P9,○ P10');
  for (const part of ['46 more phases planned', '! Which merchant id?', '#12 open · $4.25'])
    expect(text).toContain(part);
  expect(text).not.toContain('\x1b');
});

test('at any width no line is too long, nothing is cut, and a title cannot steer the terminal', () => {
  const board = sampleBoard(`払い戻し ${'x'.repeat(70)} ${HOSTILE}`);
  const letters = (text: string) => [...text.replace(/[\s|-]/g, '')].sort().join('');
  const whole = letters(boardAsText(board, { width: 80, colour: false }));
  for (let width = 2; width < 320; width += 3) {
    const text = boardAsText(board, { width, colour: false });
    expect(Math.max(...text.split('\n').map(columnsOf))).toBeLessThanOrEqual(width);
    expect(letters(text)).toBe(whole);
    expect(text).not.toContain('\x1b');
  }
  const coloured = boardAsText(board, { width: 140, colour: true });
  expect(coloured).toContain('\x1b[31m! checks:');
  expect(stripVTControlCharacters(coloured)).toMatch(/Planned \(1\) +\| Building \(1\) +\| Needs you/);
});

test('the board shows spend with no GitHub, gates with it, and the last answer when it is down', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo({
    'plan.md': '# Shop\n\n## Bet\nappetite: $20\n',
    '.github/yah.yml': 'commands: { test: "true" }\n',
  });
  repo.write({ 'STATE.md': '## Plan: Shop (plan.md)\n- [~] P1 Cart | branch shop/p1\n- [ ] P2 Pay\n' });
  const session = (plan: string) =>
    JSON.stringify({
      type: 'session',
      id: plan,
      at: 1,
      project: 'shop',
      plan,
      run: 'r',
      phase: 'P1',
      kind: 'build',
      model: 'm',
      usd: 1.5,
    });
  sandbox.data.write({
    'runs/spend.jsonl': `${session(`${repo.path}: plan.md`)}\n${session(`/other${repo.path}: plan.md`)}\n`,
  });
  const alone = await repo.yah(['board']);
  expect(alone.stdout).toContain('$1.50 of $20.00');
  expect(alone.stdout).toContain('$1.50 in 1 session');

  const github = await githubForTest(sandbox, { workflows: false, now: () => Date.now() - 60_000, unknownReads: 0 });
  await github.adopt(repo);
  await repo.git('switch', '--create', 'shop/p1');
  await repo.commit({ 'cart.js': '1' });
  expect((await repo.yah(['finish', '--pr'])).stdout).toContain('PR #1');
  github.check('shop/p1', 'test', 'failure');
  const writes = () => github.requests.filter(({ write }) => write).length;
  const before = writes();
  const board = JSON.parse((await repo.yah(['board', '--json', '--html', 'out/board.html'])).stdout);
  expect(layoutOf(board)).toMatchObject({ 'In review': ['P1'], Building: ['P2'] });
  expect(board.columns[3].cards[0].gates, board.notes.join()).toContainEqual(
    expect.objectContaining({ name: 'checks', kind: 'refuse' }),
  );
  expect(repo.read('out/board.html')).toContain('gates pass');
  expect(writes()).toBe(before);

  github.fail({ with: 'reset', times: 1000 });
  const down = await repo.yah(['board'], { env: { COLUMNS: '40' } });
  expect(down.exitCode).toBe(0);
  expect(down.stdout.replaceAll('\n', ' ')).toMatch(/gates are left out.*#1 open/);
});
