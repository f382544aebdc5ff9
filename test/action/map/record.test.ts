import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printRecord, readRecord, withRecord } from '../../../action/src/map/record.ts';
import { checkoutRecord, loadedText, recordOf, seeded } from './samples.ts';

const comment = printRecord(checkoutRecord);
const commentOf = (value: unknown) => `<!-- yah:phase ${JSON.stringify(value)} -->`;

test('any text comes back as it went in, in any body, and cannot end the comment', () => {
  const text = fc.oneof(loadedText, fc.string({ unit: 'binary' }));
  const body = loadedText.filter((words) => !words.includes('yah:phase'));
  fc.assert(
    fc.property(text, body, (text, body) => {
      const written = withRecord(withRecord(body, checkoutRecord), recordOf(text));
      expect(readRecord(written)).toEqual({ record: recordOf(text) });
      expect(written).toContain(body);
      expect(printRecord(recordOf(text)).slice(4, -3)).not.toMatch(/--|[<>@#\r\n]/);
    }),
    seeded,
  );
});

test('a damaged record is never an exception', () => {
  fc.assert(
    fc.property(fc.nat(comment.length), fc.nat(40), loadedText, (at, lost, typed) => {
      const { record, problem } = readRecord(comment.slice(0, at) + typed + comment.slice(at + lost));
      if (record) expect([problem, readRecord(printRecord(record))]).toEqual([undefined, { record }]);
    }),
    seeded,
  );
});

test.each([
  [
    'over several lines with CRLF',
    `<!-- yah:phase\r\n${JSON.stringify(checkoutRecord, null, 4).replaceAll('\n', '\r\n')}\r\n-->`,
  ],
  ['twice, both the same', `${comment}\ntext\n${comment}`],
  ['with a key from a later release', commentOf({ ...checkoutRecord, later: true })],
  ['beside a quoted one', `> ${printRecord(recordOf('other'))}\n\n${comment}`],
])('reads a record written %s', (_, body) => {
  expect(readRecord(body)).toEqual({ record: checkoutRecord });
});

test.each(['', 'Just words', `\`${comment}\``, `\`\`\`\n${comment}\n\`\`\``, `> ${comment}`, '<!-- yah:phases {} -->'])(
  'finds no record in body %#',
  (body) => {
    expect(readRecord(body)).toEqual({});
  },
);

test.each([
  ['<!-- yah:phase {"v":1, -->', 'not valid JSON'],
  [commentOf({ ...checkoutRecord, v: 2 }), 'damaged at v'],
  [commentOf({ ...checkoutRecord, phase: 'P9' }), 'names none of the phases'],
  [commentOf({ ...checkoutRecord, phases: [{ label: 'P2', title: '', pr: '12' }] }), 'phases.0.pr'],
  [`${comment}\n${printRecord(recordOf('other'))}`, 'more than one'],
])('says why record %# cannot be used', (body, problem) => {
  expect(readRecord(body)).toEqual({ problem: expect.stringContaining(problem) });
});

test('writing leaves one record, where the first stood', () => {
  const body = `a\r\n<!-- yah:phase {broken -->\r\nb\r\n${printRecord(recordOf('other'))}c`;
  expect(withRecord(body, checkoutRecord)).toBe(`a\r\n${comment}\r\nb\r\nc`);
});

test('the text after a record that lost its ending is kept', () => {
  const body = '<!-- yah:phase {"v":1\nMy notes: a --> b';
  expect(withRecord(body, checkoutRecord)).toBe(`${body}\n\n${comment}`);
});

test('a large plan sheds the other phases’ files before its own', () => {
  const files = Array.from({ length: 100 }, (_, index) => ({ change: '+', path: `src/${index}.ts`, note: 'a note' }));
  const phases = Array.from({ length: 30 }, (_, index) => ({ label: `P${index + 1}`, title: 'Work', files }));
  const { record } = readRecord(printRecord({ ...checkoutRecord, phases }));
  expect(record.phases.map((phase) => phase.files?.length)).toEqual(
    phases.map(({ label }) => (label === 'P2' ? 100 : undefined)),
  );
});
