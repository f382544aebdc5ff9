// Brings each branch of a stack up to date with what it stands on, bottom-up, by merges alone.

import { Refusal } from '../../base/errors.ts';
import { type Checkout, currentBranch, isMerging } from '../../base/git/checkout.ts';
import { worktreeOf } from '../../base/git/worktrees.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { someOf } from '../../base/text/wording.ts';
import { requireSound } from '../../plan/locate.ts';
import { readState } from '../../plan/store.ts';
import { headOf, switchTo, switchWith, takeIn } from '../../stack/branch.ts';
import { conflictedFiles } from '../../stack/commit.ts';
import { type Found, findByBranch, findByNumber, stackOfPlan, withPullsAbove } from '../../stack/find.ts';
import { followHandEdits } from '../../stack/hand-edits.ts';
import type { Incoming } from '../../stack/incoming.ts';
import { requireInPlace } from '../../stack/ownership.ts';
import type { Project } from '../../stack/project.ts';
import { push, refuseLongLived } from '../../stack/publish.ts';
import { type PhaseView, readStack } from '../../stack/view.ts';
import { submit } from './submit.ts';
import { refuseDuringMerge, requireCommitted } from './work-branch.ts';

export interface RestackOptions {
  /** A pull request of the stack. Default: the checked-out branch's stack, else the plan's. */
  number?: number;
  withTrunk?: boolean;
  dryRun?: boolean;
  onProgress(line: string): void;
}

export interface Restacked {
  branch: string;
  merged: string[];
  pushed: boolean;
  notes: string[];
}

export async function restack(project: Project, options: RestackOptions): Promise<Restacked[]> {
  const { checkout } = project;
  const stack = await findStack(project, options.number);
  if (!options.dryRun)
    for (const line of await followHandEdits(checkout, await readState(checkout), stack.planTitle))
      options.onProgress(line);
  const start = currentBranch(checkout);
  const wayBack = start ? [start] : ['--detach', await headOf(checkout)];
  const done: Restacked[] = [];
  try {
    for (;;) {
      const all = await readStack(project, stack);
      for (const view of all) requireInPlace(view);
      const views = all.filter((view) => view.head && !view.landed && view.pull?.state !== 'closed');
      const moves = await Promise.all(
        views.map(async (view) => ({ view, incoming: await dueFor(project, view, options) })),
      );
      const due = moves.filter(({ view, incoming }) => incoming.length > 0 || isAhead(view, done));
      if (options.dryRun)
        return due.map(({ view, incoming }) => ({
          ...entryOf(view, []),
          merged: namesOf(incoming),
          pushed: Boolean(view.pushed),
        }));
      const move = due.find(({ view }) => !due.some((other) => isAbove(view, other.view)));
      if (!move) return done;
      await advance(project, { ...stack, phase: move.view.phase }, move, entryOf(move.view, done), options);
    }
  } finally {
    if (!isMerging(checkout) && done.length > 0 && currentBranch(checkout) !== start) {
      await switchWith(checkout, wayBack);
    }
  }
}

async function advance(
  project: Project,
  found: Found,
  { view, incoming }: { view: PhaseView; incoming: Incoming[] },
  entry: Restacked,
  { onProgress }: RestackOptions,
): Promise<void> {
  const from = await workingTreeOf(project.checkout, view);
  if (incoming.length > 0) {
    onProgress(`${view.phase.branch}: merging ${namesOf(incoming).join(' and ')} in`);
    entry.merged.push(...namesOf(incoming));
    if (await takeIn(from, incoming)) return;
    throw new Refusal(
      `${view.phase.branch} has conflicts in ${someOf(await conflictedFiles(from), 5)}. Resolve them in ${from.root}, commit, and run \`yah restack\` again.`,
    );
  }
  // A phase that was proven before the merge is proved again, so that its new commit gets yah/phase too.
  const ready = view.phase.status === 'closed' && view.pull?.phase?.state === 'success';
  entry.pushed = true;
  if (project.github && !view.pull)
    await push(project, { view, from, commit: await headOf(from), secrets: await readSecrets(from) });
  else entry.notes.push(...(await submit(project, found, { ready, from, onProgress })).notes);
}

async function findStack(project: Project, number: number | undefined): Promise<Omit<Found, 'phase'>> {
  const state = requireSound(await readState(project.checkout));
  const branch = currentBranch(project.checkout);
  const found = number
    ? await findByNumber(project, state, number)
    : branch && (await findByBranch(project, state, branch));
  if (found) return found.plan || !project.github ? found : withPullsAbove(project.github, found, found.phase);
  if (state.plan) return { ...stackOfPlan(project, state.plan), plan: state.plan };
  throw new Refusal(
    'This branch is in no stack: no plan names it and it has no open pull request. Name one, as in `yah restack 12`.',
  );
}

async function dueFor({ history }: Project, view: PhaseView, { withTrunk }: RestackOptions): Promise<Incoming[]> {
  const { incoming, head, baseTip, base } = view;
  if (incoming.length > 0 || !withTrunk || !head || !baseTip || (await history.contains(head, baseTip)))
    return incoming;
  return [{ kind: 'merge', commit: baseTip, name: base }];
}

async function workingTreeOf(checkout: Checkout, view: PhaseView): Promise<Checkout> {
  await refuseLongLived(checkout, view.phase.branch);
  const holder = (await worktreeOf(checkout, view.phase.branch)) ?? checkout;
  refuseDuringMerge(holder, 'restack');
  await requireCommitted(holder);
  await switchTo(holder, view);
  return holder;
}

function entryOf({ phase: { branch } }: PhaseView, done: Restacked[]): Restacked {
  const entry = done.find((each) => each.branch === branch) ?? { branch, merged: [], pushed: false, notes: [] };
  if (!done.includes(entry)) done.push(entry);
  return entry;
}

const namesOf = (incoming: Incoming[]) => [...new Set(incoming.map(({ name }) => name))];
const isAbove = ({ parent }: PhaseView, other: PhaseView): boolean =>
  parent !== undefined && (parent === other || isAbove(parent, other));
/** A branch that was never pushed stays local. */
const isAhead = ({ phase, head, pushed }: PhaseView, done: Restacked[]) =>
  pushed !== undefined && head !== pushed && !done.some((entry) => entry.branch === phase.branch && entry.pushed);
