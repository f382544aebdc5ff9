import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { decodeText } from '../../companion/src/base/files/text.ts';
import { cleanDraft, freeSlug } from '../../companion/src/brain/draft.ts';
import { markSuperseded, parseNote, printNote } from '../../companion/src/brain/note.ts';
import { EMPTY_PENDING, parsePending, withoutPending, withPending } from '../../companion/src/brain/pending.ts';
import { isSource } from '../../companion/src/brain/upkeep.ts';
import { projectPath } from '../rig/project.ts';
import { damaged, seededRuns, textOf } from '../rig/seeded.ts';

const folder = projectPath('test/fixtures/notes');
const cases = readdirSync(folder).map((name) => [name, decodeText(readFileSync(`${folder}/${name}`))]);
const clean = {
  slug: 'n',
  title: 'Refunds settle overnight',
  tags: ['refunds', 'billing'],
  paths: ['src/refunds/**', '**/*.ledger.ts'],
  status: 'active',
  source: 'PR #27, 2026-09-18',
  summary: 'A refund stays pending until the nightly batch runs.',
  detail: '',
  links: [],
  doubts: [],
};

test.each(cases)('%s reads like the clean note', (_, text) => {
  expect(parseNote('n', text)).toEqual(clean);
});

test.each(cases)('superseding %s changes only its status', (_, text) => {
  const marked = markSuperseded(text, 'newer');
  const unmarked = (each) => each.replace(/^(status|superseded_by):.*\r?\n/gm, '');
  expect(parseNote('n', marked)).toEqual({ ...clean, status: 'superseded', supersededBy: 'newer' });
  expect(unmarked(marked)).toBe(unmarked(text));
  expect(markSuperseded(marked, 'newer')).toBe(marked);
});

test.each([
  ['title: Deploys: only from main', { title: 'Deploys: only from main' }],
  ["Title: 'It''s live'", { title: "It's live" }],
  ['title: "A long\n  one" # why', { title: 'A long one', doubts: [] }],
  ['title: Fix for #12', { title: 'Fix for #12', doubts: [expect.stringContaining('add quotes')] }],
  ['tags: #deploy #c#', { tags: ['deploy', 'c#'] }],
  ['tags: deploy, vercel', { tags: ['deploy', 'vercel'] }],
  ['tags: [\n  a,\n  b\n] # two', { tags: ['a', 'b'] }],
  ['tag: deploy\npath: src/**\nsources: PR #1', { tags: ['deploy'], paths: ['src/**'], source: 'PR #1' }],
  ['tags: [a]\ntag:\n  - b', { tags: ['a', 'b'] }],
  ['superseded-by: newer', { status: 'superseded', supersededBy: 'newer' }],
  ['supersededBy: newer', { status: 'superseded', supersededBy: 'newer' }],
  ['tags: []\npaths:', { tags: [], paths: [] }],
  ['paths: [src/*.{ts,tsx}, "a, b"]', { paths: ['src/*.{ts,tsx}', 'a, b'] }],
  ['paths: [id]/page.tsx', { paths: ['[id]/page.tsx'] }],
  ['source:\n  - PR #1\n  - PR #2', { source: 'PR #1, PR #2' }],
  ['source: #41', { source: '#41' }],
  ['status: Accepted # by us', { status: 'active' }],
  ['status: superseded by [[Next One]]', { status: 'superseded', supersededBy: 'next one' }],
  ['status:\n  - "[[Active]]"', { status: 'active' }],
  ['status: on hold', { status: 'unclear', doubts: [expect.stringContaining('"on hold"')] }],
])('%j', (fields, expected) => {
  expect(parseNote('n', `---\n${fields}\n---\nA fact.`)).toMatchObject(expected);
});

test('superseding replaces a status that runs over several lines', () => {
  const marked = markSuperseded('---\nstatus:\n\nactive\n# why\ntitle: A\n---\n', 'new');
  expect(marked).toBe('---\nstatus: superseded\nsuperseded_by: new\n# why\ntitle: A\n---\n');
});

