import { describe, expect, it } from 'vitest';
import { decodeText, encodeLike } from '../../companion/src/base/files/text.ts';
import { nextFor } from '../../companion/src/plan/state.ts';
import { caseNames, caseText, clean, edit, read } from './cases.ts';

const status = (phase, to) => ({ set: 'status', phase, to });
const next = (to, more = {}) => ({ set: 'next', to, date: '2026-09-24', ...more });
const nexts = (text) => {
  const state = read(text);
  return state.plan.phases.map((phase) => nextFor(state, phase)?.text);
};
const WIRE = 'Wire the Stripe element into PaymentForm.tsx, then run the e2e test.';

describe('a phase', () => {
  it('is found by its label, not by a mention of it, and a repeat changes nothing', () => {
    const text = '## Plan: A\n- [x] P1 One\n- [ ] P2 Builds on P1\n- [ ] P10 Ten\n';
    expect(edit(text, status('P1', 'closed'))).toBe(text);
  });

  it.each(caseNames)('in %s takes new and changed fields', (name) => {
    const changes = { pr: 99, base: 'fix/__init__', branch: 'größe', kind: 'fix' };
    const edits = ['P1', 'P2', 'P3'].flatMap((phase) =>
      Object.entries(changes).map(([set, to]) => ({ set, phase, to })),
    );
    const before = read(caseText(name)).plan.phases;
    const text = edit(caseText(name), ...edits);
    expect(read(text).plan.phases).toEqual(before.map((phase) => ({ ...phase, ...changes })));
    expect(text).not.toMatch(/pull\/1[12]/);
  });

  it('keeps (you) at the end of its line', () => {
    expect(edit('## Plan: A\n- [ ] P1 Keys **(you)**\n', { set: 'pr', phase: 'P1', to: 3 })).toContain(
      'Keys | PR #3 **(you)**',
    );
  });

  it.each([
    [clean, status('P9', 'closed'), /no phase P9. It has P1, P2, P3/],
    [clean, { set: 'branch', phase: 'P3', to: 'a | base b' }, /cannot be/],
    [clean, next(' \n'), /cannot be empty/],
    ['# Notes\n', status('P1', 'closed'), /has no plan/],
    [caseText('ambiguous/04-labels-as-priorities.md'), status('P1', 'closed'), /STATE.md:3/],
    [caseText('ambiguous/10-merge-conflict.md'), next('x'), /STATE.md:6: .*merge conflict/],
  ])('refuses a bad edit (%#)', (text, bad, message) => {
    expect(() => edit(text, bad)).toThrow(message);
  });
});

describe('NEXT', () => {
  it.each(caseNames)('in %s is replaced on its day, and gets a new entry on a later one', (name) => {
    for (const date of ['2026-09-23', '2026-09-24']) {
      const text = edit(caseText(name), next('Old.', { date, at: 'abc1234' }), next('Fix `a_b` in *.ts', { date }));
      expect(read(text)).toMatchObject({ date, next: { text: 'Fix `a_b` in *.ts', at: undefined } });
      expect(text.includes('Wire the Stripe')).toBe(date === '2026-09-24');
      expect(/(?<!\r)\n/.test(text)).toBe(!name.includes('crlf'));
    }
  });

  it('is written in the plain form, with its stamp', () => {
    expect(edit(clean, next('Go.', { at: 'abc1234' }))).toBe(
      clean.replace('## 2026', '## 2026-09-24\n- Next: Go.\n- At: abc1234\n\n## 2026'),
    );
  });

  it('keeps the five newest entries, and any older one that holds an open task', () => {
    const days = [24, 25, 26, 27, 28, 29].map((day) => next('x', { date: `2026-09-${day}` }));
    expect(edit(clean, ...days).match(/-\d\d$/gm)).toEqual(['-29', '-28', '-27', '-26', '-25']);
    expect(edit(`${clean}- [ ] Call the bank\n`, ...days)).toContain('Call the bank');
  });

  it('is not hidden by an entry that is dated ahead', () => {
    expect(read(edit(clean, next('Go.', { date: '2026-01-01' }))).next.text).toBe('Go.');
  });

  it('replaces a list of steps whole', () => {
    const text = edit(caseText('ambiguous/06-next-as-list.md'), next('Go.', { date: '2026-09-23', at: 'abc1234' }));
    expect(read(text).next).toMatchObject({ text: 'Go.', more: 0, at: 'abc1234' });
    expect(text).not.toContain('Draft the receipt');
  });

  it('belongs to one phase each while several are under way', () => {
    const both = edit(clean, status('P3', 'doing'));
    expect([nexts(both), read(both).doubts]).toEqual([[undefined, WIRE, 'Start P3: Emails'], []]);
    const written = edit(both, next('NEEDS-HUMAN: which sender?', { phase: 'P3' }), next('Pay.', { phase: 'P2' }));
    expect(nexts(written)).toEqual([undefined, 'Pay.', 'NEEDS-HUMAN: which sender?']);
    const alone = edit(written, status('P2', 'closed'));
    expect(nexts(alone)).toEqual([undefined, undefined, 'NEEDS-HUMAN: which sender?']);
    expect(nexts(edit(alone, next('Send.')))).toEqual([undefined, undefined, 'Send.']);
  });
});

