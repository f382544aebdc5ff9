import { expect, test } from 'vitest';
import { answersIn, descriptionIn } from '../../companion/src/run/decide/closing-message.ts';

const requests = [
  { remarks: [{ id: 'a' }, { id: 'b' }], thread: { path: 'cart.js' } },
  { remarks: [{ id: 'c' }], thread: { path: 'pay.js' } },
];
const read = (message, more = {}) =>
  answersIn(message, requests, { round: 'r', commit: 'c', changed: ['cart.js'], isDone: true, ...more }).map(
    ({ to, outcome, text }) => `${to} ${outcome} ${text}`,
  );

test.each([
  'R1 fixed: Renamed it.\nR2 answered: Cents.',
  'Here they are.\n\n- **R1 fixed:** Renamed it.\n- **R2 (answered)**: Cents.\n\nDescription: Adds a basket.',
  'R2: Answered — Cents.\r\nR1 - Fixed. Renamed it.\r\nR9 fixed: Nobody asked.',
])('answers are read as a model writes them: %j', (message) => {
  expect(read(message)).toEqual(['a,b fixed Renamed it.', 'c answered Cents.']);
});

test('a request that the message passes over stays open', () => {
  expect(read('R2 declined: It would round.')).toEqual(['c declined It would round.']);
  expect(read('Half way.', { isDone: false })).toEqual([]);
});

test('"fixed" with no change to show for it is left for a person to accept', () => {
  expect(read('R1 fixed: Trust me.', { changed: [] })).toEqual(['a,b declined Trust me.']);
});

test('one answer to all counts as a fix only where the file changed', () => {
  expect(read('Renamed it.\nDescription: Adds a basket.')).toEqual(['a,b fixed Renamed it.', 'c declined Renamed it.']);
});

test("a new description may use the template's headings", () => {
  const description = '## Description\nAdds a basket.\n\n## Tests\nOne.';
  expect(descriptionIn(`R1 fixed: Renamed it.\nDescription:\n${description}`)).toBe(description);
  expect(descriptionIn('R1 fixed: Renamed it.')).toBeUndefined();
});
