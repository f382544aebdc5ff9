// What needs no database. beads.tools.test.ts has the real bd.
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { parseBeads } from '../../companion/src/plan/beads/bead.ts';
import { editBeads } from '../../companion/src/plan/beads/edit.ts';
import { joinStates } from '../../companion/src/plan/beads/join.ts';
import { describeDoubt, emptyState, nextFor } from '../../companion/src/plan/state.ts';
import { editState, planPaths, readState } from '../../companion/src/plan/store.ts';
import { dataFolderForTest, sandboxForTest } from '../rig/for-test.ts';

const file = emptyState('STATE.md');
const stateOf = (beads, branch?: string) => joinStates(file, { kind: 'listed', beads }, branch);
const edited = (beads, ...edits) => editBeads(beads, edits, { file }).beads;
const doubtsOf = (state) => state.doubts.map((doubt) => describeDoubt(state, doubt));

const listing = (children, epic = {}) =>
  JSON.stringify([
    { id: 'e', title: 'Shop', status: 'open', issue_type: 'epic', created_at: '2020-01-01T00:00:00Z', ...epic },
    ...children.map((child, at) => ({
      id: `e.${at + 1}`,
      parent: 'e',
      title: `P${at + 1} Part`,
      status: 'open',
      ...child,
    })),
  ]);
const plan = (children, epic = {}) => parseBeads(listing(children, epic));
const draft = (title: string, ...titles: string[]) => ({
  set: 'plan',
  to: {
    title,
    file: 'plan.md',
    phases: titles.map((title, at) => ({ label: `P${at + 1}`, title, waitsOnYou: false })),
  },
});

describe('reading', () => {
  test.each([
    ['an ordinary epic', plan([{ title: 'Fix it' }, { title: 'P1 outage' }]), 'no-plan'],
    ['an epic labelled plan', plan([{ title: 'Fix it' }], { labels: ['plan'] }), 'open'],
    ['an epic of numbered phases', plan([{ status: 'closed' }, {}]), 'open'],
    ['closed phases', plan([{ status: 'closed' }]), 'done'],
    ['a deferred phase', plan([{ status: 'closed' }, { status: 'deferred' }]), 'open'],
    ['a closed epic', plan([{ status: 'closed' }], { status: 'closed' }), 'no-plan'],
    ['an epic that lost all its phases', plan([], { labels: ['plan'], metadata: { incomplete: true } }), 'unreadable'],
  ])('%s', (_, beads, kind) => expect(stateOf(beads).kind).toBe(kind));

  test.each([
    [plan([{ status: 'blocked' }]), 'e.1: P1 is blocked'],
    [plan([{ metadata: { branch: '--force' } }]), `e.1: "--force" cannot be a phase's branch.`],
    [plan([{ metadata: { pr: [1] } }]), 'e.1: "[1]" is not a pull request number.'],
    [plan([{}, { title: 'P1 Again' }]), 'e.2: The label P1 is also on e.1.'],
    [plan([{ metadata: { base: 'P2' } }, {}]), 'e.1: The bases form a cycle'],
    [plan([{}], { metadata: { incomplete: true } }), 'e: Only part of "Shop" was written.'],
  ])('a doubt names its bead and stops a run: %#', (beads, text) => {
    const state = stateOf(beads);
    expect(doubtsOf(state)).toEqual([expect.stringContaining(text)]);
    expect(state.doubts[0].blocksRun).toBe(true);
  });

  test('P10 follows P9, and of two in progress the checked-out one is current', () => {
    const doing = (branch: string) => ({
      status: 'in_progress',
      metadata: { branch },
      notes: `\r\nOn ${branch}\r\nMore`,
    });
    const state = stateOf(
      plan([
        { ...doing('b'), title: 'P10 x | base y' },
        { ...doing('a'), title: 'P9 y' },
      ]),
      'b',
    );
    expect(state.plan.phases.map(({ label }) => label)).toEqual(['P9', 'P10']);
    expect(state.current).toMatchObject({ title: 'x | base y', base: undefined, next: { text: 'On b' } });
  });

  test('any JSON is read or refused', () => {
    const fields = ['title', 'notes', 'labels', 'parent', 'metadata', 'dependencies', 'created_at'];
    fc.assert(
      fc.property(fc.dictionary(fc.constantFrom(...fields), fc.jsonValue()), (odd) => {
        const read = () => stateOf(plan([{}, odd], { labels: ['plan'] })).kind;
        if ('title' in odd && !(typeof odd.title === 'string' && odd.title)) expect(read).toThrow('bd list printed');
        else expect(read()).toBe('open');
      }),
      { seed: 7 },
    );
  });
});

