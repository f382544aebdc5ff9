import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { KINDS } from '../../companion/src/plan/state.ts';
import { guideFor, stillWatched, withoutForm } from '../../companion/src/run/steps/slice-brief.ts';
import { projectPath } from '../rig/project.ts';

const guideOf = (kind: string) => readFileSync(projectPath(`plugin/guides/${kind}.md`), 'utf8');

test.each(KINDS)(
  'a slice that answers a review of a %s gets the rule of the proof, and no steps for building',
  (kind) => {
    expect(guideFor(guideOf(kind), 'build')).toMatch(/^1\. [\s\S]*^The proof requires: /m);
    expect(guideFor(guideOf(kind), 'address-review')).toMatch(/^The proof requires: .*\n?$/);
  },
);

test('a phase of no kind is asked for tests, and a docs phase is not', () => {
  expect(guideFor(undefined, 'build')).toContain('Add tests');
  expect(guideFor(guideOf('docs'), 'build')).not.toMatch(/\btests?\b/i);
});

test('a signal to stop on lapses once its phase is past', () => {
  const signals = ['the schema changes by P1', 'a card fails by P2.', 'it is slow by P10', 'it is refused by Stripe'];
  expect(stillWatched(signals, [])).toEqual(signals);
  expect(stillWatched(signals, ['P1', 'P2'])).toEqual(['it is slow by P10', 'it is refused by Stripe']);
});

test("files are ranked by what a phase says, and not by the words of the plan's form", () => {
  const section = `### P1 Cart
Branch: shop/cart
Kind: feature
Done when: an empty cart gets 422.
Check: \`node --test test/cart.js\`
Files:
~ lib/cart.js — rounding
Prices are in cents.`;
  expect(withoutForm(section).match(/\w+/g).join(' ')).toBe('an empty cart gets 422 rounding Prices are in cents');
});

test('the fence around the files of a phase is no word of the task', () => {
  expect(withoutForm('Files:\n```diff\n+ src/cart.ts\n```')).toBe('');
});
