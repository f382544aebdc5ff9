import { describe, expect, it } from 'vitest';
import { planAsJson } from '../../companion/src/plan/show.ts';
import { resolveStack } from '../../companion/src/plan/stack.ts';
import { caseNames, caseText, clean, edit, expected, read } from './cases.ts';

const shown = (text: string) => JSON.parse(JSON.stringify(planAsJson(read(text))));
const blocking = (state) => state.doubts.filter((doubt) => doubt.blocksRun).map((doubt) => doubt.line);
const planOf = (...lines: string[]) => `## Plan: Shop\n${lines.join('\n')}\n`;
const NEXT_LEADS = [
  ...['- Next - ', '- 👉 Next: ', '- **Next action:** ', '- Next： ', 'Did things.\nNext step: ', '- [ ] Next: '],
  ...['### Next\n', '### Next steps:\n\n1. ', '### 👉 Next\n- [x] Lunch\n- [ ] ', '### Next: '],
];

describe('the ways people write one plan', () => {
  it.each(caseNames)('%s reads like the clean form', (name) => {
    expect(shown(caseText(name))).toEqual(expected);
  });

  it.each(caseNames)('%s: closing P2 changes its mark and nothing else', (name) => {
    const text = caseText(name);
    const closed = edit(text, { set: 'status', phase: 'P2', to: 'closed' });
    expect(closed).toBe(name.includes('emoji-marks') ? text.replace('🚧', '✅') : text.replace('[~]', '[x]'));
  });

  it.each([
    ['old Mac line endings', (text) => text.replaceAll('\n', '\r')],
    ['no final line ending', (text) => text.trimEnd()],
    ['trailing spaces', (text) => text.replaceAll('\n', '  \n')],
    ['blank lines between all lines', (text) => text.replaceAll('\n', '\n\n')],
    ['no blank lines', (text) => text.replaceAll('\n\n', '\n')],
    ['middle dots between fields', (text) => text.replaceAll('|', '·')],
    ['[>] for in progress', (text) => text.replaceAll('[~]', '[>]')],
    ['[] for open', (text) => text.replaceAll('[ ]', '[]')],
    ['no space after the bullet', (text) => text.replace('- [ ] P3', '-[ ] P3')],
    ['brackets escaped by a formatter', (text) => text.replaceAll('[~]', '\\[~]')],
    ['no-break spaces', (text) => text.replace('[ ] P3 Emails', '[\u00a0]\u00a0P3\u00a0Emails')],
    ['two spaces under a number', (text) => text.replace(/^- (?=\[.\] P)/gm, '1. ')],
    ['sub-tasks indented too far', (text) => text.replaceAll('  - [', '        - [')],
    ['a "Phases" subheading', (text) => text.replace('\n', '\n### Phases\n')],
    ['a top-level plan heading', (text) => text.replace('## Plan', '# Plan')],
    ['front matter', (text) => `---\ntags: [shop]\n---\n${text}`],
    ['a quoted example', (text) => text.replace('## Follow', '> - [ ] P7 Quoted\n\n## Follow')],
    ['a comment on the line', (text) => text.replace('PR #12', 'PR #12 <!-- draft -->')],
    ['a PR given by address', (text) => text.replace('#12', 'https://github.com/acme/shop/pull/12')],
    ['dashes between fields', (text) => text.replaceAll('|', '—')],
    ['semicolons between fields', (text) => text.replaceAll(' |', ';')],
    ['words after a PR', (text) => text.replace('#11', '#11 merged ✅ 2026-09-20').replace('#12', '#12.')],
    ['a finished title struck out', (text) => text.replace('P1 Cart API', '~~$&~~')],
    ['a finished line struck out', (text) => text.replace(/P1 .*/, '~~$&~~')],
    ['an Obsidian comment', (text) => text.replace('## Follow', '%%\n- [ ] P4 Maybe\n%%\n\n## Follow')],
    ['the plan file as a wiki link', (text) => text.replace(/docs.*\.md/, '[[$&]]')],
    ['the plan file as a Windows path', (text) => text.replace('docs/plans/', 'docs\\plans\\')],
    ['an emoji after the plan file', (text) => text.replace('.md)', '.md) 🚧')],
    ['NEXT under a subheading', (text) => text.replace('- Next:', '### Notes\n- Next up: lunch\n- Next:')],
    ...NEXT_LEADS.map((lead) => [`NEXT as ${JSON.stringify(lead)}`, (text) => text.replace('- Next: ', lead)]),
    ['no labels', (text) => text.replace(/ P\d /g, ' ')],
  ])('with %s', (_, change) => {
    expect(shown(change(clean))).toEqual(expected);
  });

  it.each([
    'Cart, base layer',
    'Cart — base layer',
    'Git - branch cleanup',
    'Parse (base case) first',
    'Fix __init__.py',
    'Run `a | b`',
    'P2P sync',
    'Größe 日本語',
  ])('keeps the title "%s" whole', (title) => {
    const state = read(planOf(`- [ ] P1 ${title} | branch a`));
    expect(state.plan.phases).toMatchObject([{ title, branch: 'a', base: undefined }]);
    expect(state.doubts).toEqual([]);
  });

  it.each(NEXT_LEADS)('a NEXT written as %j is no task, and is rewritten where it stands', (lead) => {
    const text = clean.replace('- Next: ', lead);
    expect(read(text).openTasks.map(({ title }) => title)).toEqual(read(clean).openTasks.map(({ title }) => title));
    const edited = edit(text, { set: 'next', to: '## Plan: x', at: 'fed4321', date: '2026-01-01' });
    expect(shown(edited)).toEqual(
      shown(edit(clean, { set: 'next', to: '## Plan: x', at: 'fed4321', date: '2026-01-01' })),
    );
    expect(edited).not.toContain('Wire the Stripe');
  });

  it('keeps "Next:" on a sub-task as a sub-task, and takes no ticked one for NEXT', () => {
    const state = read(planOf('- [ ] P1 A', '  - [ ] Next: b', '## 2026-01-01', '- [x] Next: c'));
    expect([state.current.subtasks.length, state.current.next, state.next]).toEqual([1, undefined, undefined]);
  });

  it.each([
    [['- [ ] P1 A | #12'], /"#12" is not read as P1's pull request/],
    [['- [x] P1 A | branch a | pull request 12'], /is not read as P1's pull request/],
    [['- [ ] P1 A | branch a | bsae main'], /"bsae main" is not a field/],
    [['- [ ] P1 A', '## Next', 'Ship it'], /under no dated heading/],
    [['- [ ] P1 A', '', 'Next: ship it'], /under no dated heading/],
    [['- [ ] P1 A | B | branch a | (you)', '### Next', '- [ ] P2 B', '  - Next: b'], undefined],
    [['- [x] P1 A | branch a | merged on Monday'], undefined],
  ])('of %j, warns %s', (lines, problem) => {
    const warnings = problem ? [{ problem: expect.stringMatching(problem), blocksRun: false }] : [];
    expect(read(planOf(...lines)).doubts).toMatchObject(warnings);
  });

  it.each(['<!-- draft', '```\nlog', '```'])('adds nothing where the unclosed %j would hide it', (tail) => {
    const text = planOf('- [ ] P1 A', '', tail);
    const state = read(edit(text, { set: 'next', to: 'Go on' }, { set: 'follow-up', text: 'Ask' }));
    expect(state).toMatchObject({ next: { text: 'Go on' }, followUps: [{ title: 'Ask' }] });
  });

  it('runs no phase that is struck out', () => {
    expect(blocking(read(planOf('- [ ] ~~P1 Dropped~~', '- [ ] P2 Kept')))).toEqual([2]);
  });

  it.each(['📅 2026-10-01', '^a1b2c3'])("finds (you) before Obsidian's %s", (tail) => {
    expect(read(`- [ ] Approve (you) ${tail}`).waitingOnYou).toHaveLength(1);
  });

  it('finds (you) after the title or the fields, and not on closed lines', () => {
    const state = read(planOf('- [ ] P1 Keys (you) | branch a', '- [ ] P2 DNS | branch b (you)', '- [x] P3 Old (you)'));
    expect(state.waitingOnYou).toMatchObject([
      { title: 'Keys', branch: 'a' },
      { title: 'DNS', branch: 'b' },
    ]);
  });

  it('takes the first AIM outside dated sections and code', () => {
    expect(read('## 2026-01-01\nAIM: dated\n# Shop\n```\nAIM: code\n```\n**AIM:** Help *all*\n\nAIM: late').aim).toBe(
      'Help *all*',
    );
  });
});

describe('no plan, unreadable and done', () => {
  it.each([
    ['an empty file', '', 'no-plan'],
    ["someone else's file", '# Status\n\n## Planning\n- [x] Ship it\n', 'no-plan'],
    ['closed phases', planOf('- [x] P1 A'), 'done'],
    ['a phase pasted from a terminal', planOf('- [x] P1 A', '\u001b[1m- [ ] P2 B'), 'unreadable'],
    ['a heading alone', planOf(), 'unreadable'],
    ['a phase that lost its box', planOf('- [x] P1 A', '- P2 B'), 'unreadable'],
    ['a fence left open', planOf('- [x] P1 A', '```', '- [ ] P2 B'), 'unreadable'],
    ['a comment left open', planOf('- [x] P1 A', '<!--', '- [ ] P2 B'), 'unreadable'],
    ['HTML over a phase', planOf('- [x] P1 A', '', '<details>', '- [ ] P2 B'), 'unreadable'],
    ['a finished plan above an unreadable one', `${planOf('- [x] P1 A')}## Plan: Next\n1. Do it\n`, 'unreadable'],
    ['a finished plan above a page of prose', `${planOf('- [x] P1 A')}## Plan: Someday\nWe might.\n`, 'done'],
    ['a remark under the phases', planOf('- [x] P1 A', '', '❌ No more for now'), 'done'],
    ['an unclear mark', planOf('- [x] P1 A', '- [?] P2 B'), 'open'],
  ])('%s', (_, text, kind) => {
    expect(read(text).kind).toBe(kind);
  });

  it.each([
    ['size', 'x\n'.repeat(200_000), /larger than 256 KB/],
    ['nesting on a line', `${'- '.repeat(8000)}x`, /nested more than 20/],
    ['quotes', `${'>'.repeat(8000)} x`, /nested more than 20/],
    ['nesting by indentation', Array.from({ length: 40 }, (_, n) => `${'  '.repeat(n)}- x`).join('\n'), /nested/],
    ['lines', '- a\n'.repeat(5000), /more than 4000 lines/],
    ['blank lines', '\n'.repeat(30_000), /more than 20000 lines/],
    ['table cells', `${'|a'.repeat(200)}\n`.repeat(100), /table cells/],
    ['emphasis over many paragraphs', `${'*a '.repeat(900)}\n\n`.repeat(9), /emphasis/],
    ['brackets', '['.repeat(50_000), /brackets/],
  ])('refuses past the limit on %s', (_, text, reason) => {
    expect(read(text)).toMatchObject({ kind: 'unreadable', doubts: [{ problem: expect.stringMatching(reason) }] });
  });

  it('follows the plan in progress, else the first with an open phase', () => {
    const plans = (a, b, c) => [a, b, c].map((mark, n) => `## Plan: ${'ABC'[n]}\n- [${mark}] P1 x\n`).join('');
    expect(read(plans('x', ' ', '~')).plan.title).toBe('C');
    expect(read(plans('x', ' ', ' ')).plan.title).toBe('B');
  });
});

describe('what is truly ambiguous', () => {
  it.each([
    ['01-two-in-progress', 'open', [6], 1],
    ['02-dash-mark', 'open', [3], 1],
    ['03-ticked-but-partial', 'open', [], 1],
    ['04-labels-as-priorities', 'open', [3], 1],
    ['05-slash-dates', 'open', [], 2],
    ['06-next-as-list', 'open', [], 1],
    ['07-phases-as-headings', 'unreadable', [3], 1],
    ['08-status-table', 'no-plan', [3], 1],
    ['09-roadmap-heading', 'no-plan', [1], 1],
    ['10-merge-conflict', 'unreadable', [6], 1],
  ])('%s', (name, kind, lines, doubts) => {
    const state = read(caseText(`ambiguous/${name}.md`));
    expect([state.kind, blocking(state), state.doubts.length]).toEqual([kind, lines, doubts]);
  });

  it('takes the phase in progress whose branch is checked out, a default branch included', () => {
    const state = read(caseText('ambiguous/01-two-in-progress.md'), 'checkout-rewrite/emails');
    expect([state.current.label, blocking(state)]).toEqual(['P3', []]);
  });

  it('shows the first of a list of next steps and counts the rest', () => {
    expect(read(caseText('ambiguous/06-next-as-list.md')).next).toMatchObject({
      text: 'Wire the Stripe element into PaymentForm.tsx',
      more: 1,
    });
  });

  it.each([
    ['a cycle', ['- [ ] P1 A | branch a | base b', '- [ ] P2 B | branch b'], /cycle: P1 on P2 on P1/],
    ['a phase on itself', ['- [ ] P1 A | branch a | base a'], /cycle/],
    ['a shared branch', ['- [ ] P1 A | branch a', '- [ ] P2 B | branch a | base main'], /shares the branch/],
    ['a branch with a space', ['- [ ] P1 A | branch my work'], /not a field/],
    ['a branch that is an option', ['- [ ] P1 A | branch --force'], /cannot be/],
    ['an unknown kind', ['- [ ] P1 A | kind bugfix'], /not one of/],
    ['two bases', ['- [ ] P1 A | base a | base b'], /two base fields/],
  ])('holds a run for %s', (_, lines, problem) => {
    expect(read(planOf(...lines)).doubts).toMatchObject([{ problem: expect.stringMatching(problem), blocksRun: true }]);
  });
});

it('names missing branches and stacks each phase on the one before', () => {
  const { plan } = read(
    planOf('- [ ] P1 Größe & Maß', '- [ ] P2 Größe & Maß', '- [ ] P3 !!! | base main', '- [ ] P4 D | base P1'),
  );
  expect(resolveStack(plan, 'main').map(({ branch, base, parent }) => [branch, base, parent])).toEqual([
    ['shop/große-maß', 'main', undefined],
    ['shop/große-maß-p2', 'shop/große-maß', 'P1'],
    ['shop/p3', 'main', undefined],
    ['shop/d', 'shop/große-maß', 'P1'],
  ]);
});

it.each(['"www.example.com"', '[https://example.com', 'lodash@4.x', 'help@example.com', 'a_b/help@example.com'])(
  'a title that holds the address %s is read whole, and names no plan file',
  (address) => {
    const { plan } = read(`## Plan: Move ${address} (plan.md)\n- [ ] P1 Redirect ${address} | branch move\n`);
    expect(plan).toMatchObject({
      title: `Move ${address}`,
      file: 'plan.md',
      phases: [{ title: `Redirect ${address}`, branch: 'move' }],
    });
  },
);
