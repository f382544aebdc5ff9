import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { decideAdoption } from '../../companion/src/plan/adopt.ts';
import { planBackground } from '../../companion/src/plan/reader/background.ts';
import { parsePlanFile } from '../../companion/src/plan/reader/parse.ts';
import { resolveStack } from '../../companion/src/plan/stack.ts';
import { decidedSince } from '../../companion/src/stack/history.ts';
import { sandboxForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';
import { scene } from '../run/scene.ts';
import { edit, read } from './cases.ts';

const sample = (name: string) => readFileSync(projectPath(`test/fixtures/planner-files/${name}`), 'utf8');
const expected = JSON.parse(sample('expected.json'));
const parse = (text: string, path = 'plan.md') => parsePlanFile(text, path);
const shapeOf = ({ phases }) =>
  phases.map(({ title, status, subtasks }) => ({ title, done: status === 'closed', tasks: subtasks.length }));
const adopt = (state: string, text: string, path: string, history = {}) =>
  edit(state, decideAdoption(read(state), parse(text, path), 'main', history).edit);
const blockers = (text: string) => parse(text).doubts.filter(({ blocksRun }) => blocksRun);

describe.each(Object.keys(expected))('%s', (name) => {
  it.each([
    ['as it is', (text) => text],
    ['with CRLF and a byte-order mark', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['with CR alone', (text) => text.replaceAll('\n', '\r')],
    ['with spaces at the ends of lines', (text) => text.replaceAll('\n', '  \n')],
  ])('is read %s', (_, change) => {
    const planFile = parse(change(sample(name)), name);
    expect(shapeOf(planFile)).toEqual(expected[name]);
    expect(planFile.doubts.length).toBe(expected[name].length === 0 ? 1 : 0);
  });

  it.runIf(expected[name].length > 0)('reads the same from STATE.md, and a second adoption changes nothing', () => {
    const state = adopt('', sample(name), name);
    const { plan, current, next, doubts } = read(state);
    const open = expected[name].find(({ done }) => !done).title;
    expect([shapeOf(plan), current.title, doubts]).toEqual([expected[name], open, []]);
    expect(next.text).toContain(open);
    expect(adopt(state, sample(name), name)).toBe(state);
  });
});

it('takes files, dependencies and acceptance text from each planner', () => {
  const phases = (name: string) => parse(sample(name), name).phases;
  expect(phases('superpowers.md').map(({ files }) => files)).toEqual([
    [
      { change: '+', path: 'src/quantity.js' },
      { change: '~', path: 'test/quantity.test.js' },
    ],
    [{ change: '~', path: 'src/recipe.js' }],
  ]);
  expect(phases('gsd-plan.md')[0]).toMatchObject({
    doneWhen: 'The preview is one page.',
    files: [{ path: 'web/print.css' }],
  });
  expect(phases('gsd-roadmap.md')).toMatchObject([
    { doneWhen: 'Typing three letters finds it' },
    { dependsOn: ['P1'] },
    { dependsOn: ['P2'] },
  ]);
  expect(parse('## Phase 1: A\n### Success Criteria\n#### Manual:\n- It loads\n').phases[0].doneWhen).toBe(
    'Manual: It loads',
  );
  expect(phases('bmad.md')[0].doneWhen).toBe('Given three tools When I open the list Then I see three');
});

describe('what is finished', () => {
  it.each([
    'Loans - DONE',
    'Loans - DONE by the night shift',
    'Loans (done)',
    'Loans ✅',
    '✅ Loans',
    'Loans — Completed 2026-03-02',
    'Loans [COMPLETE]',
    'Loans\n**Status:** complete',
    'DONE - Loans',
    '~~Loans~~ Done',
    'Loans\n> Status: done',
    'Loans\n**Owner:** desk | **Status:** Done',
    'Loans\n**Status:** 100% complete',
    'Loans\n**Completed:** 2026-03-02',
    'Loans\nStatus: Verified',
    'Loans\n**DONE**',
    'Loans\n_Completed on 2026-03-02._',
    'Loans\n✅ Done in PR #12',
    'Loans\n### Success Criteria:\n#### Automated Verification:\n- [x] Tests pass',
  ])('is told by "%s", which stays out of the title', (heading) => {
    expect(shapeOf(parse(`## Phase 1: ${heading}\n## Phase 2: Letters\n`))[0]).toEqual({
      title: 'Loans',
      done: true,
      tasks: 0,
    });
  });

  it.each([
    'Mark a loan as done',
    'Show completed loans',
    'Loans (done by hand today)',
    'Done button',
    'Complete the form',
    'Mark a loan as DONE',
    'Orders (closed)',
  ])('is not told by "%s"', (title) => {
    expect(shapeOf(parse(`## Phase 1: ${title}\n`))).toEqual([{ title, done: false, tasks: 0 }]);
  });

  it.each([
    'Loans - NOT DONE',
    'Loans NOT YET COMPLETE',
    'Loans (not done)',
    'Loans - ALMOST DONE',
    'Loans 80% COMPLETE',
    'Loans - DONE except for fines',
    'Loans\nStatus: Done, but the tests fail',
    'Loans\nComplete 3 forms.',
    'Loans\n### Success Criteria\n- [x] Tests pass\n- [ ] It looks right',
  ])('leaves "%s" to be built', (heading) => {
    expect(shapeOf(parse(`## Phase 1: ${heading}\n`))).toEqual([{ title: 'Loans', done: false, tasks: 0 }]);
  });

  const phases = '## Phase 1: Loans\n## Phase 2: Letters\n';
  it.each([
    '## DONE: Phase 1: Loans\n## Phase 2: Letters\n',
    '## [DONE] Task 1: Loans\n## [WIP] Task 2: Letters\n',
    '## [x] Task 1: Loans\n## [ ] Task 2: Letters\n',
    '## Phase One (done): Loans\n## Phase Two: Letters\n',
    '## Completed\n### Phase 1: Loans\n## Remaining\n### Phase 2: Letters\n',
    '## Epic 1: Desk (DONE)\n### Story 1.1: Loans\n## Epic 2: Follow-up post\n### Story 2.1: Letters\n',
    '## Milestone 1: Desk ✅\n### Phase 1: Loans\n## Milestone 2: Post\n### Phase 2: Letters\n',
    '<details>\n<summary>✅ v1.0 - SHIPPED</summary>\n\n### Phase 1: Loans\n\n</details>\n\n### Phase 2: Letters\n',
    `| # | Phase | Status |\n|-|-|-|\n| 1 | Loans | Done |\n| 2 | Letters | Pending |\n\n${phases}`,
    `| Phase | Done |\n|-|-|\n| Phase 1 | ✅ |\n| Phase 2 | |\n\n${phases}`,
    '## Steps\n1. ✅ Loans\n2. Letters\n',
    '## Tasks\n- [x] 1. Loans\n## Testing\n- [ ] 2. Letters\n',
    '## Task 1: Loans\n- [x] a\n## Task N-1: Letters\n',
    '{"userStories": [{"title": "Letters", "priority": 2}, {"title": "Loans", "priority": 1, "passes": true}]}',
  ])('is the first of two phases in %j', (text) => {
    expect(parse(text)).toMatchObject({
      phases: [
        { title: 'Loans', status: 'closed' },
        { title: 'Letters', status: 'open' },
      ],
      doubts: [],
    });
  });

  it('is told by a table of the phases', () => {
    const table = '| Phase | Status |\n|---|---|\n| 1. A | Complete |\n| 2. B | Not started |\n';
    expect(shapeOf(parse(`## Phase 1: A\n## Phase 2: B\n## Progress\n\n${table}`))).toMatchObject([
      { done: true },
      { done: false },
    ]);
  });

  it.each(['cancelled', 'future', 'out of scope'])('leaves out work that is %s, and says so', (remark) => {
    const planFile = parse(`## Task 1: A (${remark})\n## Task 2: B\n`);
    expect(planFile).toMatchObject({ phases: [{ label: 'P2' }], doubts: [{ line: 1, blocksRun: false }] });
  });
});

describe('a file that can be read two ways', () => {
  it.each([
    ['priorities', sample('backlog-priorities.md'), 3, 'priorities'],
    ['priorities with any names', '# Q3\n## P0: Crashes\n- [ ] a\n## P1: Polish\n- [ ] b\n', 2, 'priorities'],
    ['unordered lists', '# Shop\n## Server\n- [ ] a\n- [ ] b\n## Client\n- [ ] c\n', 6, 'two ways'],
    ['two series', '## Step 1: a\n## Step 2: b\n## Milestone 1: c\n## Milestone 2: d\n', 3, 'two ways'],
    ['a finished plan with open tasks', '---\nstatus: completed\n---\n# A\n- [ ] a\n', 1, 'two ways'],
    ['an unknown mark', '- [x] a\n- [?] b\n', 2, 'neither open nor finished'],
    ['a fence that hides a task', '### Task 1: a\n```\ncode\n### Task 2: b\n', 4, 'hides it'],
    ['a cycle', '## Task 1: a\nDepends on: Task 2\n## Task 2: b\nDepends on: Task 1\n', 1, 'depend on each other'],
    ['two open tags', '{"a": {"tasks": [{"title": "x"}]}, "b": {"tasks": [{"title": "y"}]}}', 1, 'several ways'],
  ])('is refused for %s', (_, text, line, problem) => {
    expect(blockers(text)).toMatchObject([
      { line, problem: expect.stringContaining(problem), fix: expect.stringContaining('/yah:phases') },
    ]);
  });

  it('does not drop a phase that is headed too deep', () => {
    expect(blockers('### P1 A\nDone when: a\n#### P2 B\nDone when: b\n')).toMatchObject([
      { line: 3, problem: 'P2 is headed as a part of P1.' },
    ]);
    expect(blockers('### P1 A\nDone when: a\n#### P1.2 B\n')).toEqual([]);
  });

  it('names the checkboxes that belong to no phase', () => {
    const { doubts } = parse('## Phase 1: A\n- [ ] a\n## Extras\n- [ ] b\n');
    expect(doubts).toMatchObject([{ line: 4, blocksRun: false, problem: expect.stringContaining('"Extras"') }]);
  });
});

describe('what real planners write', () => {
  const counts = (text: string) => shapeOf(parse(text)).map(({ tasks }) => tasks);

  it('a quoted Markdown file with fences of its own', () => {
    const quote = '```markdown\n## Step 1: Sample\n```sh\nls\n```\n\n```\n- [ ] sample\n```\n```';
    const text = `### Task 1: A\n- [ ] a\n\n${quote}\n\n- [ ] b\n### Task 2: B\n- [ ] c\n`;
    expect([counts(text), parse(text).doubts, parse(text).phases[0].text]).toEqual([
      [2, 1],
      [],
      expect.stringContaining(quote),
    ]);
  });

  it('sub-tasks that are numbered and not indented', () => {
    expect(counts('- [ ] 1. A\n- [ ] 1.1 a\n  - note\n- [ ] 1.2 b\n- [ ] 2. B\n- [ ] 2.1 c\n')).toEqual([2, 1]);
  });

  it('bold units, each with all that follows it', () => {
    const text =
      '- [x] **Unit 1: A**\n\n**Step 1: inner**\n\n**Verification:**\n- it adds\n\n- [ ] **Unit 2: B**\n\n**Dependencies:** Unit 1\n';
    expect(parse(text).phases).toMatchObject([
      { title: 'A', status: 'closed', doneWhen: 'it adds' },
      { title: 'B', dependsOn: ['P1'] },
    ]);
  });

  it('milestones that are ticked off in another section', () => {
    const text =
      '# Phase 5: Gallery\n## Progress\n- [x] (2026-02-07) Milestone 1: done\n- [ ] Milestone 2: page\n## Plan of Work\n### Milestone 1: A\n### Milestone 2: B\n';
    expect(parse(text)).toMatchObject({
      title: 'Phase 5: Gallery',
      phases: [{ title: 'A', status: 'closed' }, { status: 'open' }],
      doubts: [],
    });
  });

  it('a plan whose only status is its own', () => {
    const planFile = parse('---\nstatus: completed\n---\n## Phase 1: A\n## Phase 2: B\n');
    expect(planFile).toMatchObject({
      phases: [{ status: 'closed' }, { status: 'closed' }],
      doubts: [{ blocksRun: false }],
    });
  });

  it.each([
    ['a section between two phases', '## Task 1: A\n## Hotfix for the header\n## Task 2: B\n', 2],
    ['a last section that is called a task', '## Task 1: A\n## Task 2: B\n## Bonus task: C\n', 3],
    ['open tasks under "Backlog"', '# TODO\n## Done\n- [x] A\n- [x] B\n## Backlog\n- [ ] C\n- [ ] D\n', 5],
    ['an item without a box', '- [ ] A\n- C\n- [ ] B\n', 2],
    ['progress that is told in a sentence', '# Desk\nStatus: Phase 1 is done\n## Phase 1: A\n## Phase 2: B\n', 1],
    ['a plain list of steps', '# Move\n## Steps\n1. A\n2. B\n', 3],
  ])('%s, which is pointed out', (_, text, line) => {
    expect(parse(text)).toMatchObject({
      phases: [{ title: 'A' }, { title: 'B' }],
      doubts: [{ line, blocksRun: false }],
    });
  });
});

it('reads an appetite under any heading, and refuses one in a phase', () => {
  expect(parse('### P1 A\n## Budget\nappetite: $5\n').bet.dollars).toBe(5);
  expect(blockers('### P1 A\nappetite: $5\n')).toMatchObject([{ line: 2, fix: 'Move it under "## Bet".' }]);
});

it("holds yah's own fields to their form, and takes another planner's for prose", () => {
  expect(blockers('## Phase 1: A\nBranch: a\nKind: big\n')).toHaveLength(1);
  expect(parse('## Task 1: A\nCheck: that it loads\n')).toMatchObject({
    phases: [{ checks: [] }],
    doubts: [{ blocksRun: false }],
  });
  expect(parse('## Phase 1: A\nFiles:\n+ a.ts\n- b.ts\n').phases[0].files).toMatchObject([
    { change: '+' },
    { change: '-' },
  ]);
});

it('refuses more than 500 phases', () => {
  expect(blockers('- [ ] a\n'.repeat(501))).toMatchObject([{ fix: 'Split it.' }]);
});

it('builds a task after those that it needs', () => {
  const tasks = [
    { id: 1, title: 'Form', dependencies: [2] },
    { id: 2, title: 'Table' },
  ];
  const { plan, doubts } = read(adopt('', JSON.stringify({ tasks }), 'tasks.json'));
  expect([plan.phases.map(({ label }) => label), doubts]).toEqual([['P2', 'P1'], []]);
});

it('groups many one-line tasks, and a tick moves none of them', () => {
  const list = (ticked: number) =>
    Array.from({ length: 13 }, (_, index) => `- [${index < ticked ? 'x' : ' '}] Job ${index}`).join('\n');
  expect(shapeOf(parse(list(6)))).toEqual([
    { title: 'Job 0, and 4 more', done: true, tasks: 5 },
    { title: 'Job 5, and 4 more', done: false, tasks: 5 },
    { title: 'Job 10, and 2 more', done: false, tasks: 3 },
  ]);
});

describe('the background', () => {
  const decided = 'Decided: letters go by post,\nsince few members have email.';
  const plan = (context: string) =>
    parse(
      `# Desk\n\n## Context\n${context}\n\n## Non-goals\n- Fines\n\n### P1 Loans\nSECRET\n\n## Verification\nLend a book.\n\n## Decisions\n${decided}\n\n## Map\nDRAWN\n`,
    );

  it('is all that stands outside the phases', () => {
    expect(planBackground(plan('On paper.'))).toBe(
      `## Context\nOn paper.\n\n## Non-goals\n- Fines\n\n## Verification\nLend a book.\n\n## Decisions\n${decided}`,
    );
  });

  it.each([400, 1_000, 5_000])(
    'keeps the short parts whole within %i characters, and says where the rest is',
    (most) => {
      const text = planBackground(plan('A long story.\n\n'.repeat(900)), most);
      expect(text.length).toBeLessThanOrEqual(most);
      for (const part of [decided, '- Fines', 'Lend a book.', 'A long story.\n[More from line', 'plan.md'])
        expect(text).toContain(part);
    },
  );
});

describe('a plan is known by its file', () => {
  const tasks = (title: string, mark = ' ') =>
    `${title}\n## Phase 1: Setup\n- [${mark}] a\n## Phase 2: Polish\n- [${mark}] b\n`;
  const branchesOf = (state: string) =>
    read(state).plans.flatMap((plan) => resolveStack(plan, 'main').map(({ branch }) => branch));

  it.each(['# Tasks: Accounts', '# Implementation Plan', '', `# ${'Long '.repeat(20)}`])(
    'when two are titled "%s"',
    (title) => {
      const first = adopt('', tasks(title, 'x'), 'specs/login/tasks.md');
      const both = adopt(first, tasks(title), 'specs/export/tasks.md');
      expect(read(both)).toMatchObject({
        kind: 'open',
        plan: { file: 'specs/export/tasks.md' },
        current: { label: 'P1' },
        doubts: [],
      });
      expect(new Set(branchesOf(both)).size).toBe(4);
      expect(adopt(both, tasks(title), 'specs/export/tasks.md')).toBe(both);
    },
  );

  it('leaves a stored plan its title and its branches', () => {
    const stored = '## Plan: Implementation Plan (specs/login/tasks.md)\n- [~] P1 Setup\n- [ ] P2 Polish\n';
    expect(branchesOf(adopt(stored, tasks('# Implementation Plan'), 'specs/login/tasks.md'))).toEqual(
      branchesOf(stored),
    );
  });

  it('holds a run while two plans that were written by hand share their branches', () => {
    const { doubts } = read('## Plan: A (a.md)\n- [ ] P1 Setup\n\n## Plan: A (b.md)\n- [x] P1 Setup\n');
    expect(doubts).toMatchObject([{ blocksRun: true, fix: 'Give one of the two plans another title.' }]);
  });

  it('follows a file that has moved, once it is told', () => {
    const moved = adopt('## Plan: A (a.md)\n- [x] P1 Setup\n- [~] P2 Polish\n', tasks('# A'), 'b.md', {
      replaces: 'a.md',
    });
    expect(read(moved).plans).toMatchObject([
      { title: 'A', file: 'b.md', phases: [{ status: 'closed' }, { status: 'doing' }] },
    ]);
  });

  it('takes new ticks and tasks from a revised file, and closes no phase that is being built', () => {
    const state = adopt('', tasks('# A'), 'a.md');
    const revised = tasks('# A').replace('[ ] a', '[x] a').replace('[ ] b', '[ ] c');
    const after = (history) => read(adopt(state, revised, 'a.md', history)).plan.phases;
    expect(after({})).toMatchObject([
      { status: 'closed', subtasks: [{ status: 'closed' }] },
      { subtasks: [{ title: 'c' }] },
    ]);
    expect(after({ hasBranch: () => true })[0].status).toBe('doing');
  });

  it('shows what it read, leaves the file alone, and remembers a title after its plan has been tidied away', async () => {
    const files = { 'specs/login/tasks.md': tasks('# Accounts', 'x'), 'specs/export/tasks.md': tasks('# Accounts') };
    const repo = await sandboxForTest().repo(files);
    const yah = async (...args: string[]) => (await repo.yah(['plan', ...args], { reject: true })).stdout;
    await yah('adopt', 'specs/login/tasks.md');
    expect(await yah('tidy')).toContain('"Accounts" is finished');
    const said = await yah('adopt', 'specs/export/tasks.md');
    expect(said).toContain('Adopted "export: Accounts"');
    expect(said).toContain('Read the "Phase" headings as 2 phases:\n  [ ] P1 Setup | 0/1 tasks');
    expect((await repo.run('git', ['status', '--porcelain'])).stdout).toBe('');
  });

  it('names the headings by their word when the first of them is ticked', async () => {
    const repo = await sandboxForTest().repo({ 'plan.md': '# Shop\n\n## [x] Task 1: Cart\n\n## [ ] Task 2: Tax\n' });
    const { stdout } = await repo.yah(['plan', 'adopt', 'plan.md'], { reject: true });
    expect(stdout).toContain('Read the "Task" headings as 2 phases');
  });
});

describe('a run of what was adopted', () => {
  it("builds only another planner's open phases, on the trunk, and the last pull request closes the issue", async () => {
    const section = (number: number, mark = '') =>
      `## Task ${number}: Part ${number}${mark}\n**Acceptance:** it exists.\n`;
    const plan = `# Shop\n\nCloses: #1\n\n${section(1, ' - DONE')}${section(2)}${section(3)}`;
    const { repo, run, github } = await scene({ plan, state: '', github: { workflows: false, ci: undefined } });
    github.openIssue({ title: 'A shop', body: '' });
    await repo.yah(['plan', 'adopt', 'plan.md'], { reject: true });
    const { exitCode, all } = await run('--plan');
    expect(exitCode, all).toBe(0);
    const pulls = [2, 3].map((number) => github.pull(number));
    expect(pulls.map(({ title, base, body }) => [title, base, body.includes('Closes #1')])).toEqual([
      ['P2 Part 2', 'main', false],
      ['P3 Part 3', 'shop/part-2', true],
    ]);
  });
});

it('keeps a Decided line whole when it wraps', async () => {
  const repo = await sandboxForTest().repo();
  const base = await repo.git('rev-parse', 'HEAD');
  await repo.git(
    'commit',
    '--allow-empty',
    '-m',
    'Add\n\nDecided: letters go by post,\nsince few have email.\nDecided: no fines.\nSigned-off-by: A',
  );
  expect(await decidedSince(repo.path, 'HEAD', base)).toEqual([
    'letters go by post, since few have email.',
    'no fines.',
  ]);
});

it.each([
  'Show a ✓ beside paid orders',
  'Add ✓ marks to the list',
  '✓ marks in the list',
  'Show ✓ Paid on the receipt',
  'Replace the cross with ✔',
  'Add ✓ done badges',
  'Parse `[x]` boxes',
])('the sign in "%s" is a part of the title, and closes nothing', (title) => {
  const { phases } = parse(`### P1 ${title}\n\nDone when: it shows.\n`);
  expect(phases).toMatchObject([{ title, status: 'open' }]);
});

it('a ✅ that is read as a word of the title is named, since it may have been a status', () => {
  expect(parse('## Phase 1: Loans ✅ finally\n').doubts).toMatchObject([
    { problem: expect.stringContaining('a part of its title') },
  ]);
});

it("spec-kit's plan.md is refused, and its tasks.md is named", () => {
  const sections = ['Summary', 'Constitution Check', 'Phase 0: Outline & Research', 'Phase 1: Design & Contracts'];
  const text = `# Implementation Plan: Choir rota\n\n${sections.map((name) => `## ${name}\n\nText.\n`).join('\n')}`;
  expect(() => adopt('', text, 'specs/004/plan.md')).toThrow(/plan.md:7: .*steps of planning.*Adopt the tasks.md/);
});

it('a plan that another editor saved with its own accents, quotes and dashes revises nothing, and keeps its ticks', () => {
  const text =
    "# Café - menu\n\n### P1 Crème isn't free\n\nDone when: it's priced - in €, à la carte.\n\n- [ ] Price the éclair\n";
  const saved = text.normalize('NFD').replaceAll("'", '’').replaceAll(' - ', ' – ');
  const tick = { set: 'ticked', task: 'éclair'.normalize('NFD') };
  const state = edit(adopt('', text, 'plan.md'), tick, { set: 'status', phase: 'P1', to: 'closed' });
  const { plan } = read(adopt(state, saved, 'plan.md', { approvedFile: () => parse(text) }));
  expect(plan).toMatchObject({
    title: 'Café - menu',
    phases: [{ status: 'closed', subtasks: [{ status: 'closed' }] }],
  });
});

it('drops a Decided line that a later commit overturned, and no other', async () => {
  const repo = await sandboxForTest().repo();
  const base = await repo.git('rev-parse', 'HEAD');
  for (const message of [
    'Add\n\nDecided: Round down, as the till does.\nDecided: Round downloads to 1 MB.',
    'Review\n\nOverturned: "round down"\nDecided: Round down only for cash.',
  ])
    await repo.git('commit', '--allow-empty', '-m', message);
  expect(await decidedSince(repo.path, 'HEAD', base)).toEqual([
    'Round downloads to 1 MB.',
    'Round down only for cash.',
  ]);
});
