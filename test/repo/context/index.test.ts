import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { extractText } from '../../../companion/src/repo/context/index/extract.ts';
import { CommitIndex } from '../../../companion/src/repo/context/index/history.ts';
import { kindOf } from '../../../companion/src/repo/context/index/kind.ts';
import { sectionsOf } from '../../../companion/src/repo/context/index/outline.ts';
import { contentCount } from '../../../companion/src/repo/context/index/record.ts';
import { termOf } from '../../../companion/src/repo/context/index/terms.ts';
import { emptyTermList } from '../../../companion/src/repo/context/index/words.ts';
import { parseTask } from '../../../companion/src/repo/context/rank/query.ts';
import { scoreOf } from '../../bench/context-eval/score.ts';

const seeded = { seed: 6, numRuns: 100 };
const pieces = ['\n', '\n\n', '\r\n', ' ', 'def ', 'class ', 'cartTotal', 'a-b', '_', '(', ') {', 'é', '超', '😀'];
const code = fc
  .array(fc.oneof(fc.constantFrom(...pieces), fc.string()), { maxLength: 900, size: 'max' })
  .map((parts) => parts.join(''));

describe('terms', () => {
  it.each([
    'cache caches cached caching',
    'skip skips skipped',
    'property properties',
    'validate validation validator',
    'class classes',
  ])('joins %s', (words) => {
    expect(new Set(words.split(' ').map(termOf)).size).toBe(1);
  });

  it('keeps apart words that differ by a digit', () => {
    expect(termOf('http11')).not.toBe(termOf('http1'));
  });

  it('finds an identifier however it is spelt', () => {
    const record = extractText('a.py', 'max_retry_count = 1\n');
    for (const task of ['maxRetryCount', 'MAX_RETRY_COUNT', 'max-retry-count']) {
      expect(parseTask(task).terms.filter(({ term }) => record.rowOf(term) < 0)).toEqual([]);
    }
  });

  it('takes any text for a task', () => {
    fc.assert(
      fc.property(code, (task) => parseTask(task).terms.every(({ weight }) => weight > 0 && weight <= 2)),
      seeded,
    );
  });
});

describe('outlines', () => {
  it.each([
    'export default async function total(items) {',
    'export const total = () => 1;',
    '  total(items: Item[]): number {',
    '    async def total(self):',
    'func (c *Cart) total() int {',
    '    pub(crate) fn total(&self) -> u32 {',
    '\tpublic static List<Money> total(Cart cart) {',
    '    def self.total',
    '    public function total(): int',
    'int total(void) {',
    'static struct money *total(struct cart *cart,',
    'Money Cart::total() const',
  ])('finds the name in %s', (line) => {
    expect(sectionsOf(`${line}\r\n  if (empty) {\n`)[0].symbols).toEqual(['total']);
  });

  it('cuts any text into sections that cover each line once', () => {
    fc.assert(
      fc.property(code, (text) => {
        const sections = sectionsOf(text);
        expect(sections.map((section) => section.text).join('')).toBe(text);
        expect(sections.at(-1)?.lastLine ?? 0).toBe(text.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0);
      }),
      seeded,
    );
  });
});

describe('records', () => {
  it('give back the count of every term', () => {
    fc.assert(
      fc.property(code, (text) => {
        const list = emptyTermList();
        for (const section of sectionsOf(text)) list.add(section.text);
        const counts = new Map();
        for (const term of list.terms) counts.set(term, (counts.get(term) ?? 0) + 1);
        const record = extractText('src/a.ts', text);
        expect([...counts.keys()].map((term) => contentCount(record.tallyOf(term)))).toEqual([...counts.values()]);
      }),
      { ...seeded, numRuns: 30 },
    );
  });

  it('find the commits that hold a value', () => {
    const list = fc.uniqueArray(fc.nat(9));
    fc.assert(
      fc.property(fc.array(fc.record({ terms: list, files: list })), fc.nat(9), (commits, value) => {
        const history = CommitIndex.of(commits);
        for (const field of ['terms', 'files']) {
          expect(history[field].holding(value)).toEqual(
            [...commits.keys()].filter((at) => commits[at][field].includes(value)),
          );
          expect(commits.map((_, at) => [...history[field].of(at)])).toEqual(commits.map((commit) => commit[field]));
        }
      }),
      seeded,
    );
  });

  it.each([
    ['db/migrations/001.sql', 'source'],
    ['R/cart.R', 'source'],
    ['shaders/light.wgsl', 'source'],
    ['templates/cart.tmpl', 'config'],
    ['pkg/list/list_test.go', 'test'],
    ['spec/cart_spec.rb', 'test'],
    ['spec/support/helpers.rb', 'test'],
    ['testing/helpers.py', 'test'],
    ['src/shop/tests/helpers.py', 'test'],
    ['lib/shop/test/cart_test.rb', 'test'],
    ['lib/rack/test/cookie_jar.rb', 'source'],
    ['lib/phoenix/test/conn.ex', 'source'],
    ['src/shop/testing/client.py', 'source'],
    ['django/test/client.py', 'source'],
    ['.prettierrc.js', 'config'],
    ['packages/web/vite.config.ts', 'config'],
    ['noxfile.py', 'config'],
    ['src/app/app.config.ts', 'source'],
    ['examples/cart.rs', 'aside'],
    ['docs/guide.rst', 'doc'],
    ['Dockerfile', 'config'],
    ['package-lock.json', 'asset'],
    ['.env', 'asset'],
  ])('take %s for %s', (path, kind) => {
    expect(kindOf(path)).toBe(kind);
  });
});

it('scores an answer against what a commit changed', () => {
  const files = [
    { path: 'x', ranges: [{ start: 1, end: 9 }], bytes: 500 },
    { path: 'a', ranges: [{ start: 3, end: 4 }], bytes: 1000 },
  ];
  const task = { gold: ['a', 'b'], tests: [], named: true, lines: { a: [2, 4, 5], b: [3] } };
  expect(scoreOf({ ...task, answer: { files } })).toEqual({
    'R@12': 0.5,
    MRR: 0.5,
    'hit@1': 0,
    lines: 0.25,
    enough: 0,
    KB: 1.5,
  });
});