describe('a new plan', () => {
  const hotfix = {
    set: 'plan',
    date: '2026-09-24',
    to: { title: 'Hotfix', file: 'fix.md', phases: [{ label: 'P1', title: 'Patch | base layer' }] },
  };

  it('parks the one under way, which comes back with its NEXT', () => {
    const parked = edit(clean, hotfix);
    expect(parked).toContain(
      `- [ ] P2 Payment form | branch checkout/payment | base checkout/cart | PR #12\n  - Parked: NEXT was ${WIRE}\n`,
    );
    expect(read(parked)).toMatchObject({ plan: { title: 'Hotfix' }, current: { status: 'doing', base: undefined } });
    expect(edit(parked, hotfix)).toBe(parked);

    const resumed = edit(parked, status('P1', 'closed'), status('P2', 'doing'));
    expect(nexts(resumed)).toEqual([undefined, WIRE, undefined]);
    expect(resumed).not.toContain('Parked');
    expect(read(edit(resumed, { set: 'pr', plan: 'Hotfix', phase: 'P1', to: 13 })).plans[0].phases[0].pr).toBe(13);
  });

  it("leaves someone else's text as it is", () => {
    const theirs = '# Status\r\n\r\n* [ ] Their task\r\nNext: their step';
    expect(edit(theirs, hotfix).startsWith(`${theirs}\r\n\r\n## Plan: Hotfix (fix.md)\r\n`)).toBe(true);
  });
});

it('a revision that renumbers a phase keeps what a person wrote beside and under its line', () => {
  const [remarks, note] = [' | owner Sam <!-- not on Fridays -->', '\n  Ask legal about the wording first.\n'];
  const plan = { title: 'Shop', file: 'plan.md' };
  const phases = [
    { label: 'P1', title: 'Tax' },
    { label: 'P2', title: 'Cart', branch: 'cart', was: 'P1' },
  ];
  const revision = { set: 'plan', to: { ...plan, phases }, revises: plan };
  expect(edit(`## Plan: Shop (plan.md)\n- [ ] P1 Cart | branch cart${remarks}${note}`, revision)).toBe(
    `## Plan: Shop (plan.md)\n- [ ] P1 Tax\n- [ ] P2 Cart | branch cart${remarks}${note}`,
  );
});

describe('tasks and the AIM', () => {
  it('ticks by title, by a part of it, or by place', () => {
    for (const task of ['Apple Pay button', 'apple', 'STATE.md:5']) {
      expect(edit(clean, { set: 'ticked', task })).toBe(clean.replace('[ ] Apple', '[x] Apple'));
    }
    expect(() => edit(clean, { set: 'ticked', task: 'pay' })).toThrow(/STATE.md:5, STATE.md:9/);
  });

  it('adds a follow-up once', () => {
    const add = { set: 'follow-up', text: 'Renew *the* cert\n## Plan: no', waitsOnYou: true };
    expect(edit(clean, add, add)).toBe(clean.replace('Safari\n', 'Safari\n- [ ] Renew *the* cert ## Plan: no (you)\n'));
    expect(edit('', add)).toMatch(/^## Follow-ups\n- \[ \] Renew/);
  });

  it('writes the AIM under the title, and then in its place', () => {
    const aim = (to) => ({ set: 'aim', to });
    expect(edit(`# Shop\n${clean}`, aim('none'), aim('Help shoppers'))).toBe(
      `# Shop\n\nAIM: Help shoppers\n\n${clean}`,
    );
    expect(edit(clean, aim('Help'))).toBe(`AIM: Help\n\n${clean}`);
  });

  it('tidies finished work only', () => {
    const text =
      '## Plan: Old\n- [x] P1 A\n\n## Plan: New\n- [ ] P1 B\n\n## Follow-ups\n- [x] Done\n- [x] Half\n  - [ ] Left\n';
    expect(edit(text, { set: 'tidy', plans: ['Old', 'New'] })).toBe(
      '## Plan: New\n- [ ] P1 B\n\n## Follow-ups\n- [x] Half\n  - [ ] Left\n',
    );
  });
});

it('a file with a byte-order mark keeps it', () => {
  const encode = (text) => Buffer.from(`\uFEFF${text}`);
  const text = clean.replace('Emails', 'Café — mails');
  const edited = edit(decodeText(encode(text)), status('P2', 'closed'));
  expect(encodeLike(encode(text), edited, 'STATE.md')).toEqual(encode(text.replace('[~]', '[x]')));
});

it('writes over no file that is not UTF-8', () => {
  expect(() => encodeLike(Buffer.from('café', 'latin1'), 'café 日本', 'STATE.md')).toThrow(/Save it as UTF-8/);
});
