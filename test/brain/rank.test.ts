import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { coverageOf } from '../../companion/src/brain/globs.ts';
import { parseNote, printNote } from '../../companion/src/brain/note.ts';
import { rank, searchable } from '../../companion/src/brain/rank.ts';

const note = (slug, draft) => searchable(parseNote(slug, printNote({ title: '-', summary: '-', ...draft })));
const matches = (query, title) => rank([note('n', { title })], { query }).length === 1;

test('each part of a note has its weight', () => {
  const notes = [
    note('title', { title: 'Refunds and refunds', detail: '[[linked]] [[unmatched]] [[title]]' }),
    note('tag', { tags: ['refund'] }),
    note('summary', { summary: 'It was refunded.' }),
    note('focus', { title: 'Emails', tags: ['emails'] }),
    note('focus-in-summary', { summary: 'Emails.' }),
    note('path', { paths: ['changed'] }),
    note('path-and-word', { summary: 'refund', paths: ['changed'] }),
    note('linked', { summary: 'refund' }),
    note('linking', { summary: 'refund', detail: '[[tag]]' }),
    note('unmatched', { detail: 'refund' }),
  ];
  const ranked = rank(notes, {
    query: 'the refund',
    focus: 'P3 Email',
    coverChanges: (paths) => paths.includes('changed'),
  });
  expect(ranked.map(({ note, score }) => `${note.slug} ${score}`).join(', ')).toBe(
    'path-and-word 5, title 3, linked 2, linking 2, path 2, tag 2, focus 1.5, summary 1',
  );
});

test.each([
  ['pushes', 'pushed'],
  ['pushing', 'push'],
  ['retries', 'retry'],
  ['caching', 'caches'],
  ['running', 'run'],
  ['added', 'add'],
  ['statuses', 'status'],
  ['classes', 'class'],
  ['needed', 'needs'],
  ['PRs', 'a PR'],
  ['ci', 'CI is slow'],
  ['PaymentForm.tsx', 'the form'],
  ['github', 'GitHub'],
  ['deploiement', 'Déploiement'],
  ['café', 'cafe\u0301'],
  ['STRASSE', 'Straße'],
  ['ＡＰＩ', 'API'],
  ['исправь возвраты', 'Возврат платежа'],
  ['ΕΠΙΣΤΡΟΦΗ', 'επιστροφή'],
  ['भुगतान', 'भुगतान रात में'],
  ['الدفع', 'نموذج الدفع'],
  ['修复退款的问题', '退款在夜间结算'],
  ['锁', '数据库锁超时'],
  ['返金を直してください', '返金は夜間に処理されます'],
  ['デプロイして', '本番デプロイフロー'],
  ['Stripeの設定', 'stripe'],
  ['환불을 고쳐줘', '환불은 밤에 처리된다'],
  ['แก้การคืนเงิน', 'คืนเงินตอนกลางคืน'],
])('%s finds %s', (query, title) => {
  expect(matches(query, title)).toBe(true);
});

test.each([
  ['what is the', 'What is the plan'],
  ['pay', 'payload'],
  ['ci', 'special'],
  ['string', 'str'],
  ['修复登录的问题', '退款的结算'],
  ['ログインを直します', '返金を処理します'],
  ['.* (|', 'anything'],
])('%s does not find %s', (query, title) => {
  expect(matches(query, title)).toBe(false);
});

test('any text can be asked, and more words never lower a score', () => {
  const text = fc.string({ unit: 'grapheme' });
  const score = (query) => rank([note('n', { title: 'refund' })], { query })[0].score;
  fc.assert(
    fc.property(text, (noise) => score(`${noise} refund`) >= score('refund')),
    { seed: 4 },
  );
});

test.each([
  ['src/pay', 'src/pay/form.ts', true],
  ['src/pay', 'src/payment.ts', false],
  ['./src/', 'src/a.ts', true],
  ['src\\**', 'src/a/b.ts', true],
  ['*.sql', 'db/001.sql', true],
  ['vercel.json', 'web/vercel.json', false],
  ['app/[id]/*.tsx', 'app/[id]/page.tsx', true],
  ['app/(shop)/**', 'app/(shop)/page.tsx', true],
  ['docs/é*', 'docs/été.md', true],
  ['src/{a', 'src/a', false],
])('the path %s covers %s: %s', (glob, file, expected) => {
  expect(coverageOf([file])([glob]).length === 1).toBe(expected);
});

test('globs mean what picomatch takes them to mean', () => {
  const pathOf = (...parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 2, maxLength: 3 }).map((each) => each.join('/'));
  const globs = pathOf('a', '*', '**', '*.ts', 'a?', '{a,b}', '*.{ts,js}', '[ab]', '.c').filter(
    (glob) => !glob.endsWith('**'),
  );
  const files = fc.array(pathOf('a', 'b', 'ab', 'a.ts', 'b.js', 'ats', '.c'), { size: 'medium' });
  const property = fc.property(globs, files, (glob, given) => {
    const isMatch = picomatch([glob, `${glob}/**`], { dot: true });
    expect(coverageOf(given)([glob])).toEqual(given.filter((file) => isMatch(file)));
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test.each([`${'*a'.repeat(30)}b`, `${'**/a/'.repeat(30)}b`, `${'{a,a}'.repeat(40)}b`, `${'*'.repeat(30)}b`])(
  'the glob %s, which can almost match in countless ways, gets its answer',
  (glob) => {
    const [name, folders] = ['a'.repeat(40), 'a/'.repeat(60)];
    const covered = coverageOf([name, `${folders}c`, `${name}b`, `${folders}b`])([glob]);
    expect(covered.length).toBeGreaterThan(0);
    expect(covered.filter((file) => !file.endsWith('b'))).toEqual([]);
  },
);
