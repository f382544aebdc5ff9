// The review that the tests of the review loop share: two notes and a question on P1, by its author.
import { expect } from 'vitest';
import { descriptionOf } from '../../action/src/description/commit-message.ts';
import { claim, result } from '../rig/slices.ts';

const FIXED = '// P1\nconst basket = [];\nconst cents = 0;\n';
const ANSWERS = `R1 fixed: It is now called basket.
R2 fixed: The total is in cents.
R3 answered: An array keeps the order.
Description: Adds a basket.`;

const closing = (files, message) => [...claim(files).slice(0, -1), result('phase-done', message)];

export function script({ phase, kind }) {
  if (kind === 'address-review') return closing({ 'src/P1.js': FIXED }, ANSWERS);
  if (phase === 'P1') return closing({ 'src/P1.js': '// P1\nconst cart = [];\nconst total = 0;\n' }, 'Adds a cart.');
  return closing({ [`src/${phase}.js`]: `// ${phase}` }, `Adds ${phase}.`);
}

export function leaveReview(github) {
  const on = (line, body) => ({ path: 'src/P1.js', line, body });
  github.edit(1, { body: `Mind the launch date.\n\n${github.pull(1).body}` });
  github.review(1, 'COMMENTED', {
    comments: [on(2, 'Call it basket'), on(3, 'Count in cents'), on(2, 'Why an array?')],
  });
  github.as('stranger').reply(github.pull(1).threads[0], 'STRANGE reply');
}

export function expectAnswered(github, sessions) {
  const slices = sessions.seen.filter(({ kind }) => kind === 'address-review');
  expect(slices).toHaveLength(1);
  expect(slices[0].text).toContain('> 2 const cart = [];\n  3 const total = 0;');
  expect(slices[0].text).toContain('</data>\nowner, a maintainer, says:\n> Call it basket');
  expect(slices[0].text).not.toContain('STRANGE');
  const { threads, headOid, body } = github.pull(1);
  const replies = threads.map(({ comments }) => comments.filter((each) => each.body.includes('yah:reply')));
  expect(replies.map((each) => each.map((reply) => descriptionOf(reply.body)))).toEqual([
    [`**yah:** Fixed in ${headOid}.\n\nIt is now called basket.`],
    [`**yah:** Fixed in ${headOid}.\n\nThe total is in cents.`],
    ['**yah:**\n\nAn array keeps the order.'],
  ]);
  expect(threads.map(({ isResolved }) => isResolved)).toEqual([true, true, false]);
  expect(descriptionOf(body)).toMatch(/^Mind the launch date\.\n\nAdds a basket\./);
  for (const pull of github.pulls) expect(github.file(pull.headOid, 'src/P1.js')).toBe(FIXED);
}

export function expectLanded(github) {
  expect(github.pulls.map(({ state }) => state)).toEqual(github.pulls.map(() => 'MERGED'));
  expect(github.file('main', 'src/P1.js')).toBe(FIXED);
  expect(github.file('main', 'src/P2.js')).toBe('// P2\n');
}
