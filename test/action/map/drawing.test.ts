import { expect, test } from 'vitest';
import { bodyWithMap } from '../../../action/src/map/markdown.ts';
import { mapOfPull } from '../../../action/src/map/pulls.ts';
import { isStatusComment, statusComment } from '../../../action/src/map/status-comment.ts';
import { fileLines, mapAsText, stackLines } from '../../../action/src/map/text.ts';
import { projectPath } from '../../rig/project.ts';
import { checkoutGates, checkoutPulls, pull } from './samples.ts';

const map = mapOfPull(checkoutPulls[1], checkoutPulls, ['main']);
const golden = (name: string) => projectPath('test/fixtures/maps', name);
const files = (...lines: string[]) => lines.map((line) => ({ change: line[0], path: line.slice(2) }));

test('the map in a body', async () => {
  await expect(`${bodyWithMap('Adds the card form.', map)}\n`).toMatchFileSnapshot(golden('body.md'));
});

test('the map in a terminal', async () => {
  await expect(`${mapAsText(map)}\n`).toMatchFileSnapshot(golden('terminal.txt'));
});

test('the status comment leads with what holds the merge', async () => {
  const comment = statusComment({
    headline: 'Held by a review',
    gates: checkoutGates,
    notes: ['A note.'],
  });
  await expect(`${comment}\n`).toMatchFileSnapshot(golden('status.md'));
  expect([isStatusComment(comment), isStatusComment(`> ${comment}`)]).toEqual([true, false]);
});

test('a stack line is cut at its end, after the branch and the pull request', () => {
  expect(stackLines(map, 60)[0]).toBe('✓ P1 Cart API · merged · PR #11 · checkout/cart · after: Ca…');
});

test('a planned folder or pattern counts as touched by any file that it covers', () => {
  const planned = files('+ src/pay', '+ test/**/*.test.ts', '~ ./README.md', '+ app/[id]/page.tsx', '+ src/pa');
  const changed = files('+ src/pay/a.ts', '+ test/a.test.ts', '~ README.md', '+ app/[id]/page.tsx');
  const lines = fileLines({ nodes: [], planned, changed });
  expect(lines.slice(lines.indexOf('Planned but not touched:') + 1)).toEqual(['+ src/pa']);
});

test('nothing is called untouched while some changed files are not listed', () => {
  const lines = fileLines({ nodes: [], planned: files('+ z.ts'), changed: files('+ a.ts'), unlisted: 3 });
  expect(lines).toEqual(['+ a.ts', '  … and 3 more files']);
});

test('before there are commits the tree is the plan’s', () => {
  const planned = [{ change: '+', path: 'src/a/', note: 'new' }, ...files('+ src/a/b.ts', '~ src/c.ts')];
  expect(fileLines({ nodes: [], planned })).toEqual(['  src/', '+ ├─ a/  new', '+ │  └─ b.ts', '~ └─ c.ts']);
});

const changed = Array.from({ length: 3000 }, (_, index) => ({
  change: '~',
  path: `packages/p${index % 40}/src/file-${index}.ts`,
}));
const tall = Array.from({ length: 250 }, (_, index) =>
  pull(index + 1, `b${index + 1}`, index ? `b${index}` : 'main', { title: '<&>'.repeat(80), changed }),
);
const huge = mapOfPull(tall[199], tall, ['main']);

test.each([0, 30_000, 50_000, 59_000])('a huge map sheds detail to fit beside %i characters', (length) => {
  const mine = 'x'.repeat(length);
  const body = bodyWithMap(mine, huge);
  expect(body.length).toBeLessThanOrEqual(60_000);
  expect(body.startsWith(mine)).toBe(true);
  expect(body).toMatch(/you are here.*\| #200 \|/);
  expect(body).toContain('left out for room');
  expect(bodyWithMap(body, huge)).toBe(body);
});

test('a long chain is graphed without titles, as the stretch around this pull request on the branch below it', () => {
  const boxes = [...bodyWithMap('', huge).matchAll(/^[tn]\d+\(\[?"(?:<b>#num;)?(\w+)/gm)].map(([, name]) => name);
  expect(boxes).toEqual(['b195', '196', '197', '198', '199', '200', '201', '202', '203']);
});

test('a body with no room for a map is left as it is', () => {
  expect(bodyWithMap('x'.repeat(65_000), huge)).toBe('x'.repeat(65_000));
});

test('a status comment fits however much its gates have to say', () => {
  const long = '<'.repeat(100_000);
  const gates = Array.from({ length: 20 }, () => ({ name: 'Checks', kind: 'wait', reason: long, clears: long }));
  const comment = statusComment({ headline: long, gates, notes: Array(50).fill(long), map: huge });
  expect(comment.length).toBeLessThanOrEqual(60_000);
  expect(comment.match(/Checks/g)).toHaveLength(20);
});
