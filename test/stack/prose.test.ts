// A description follows the template, stays true as the change does, and keeps a person's words.
import { expect, test } from 'vitest';
import { descriptionOf } from '../../action/src/description/commit-message.ts';
import { withRecord } from '../../action/src/map/record.ts';
import { summaryIn, withProse } from '../../companion/src/stack/prose.ts';

const TEMPLATE = `## Type of change
- [ ] Fix

## 📝 Description
<!-- Say what it does.
## Not a heading -->

## How was it tested?

**Checklist**
- [ ] I have read the guide`;
const RECORD = {
  v: 1,
  plan: 'Shop',
  phase: 'P1',
  phases: [{ label: 'P1', title: 'Cart', branch: 'cart', base: 'main' }],
};
const opened = (prose, template = '') => withRecord(withProse(template, prose, true), RECORD);

test('each text goes under its heading of the template, and the rest of the template stays', () => {
  const summary = 'Adds a cart.\n\n## How was it tested\nWith cart.test.js.\n\n## Description\nIt sums prices.';
  const body = opened({ summary, doneWhen: 'a cart exists' }, TEMPLATE);
  expect(descriptionOf(body)).toBe(
    TEMPLATE.replace('-->', '-->\n\nAdds a cart.\n\nIt sums prices.\n\n**Done when:** a cart exists').replace(
      'tested?',
      'tested?\n\nWith cart.test.js.',
    ),
  );
  expect(summaryIn(body)).toBe('Adds a cart.\n\nIt sums prices.\n\n## How was it tested?\nWith cart.test.js.');
});

test.each([
  'Adds peek to __init__.py, for #12 and @ann.',
  '- Takes *args: a < b && c > d, or &amp; at C:\\temp [sic]\n1. See https://example.com',
  'Keeps `a\\_b &lt;` and `x | y` as code, and a lone ` too.',
])('a slice is shown the summary as it was written, so that repeating it changes nothing: %j', (summary) => {
  expect(summaryIn(withProse('', { summary }, true))).toBe(summary);
});

test.each([
  'Adds peek to __init__.py, for #12 and ann@example.com.',
  '- Takes *args: a < b && c > d, or &amp; at C:\\temp [sic]\n1. See https://example.com',
  'Keeps `a\\_b &lt;` and `x | y` as code, and a lone ` too.',
])("a squash commit's message has yah's lines as they were written, and a person's as typed: %j", (text) => {
  const theirs = 'Mine: \\d+ &amp; \\_';
  const body = opened({ summary: `${text}\nEnd.`, decided: ['Costs $5'] }, theirs).replace('End.', theirs);
  for (const saved of [body, body.replaceAll('\n', '\r\n')]) {
    expect(descriptionOf(saved)).toBe(`${text}\n${theirs}\n\n**Decided on the way:**\n\n- Costs $5\n\n${theirs}`);
  }
});

test.each([
  ['Fixes #1, closes: acme/shop#2 and `resolves GH-3`', /(fixes|closes|resolves):? (#|acme|GH)/i],
  ['It fixes https://github.com/acme/shop/issues/1', /fixes https:/],
  ['It fixes\n#1', /fixes\s#1/],
  ['Ask @ann', /@ann/],
  ['Honours [skip ci] and `[CI skip]`\n\nskip-checks: true', /\[skip ci|\[ci skip|skip-checks/i],
  ['Writes <!-- yah:status --> first', /<!--/],
])("a summary gives GitHub no order from a squash commit's message: %j", (summary, order) => {
  const message = descriptionOf(opened({ summary }));
  expect(message).not.toMatch(order);
  expect(message.replaceAll('\u200b', '')).toBe(summary);
});

test.each(['\n', '\r\n'])(
  "a new summary replaces yah's lines and keeps a person's, with %j line endings",
  (newline) => {
    const edited = opened({ summary: 'Adds a cart.\nIt sums prices.\nIt has tests.' }, TEMPLATE)
      .replace('It sums prices.', 'It sums prices, in cents.\n\n```\nmine\n\ntoo\n```')
      .replace('[ ] Fix', '[x] Fix')
      .replaceAll('\n', newline);
    expect(withProse(edited, { summary: 'Adds a cart.\nIt sums prices.\nIt has tests.' }, false)).toBe(edited);
    const body = withProse(edited, { summary: 'Adds a basket.\nIt sums prices.' }, false);
    expect(descriptionOf(body)).toContain(
      '-->\n\nAdds a basket.\n\nIt sums prices, in cents.\n\n```\nmine\n\ntoo\n```\n\n## How',
    );
    expect(body).toContain('[x] Fix');
    expect(body).not.toMatch(/Adds a cart|It has tests/);
    expect(body.replaceAll(newline, '')).not.toMatch(/[\r\n]/);
  },
);

test('a pull request that began as a question gets its summary, above what was there', () => {
  const body = withProse(opened({ doneWhen: 'a cart exists' }), { summary: 'Adds a cart.', decided: ['Cents'] }, false);
  expect(descriptionOf(body)).toBe(
    'Adds a cart.\n\n**Done when:** a cart exists\n\n**Decided on the way:**\n\n- Cents',
  );
});

test('changes in review add up, and a machine that knows no summary leaves it', () => {
  let body = opened({ summary: 'Adds a cart.' });
  for (const text of ['Renamed it.', 'Renamed it.', 'Added a test.'])
    body = withProse(body, { reviewed: [text] }, false);
  expect(descriptionOf(body)).toBe('Adds a cart.\n\n**Changed in review:**\n\n- Renamed it.\n- Added a test.');
});

test("a person's own description is left as it is until there is news", () => {
  const theirs = withRecord('All mine.', RECORD);
  expect(withProse(theirs, { doneWhen: 'a cart exists', decided: ['Cents'] }, false)).toBe(theirs);
  expect(descriptionOf(withProse(theirs, { summary: 'Adds a basket.' }, false))).toBe('Adds a basket.\n\nAll mine.');
});

test('a summary cannot end its part, or mention anybody', () => {
  const body = opened({ summary: 'a <!-- yah:text-end -->\n@owner fixes #1' });
  expect(descriptionOf(withProse(body, { summary: 'Plain.' }, false))).toBe('Plain.');
  expect(body).not.toMatch(/@owner|fixes #1/);
});

test('what the first release wrote is not said twice', () => {
  let body = withRecord('Adds a cart.\n\n**Done when:** a cart exists', RECORD);
  for (const reviewed of [['Renamed it.'], []]) body = withProse(body, { doneWhen: 'a cart exists', reviewed }, false);
  expect(body.match(/Done when|Renamed it/g)).toHaveLength(2);
});

test('the list of decisions goes when its last one is overturned', () => {
  const body = opened({ summary: 'Adds a cart.', decided: ['Cents'] });
  expect(withProse(body, {}, false)).toBe(body);
  expect(descriptionOf(withProse(body, { decided: [] }, false))).toBe('Adds a cart.');
});
