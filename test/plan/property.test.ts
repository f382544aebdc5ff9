import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Refusal } from '../../companion/src/base/errors.ts';
import { outline } from '../../companion/src/plan/markdown/outline.ts';
import { parsePlanFile } from '../../companion/src/plan/reader/parse.ts';
import { nextFor } from '../../companion/src/plan/state.ts';
import { damaged, seededRuns, textOf } from '../rig/seeded.ts';
import { caseNames, caseText, edit, PLAN_FILE, read } from './cases.ts';

const settings = seededRuns(50);
const pieces = [
  '\n',
  '\r\n',
  ' ',
  '- ',
  '[x] ',
  '[~] ',
  '## ',
  'Plan: ',
  'P2 ',
  '| branch ',
  '(you)',
  '```',
  '`',
  '<!--',
  '-->',
  '**',
  '_',
  '[',
  ']',
  '(',
  ')',
  '\\',
  'Next: ',
  '\n### Next\n',
  '[ ] ',
  '| #12',
  'At: abc1234',
  '2026-01-01',
  'é',
  '🚧',
  'word',
];
const markup = textOf(pieces);
const freeText = markup.map((text) => `a${text}`);
const anyCase = fc.constantFrom(...caseNames).map(caseText);
const damagedCase = damaged(caseNames.map(caseText), markup);
const shapeOf = (text) =>
  read(text).plans.map(({ title, phases }) => [
    title,
    phases.map(({ label, title, status, branch, base, pr }) => [label, title, status, branch, base, pr]),
  ]);

it('reads any damaged plan without throwing, and closes a phase by its mark alone', () => {
  fc.assert(
    fc.property(damagedCase, (text) => {
      const state = read(text);
      expect(state.kind === 'unreadable' ? state.doubts[0].blocksRun : true).toBe(true);
      if (!state.current || state.current.next || state.doubts.length > 0) return;
      const { label, line } = state.current;
      const closed = edit(text, { set: 'status', phase: label, to: 'closed' });
      const others = (each) => each.split(/\r\n?|\n/).toSpliced(line - 1, 1);
      expect(others(closed)).toEqual(others(text));
      expect(
        read(closed)
          .plans.flatMap(({ phases }) => phases)
          .find((phase) => phase.line === line).status,
      ).toBe('closed');
    }),
    settings,
  );
});

it('reads a damaged plan the same with any line ending, and a NEXT written into it reads back', () => {
  fc.assert(
    fc.property(damagedCase, (saved) => {
      const text = saved.replace(/\r\n?/g, '\n');
      const state = read(text);
      expect(read(text.replaceAll('\n', '\r\n'))).toEqual(state);
      if (state.kind !== 'open') return;
      const edited = edit(text, { set: 'next', to: 'Go on', at: 'fed4321' });
      const after = read(edited);
      expect(nextFor(after, after.current)).toMatchObject({ text: 'Go on', at: 'fed4321' });
      expect(shapeOf(edited)).toEqual(shapeOf(text));
    }),
    settings,
  );
});

it('keeps any free text as text: it reads back, and the plan around it does not change', () => {
  fc.assert(
    fc.property(anyCase, freeText, fc.boolean(), (original, text, parallel) => {
      const start = parallel ? edit(original, { set: 'status', phase: 'P3', to: 'doing' }) : original;
      const edits = [
        { set: 'next', phase: 'P2', to: text, at: 'fed4321' },
        { set: 'aim', to: text },
        { set: 'follow-up', text },
      ];
      const edited = edit(start, ...edits);
      const state = read(edited);
      const line = text.replace(/\s+/g, ' ').trim();
      expect([nextFor(state, state.current), state.aim, state.followUps.length]).toMatchObject([
        { text: line, at: 'fed4321' },
        line,
        3,
      ]);
      expect(shapeOf(edited)).toEqual(shapeOf(start));
      expect(edit(edited, ...edits)).toBe(edited);
    }),
    settings,
  );
});

it('reads any damaged plan file, or refuses it', () => {
  fc.assert(
    fc.property(damaged([PLAN_FILE], markup), (text) => {
      try {
        const { phases, bet } = parsePlanFile(text, 'plan.md');
        expect(phases.every(({ label }) => /^P\d/.test(label))).toBe(true);
        expect(Number.isNaN(bet?.dollars)).toBe(false);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }),
    settings,
  );
});

it('reads a text the same whether or not an address after it calls for the GFM parser', () => {
  const signs = [...'ab_*~-|:>[]^. \n', '\n\n', '~~', '- [~] ', '[^a]', 'www.', 'http', '://', '_a_', '\n-|', 'a|b'];
  const texts = fc.array(fc.constantFrom(...signs), { maxLength: 14, size: 'max' }).map((some) => some.join(''));
  fc.assert(
    fc.property(texts, (text) => {
      const [plain, withAddress] = ['end', 'a@b'].map((last) => outline(`${text}\n\n${last}`));
      expect([plain.entries.slice(0, -1), plain.blocks]).toEqual([
        withAddress.entries.slice(0, -1),
        withAddress.blocks,
      ]);
    }),
    seededRuns(500),
  );
});
