import { describe, expect, it } from 'vitest';
import { decideAdoption } from '../../companion/src/plan/adopt.ts';
import { parsePlanFile } from '../../companion/src/plan/reader/parse.ts';
import { clean, edit, PLAN_FILE, read } from './cases.ts';

const PATH = 'docs/plans/checkout.md';
const parse = (text: string) => parsePlanFile(text, PATH);
const FILES = [
  { change: '+', path: 'src/Pay.tsx', note: 'the form' },
  { change: '~', path: 'src/App.tsx' },
  { change: '-', path: 'src/OldPay.tsx' },
  { change: '>', path: 'src/b.ts', from: 'src/a.ts' },
];

describe('a plan file', () => {
  it.each([
    ['as it is', (text) => text],
    ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['with no-break spaces', (text) => text.replaceAll(' ', '\u00a0')],
    ['with bold keywords', (text) => text.replace(/^(Done when|After it merges|Files|Branch):/gm, '**$1:**')],
    ['with "Phase 1:" headings', (text) => text.replace(/### P(\d)/g, '## Phase $1:')],
    ['with its files in a fence', (text) => text.replace('Files:\n', 'Files:\n```\n').replace('b.ts\n', 'b.ts\n```\n')],
    ['with its files as bullets', (text) => text.replace(/^([-+~>]) (src\S+)/gm, '- $1 `$2`')],
    ['with a sample in a fence', (text) => `${text}\n\`\`\`\n### P9 Sample\n\`\`\`\n`],
  ])('reads %s', (_, change) => {
    expect(parse(change(PLAN_FILE))).toMatchObject({
      title: 'Checkout rewrite',
      phases: [
        { label: 'P1', title: 'Cart API', branch: 'checkout/cart', doneWhen: 'the cart tests pass.', files: [] },
        {
          label: 'P2',
          base: 'checkout/cart',
          doneWhen: 'a test card pays.',
          after: 'shoppers pay by card.',
          files: FILES,
        },
        { label: 'P3', title: 'Emails', kind: 'docs', doneWhen: 'a receipt is sent; it names the order' },
      ],
      decisions: '- Stripe, not Adyen.',
      bet: { dollars: 21, hours: 1.8, stopIfs: ['Stripe refuses the account by P2'] },
      doubts: [],
    });
  });

  it('takes paths from bolded bullets where there is no Files block', () => {
    const { files } = parse(
      '### P1 A\n- **src/a.ts**: new\n- **The form** in `ui/Form.tsx` uses `useForm`\n- plain `b.ts`\n',
    ).phases[0];
    expect(files.map(({ path }) => path)).toEqual(['src/a.ts', 'ui/Form.tsx']);
  });

  it('ends a done-when where a field begins', () => {
    expect(parse('### P1 A\nDone when: it works,\neven offline.\nBranch: a\nKind: fix\n').phases).toMatchObject([
      { doneWhen: 'it works, even offline.', branch: 'a', kind: 'fix' },
    ]);
  });

  it.each([
    ['$1,200 and 1h 30m', 1200, 1.5],
    ['**$7.50**, 2 hours (3 phases)', 7.5, 2],
    ['20 USD and 1,5h', 20, 1.5],
    ['45 minutes', undefined, 0.75],
    ['$0', 0, undefined],
    ['none', undefined, undefined],
  ])('reads the appetite "%s"', (text, dollars, hours) => {
    const { bet, doubts } = parse(`## Bet\nappetite: ${text}\n`);
    expect([bet.dollars, bet.hours, doubts]).toEqual([dollars, hours, []]);
  });

  it.each(['small', '€20 and 2h', '$20 and 2 days', '$10-20'])(
    'does not take the appetite "%s" for no limit',
    (text) => {
      expect(parse(`## Bet\nappetite: ${text}\n`).doubts).toMatchObject([{ line: 2, blocksRun: true }]);
    },
  );

  it('holds a run for a field that it cannot read', () => {
    expect(parse('### P1 A\nBase: the cart branch\n').doubts).toMatchObject([{ blocksRun: true }]);
  });
});

describe('revising a plan', () => {
  const revise = (state: string, planFile: string) => {
    const adoption = decideAdoption(read(state), parse(planFile), 'main');
    return { ...adoption, text: edit(state, adoption.edit) };
  };
  const unchanged = PLAN_FILE.replace(' | kind docs', '');

  it('changes no byte when the phases are the same', () => {
    expect(revise(clean, unchanged)).toMatchObject({ changes: [], text: clean });
  });

  it('follows each phase through a renumbering, with its mark, PR and sub-tasks', () => {
    const inserted = unchanged
      .replace('### P3', '### P4')
      .replace('### P2', '### P2 Tax\n\n### P3')
      .replace('`checkout/cart`', 'P2');
    const { text, changes } = revise(clean, inserted);
    expect(read(text).plan.phases).toMatchObject([
      { label: 'P1', status: 'closed', pr: 11 },
      { label: 'P2', title: 'Tax', status: 'open', pr: undefined, subtasks: [] },
      { label: 'P3', title: 'Payment form', status: 'doing', pr: 12, subtasks: [{}, {}] },
      { label: 'P4', title: 'Emails' },
    ]);
    expect(changes[1]).toMatchObject({
      pr: 12,
      details: ['label P2 → P3', 'base checkout/cart → checkout-rewrite/tax'],
    });
  });

  it('keeps begun work on its branch when a new title would name another', () => {
    const { text } = revise(
      `## Plan: Shop (${PATH})\n- [~] P1 Cart\n- [ ] P2 Pay\n`,
      '# Store\n### P1 Basket\n### P2 Pay\n',
    );
    expect(text).toBe(`## Plan: Store (${PATH})\n- [~] P1 Basket | branch shop/cart\n- [ ] P2 Pay\n`);
  });

  it('never passes a tick on to other work', () => {
    const done = `## Plan: Shop (${PATH})\n- [x] P1 Cart\n`;
    for (const title of ['Shop', 'Search']) {
      expect(read(revise(done, `# ${title}\n### P1 Index\n`).text).current).toMatchObject({ title: 'Index' });
    }
  });
});

describe('Check lines', () => {
  const read = (lines: string) => parsePlanFile(`# Plan\n\n### P1 Cart\nDone when: it adds up.\n${lines}\n`, 'p.md');

  it('are read as typed, one command each', () => {
    const { phases, doubts } = read('Check: `grep -q "a  *b" x`\n- **Check:** `` test `date +%Y` -gt 1 ``.');
    expect(phases[0].checks).toEqual(['grep -q "a  *b" x', 'test `date +%Y` -gt 1']);
    expect(phases[0].doneWhen).toBe('it adds up.');
    expect(doubts).toEqual([]);
  });

  it.each(['Check: npm test', 'Check: `a` and `b`', 'Check:', 'Check: `a` fails'])('%s is a doubt', (line) => {
    const { phases, doubts } = read(line);
    expect(phases[0].checks).toEqual([]);
    expect(doubts).toMatchObject([{ line: 5, blocksRun: true, problem: expect.stringContaining('backticks') }]);
  });
});