test('a note may have no front matter, and only links in its prose are links', () => {
  const text = '> [!note]\n> A fact.\n[[a|A]] [[dir/B#part]] ![[x.png]] `[[c]]` [[ -f d ]] [[My note]]';
  expect(parseNote('sub/My note', text)).toMatchObject({ title: 'My note', summary: 'A fact.', links: ['a', 'b'] });
  expect(parseNote('n', markSuperseded(text, 'x'))).toMatchObject({ status: 'superseded', summary: 'A fact.' });
});

const awkward = fc.string({ unit: fc.constantFrom(...'ab #:,"\'[]{}*-\\>|é支~'), minLength: 1, maxLength: 12 });
const line = awkward.map((text) => text.replace(/\s+/g, ' ').trim()).filter(Boolean);
const draft = fc.record({
  title: line,
  summary: line.map((text) => `It is ${text}`),
  detail: fc.constantFrom('', '- a\n\n  b', 'tags: no', '---\nx'),
  tags: fc.array(line.filter((text) => !text.includes('#'))),
  paths: fc.array(line),
  source: line,
});

test('what yah writes reads back the same, here and as YAML', () => {
  const property = fc.property(draft, ({ summary, detail, ...fields }) => {
    const text = printNote({ summary, detail, ...fields });
    expect(parseNote('n', text)).toMatchObject({ ...fields, summary, detail, doubts: [] });
    expect(parseYaml(text.split(/^---$/m)[1])).toEqual({ ...fields, status: 'active' });
  });
  fc.assert(property, seededRuns(300));
});

test('pending notes keep all that they were given, and leave one at a time', () => {
  const property = fc.property(fc.uniqueArray(draft, { minLength: 1, selector: ({ title }) => title }), (drafts) => {
    const text = [...drafts, drafts[0]].reduce(withPending, EMPTY_PENDING);
    expect(parsePending(text)).toEqual(drafts);
    expect(withoutPending(text, 0)).toBe(drafts.slice(1).reduce(withPending, EMPTY_PENDING));
  });
  fc.assert(property, seededRuns(50));
});

test('any damaged note has a title, reads the same with CRLF, and can be superseded', () => {
  const typed = textOf([...' \n#:,"\'[]{}-|>é', '---', 'title: ', 'tags:', 'status: ', '[[', '```', '<!--']);
  const property = fc.property(
    damaged(
      cases.map(([, text]) => text),
      typed,
    ),
    (saved) => {
      const text = saved.replace(/\r\n?/g, '\n');
      const note = parseNote('n', text);
      expect(note.title).not.toBe('');
      expect(parseNote('n', text.replaceAll('\n', '\r\n'))).toEqual(note);
      const { status, supersededBy, doubts, ...rest } = note;
      expect(parseNote('n', markSuperseded(text, 'newer'))).toMatchObject({
        ...rest,
        status: 'superseded',
        supersededBy: 'newer',
      });
    },
  );
  fc.assert(property, seededRuns(200));
});

test.each([
  ['Crème brûlée isn’t free!', 'creme-brulee-isnt-free'],
  ['Index', 'index-2'],
  ['../../etc', 'etc'],
  ['Taken', 'taken-2'],
  ['退款', expect.stringMatching(/^note-[\da-f]{8}$/)],
  ['abc '.repeat(30), Array(15).fill('abc').join('-')],
])('the slug of %j', (title, slug) => {
  expect(freeSlug(cleanDraft({ title, summary: 's' }), [parseNote('taken', '# Other')])).toEqual(slug);
});

test('a source is something that can be checked', () => {
  const sources = ['PR #41', '5c591ee', 'issue 7', 'SHOP-12', 'https://example.com/a', 'pay.ts:14', 'user, 2026-09-10'];
  expect(sources.filter(isSource)).toEqual(sources);
  expect(['', 'I remember', 'user', 'at 10:30', '2026-09-10'].filter(isSource)).toEqual([]);
});

test.each([
  'Title\n=====\n',
  '<!--\nA hint from the template\n-->\n',
  '%%\nA private remark\n%%\n',
  '```sh\nls\n```\n',
  '#deploy #ci\n',
  '![[diagram.png]]\n',
  '**TL;DR:** ',
])('the summary is the prose after %j', (lead) => {
  const note = parseNote('n', `---\n  title: A\n  status: Active ✅\n---\n${lead}The fact.\nMore.`);
  expect(note).toMatchObject({ title: 'A', status: 'active', summary: 'The fact.', detail: 'More.' });
});