describe('editing', () => {
  test("NEXT replaces yah's own line, keeps a person's, and loses its stamp when they rewrite it", () => {
    const next = (to: string) => ({ set: 'next', to, at: 'abc123' });
    const beads = edited(plan([{ notes: 'Mine' }]), next('One'), next('Two\nlines'));
    expect(beads[1].notes).toBe('Two lines\nMine');
    expect(stateOf(beads).next).toMatchObject({ at: 'abc123' });
    expect(stateOf([beads[0], { ...beads[1], notes: 'Other' }]).next).toMatchObject({ text: 'Other', at: undefined });
  });

  test('a new plan parks the old one, which comes back with its NEXT', () => {
    const both = edited(plan([{}, { status: 'in_progress', notes: 'Half done' }]), draft('Urgent', 'Fix'));
    expect(stateOf(both).plan.title).toBe('Urgent');
    const state = stateOf(edited(both, { set: 'status', phase: 'P1', to: 'closed' }));
    expect([state.plan.title, state.current.label]).toEqual(['Shop', 'P2']);
    expect(nextFor(state, state.current).text).toBe('Half done');
  });

  test('a tick never closes a phase, and tidy never an epic with an open one', () => {
    const beads = plan([{ labels: ['human'] }]);
    for (const task of ['e.1', 'Part']) expect(() => edited(beads, { set: 'ticked', task })).toThrow('has no task');
    expect(edited(beads, { set: 'tidy', plans: ['Shop'] })[0].status).toBe('open');
    expect(edited(plan([{ status: 'closed' }]), { set: 'tidy', plans: ['Shop'] })[0].status).toBe('closed');
  });

  test('adopting again finishes an epic that was cut short, and a title that bd cannot hold is refused', () => {
    const beads = edited(plan([], { labels: ['plan'], metadata: { incomplete: true } }), draft('Shop', 'Cart'));
    expect(beads).toHaveLength(2);
    expect(stateOf(beads)).toMatchObject({ kind: 'open', doubts: [] });
    expect(() => edited([], draft('Shop', 'é'.repeat(250)))).toThrow('500 bytes');
  });
});

describe('when bd runs', () => {
  /** A `bd` that notes its calls and runs `script`. With none, there is no bd. */
  async function repoWith(script: string | undefined, files = { '.beads/config.yaml': '' }) {
    const sandbox = sandboxForTest();
    const repo = await sandbox.repo({ 'plan.md': '# Shop\n### P1 Cart\n', ...files });
    const log = join(sandbox.root, 'calls');
    if (script) {
      sandbox.at(sandbox.bin).write({ bd: `#!/bin/sh\necho "$1" >> '${log}'\n${script}\n` });
      chmodSync(join(sandbox.bin, 'bd'), 0o755);
    }
    dataFolderForTest(sandbox);
    for (const name of ['PATH', 'HOME']) vi.stubEnv(name, sandbox.env[name]);
    vi.stubEnv('BEADS_DIR', '');
    // So that a bd which this machine has from Homebrew is not found.
    vi.stubEnv('LOCALAPPDATA', sandbox.home);
    onTestFinished(() => void vi.unstubAllEnvs());
    const calls = () => (existsSync(log) ? repo.read(log).trim().split('\n') : []);
    return { sandbox, repo, calls, checkout: requireCheckout(repo.path) };
  }
  const answering = `echo '${listing([{}])}'`;

  test('never without .beads/, nor while BEADS_DIR points outside', async () => {
    const plain = await repoWith(answering, {});
    await editState(plain.checkout, draft('Shop', 'Cart'));
    expect([(await readState(plain.checkout)).name, plain.calls()]).toEqual(['STATE.md', []]);

    const { checkout, repo, calls } = await repoWith(answering);
    vi.stubEnv('BEADS_DIR', `${repo.path}-other/.beads`);
    expect(doubtsOf(await readState(checkout))).toEqual([expect.stringContaining('BEADS_DIR points outside')]);
    expect(calls()).toEqual([]);
    vi.stubEnv('BEADS_DIR', join(repo.path, '.beads'));
    expect((await readState(checkout)).kind).toBe('open');
  });

  test('once for many reads, and again when bd has written', async () => {
    const { checkout, repo, calls } = await repoWith(answering);
    const [, paths] = await Promise.all([readState(checkout), planPaths(checkout), readState(checkout)]);
    await editState(checkout, []);
    expect([paths, calls()]).toEqual([['STATE.md', '.beads/'], ['list']]);
    repo.write({ '.beads/last-touched': 'e.1' });
    await readState(checkout);
    expect(calls()).toEqual(['list', 'list']);
  });

  test.each([
    ['echo "Error: locked" >&2; exit 1', 'bd list failed: Error: locked.'],
    ['echo "{}"', 'something other than a list'],
    ['true', 'something other than a list'],
    [undefined, 'bd is not on PATH'],
  ])('a bd that does not answer is unreadable, unless STATE.md has a plan: %s', async (script, problem) => {
    const { checkout, repo } = await repoWith(script);
    const state = await readState(checkout);
    expect([state.kind, doubtsOf(state)]).toEqual(['unreadable', [expect.stringContaining(problem)]]);
    await expect(editState(checkout, { set: 'status', phase: 'P1', to: 'closed' })).rejects.toThrow(problem);
    repo.write({ 'STATE.md': '## Plan: Mine\n- [~] P1 Only\n' });
    const own = await editState(checkout, { set: 'pr', phase: 'P1', to: 3 });
    expect([own.current.pr, own.doubts.some(({ blocksRun }) => blocksRun)]).toEqual([3, false]);
  });

  test('someone without bd adopts a plan into STATE.md', async () => {
    const { repo } = await repoWith(undefined);
    await repo.yah(['plan', 'adopt', 'plan.md'], { reject: true, env: { LOCALAPPDATA: repo.path } });
    expect(repo.read('STATE.md')).toContain('[~] P1 Cart');
  });

  test('an epic says that it is incomplete until its last phase is written', async () => {
    const script = 'case "$1 $*" in list*) echo "[]";; *epic*) echo "$*" > epic; echo e;; *) exit 1;; esac';
    const { checkout, repo, calls } = await repoWith(script);
    await expect(editState(checkout, draft('Shop', 'Cart'))).rejects.toThrow('bd create failed');
    expect(repo.read('epic')).toContain('"incomplete":true');
    expect(calls()).toEqual(['list', 'create', 'create']);
  });
});
