// What a branch holds, and discarding it in a way that can be undone.

import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine, objectId } from '../../base/git/git.ts';
import { findTrunk, refuseUnknownTrunk } from '../../base/git/trunk.ts';
import { worktreeOf } from '../../base/git/worktrees.ts';
import { quote } from '../../base/text/shell.ts';
import { counted, someOf } from '../../base/text/wording.ts';
import { withPlanFilesAside } from '../../plan/aside.ts';
import { resolveStack, type StackedPhase } from '../../plan/stack.ts';
import { editState, planPaths, readState } from '../../plan/store.ts';
import { forgetProgress } from '../../run/records/progress.ts';
import { headOf, switchWith } from '../../stack/branch.ts';
import { keepStaged, stageAll } from '../../stack/commit.ts';
import { refuseDuringMerge, uncommittedWork } from './work-branch.ts';

export interface BranchContents {
  branch: string;
  /** The branch that is checked out after a discard. */
  base: string;
  phase?: StackedPhase & { plan: string };
  /** Its own, newest first, as `<id> <subject>`. */
  commits: string[];
  uncommitted: string[];
  pushed: boolean;
  /** Other local branches that have its first commit, and keep it. */
  above: string[];
}

const KEPT_UNDER = 'refs/yah/discarded';
const SHOWN = 20;

/** Asks only the local repository, so that it works offline. */
export async function readContents(checkout: Checkout, branch: string): Promise<BranchContents> {
  const { root } = checkout;
  const [state, trunk] = await Promise.all([readState(checkout), findTrunk(checkout)]);
  if (!trunk) refuseUnknownTrunk();
  const phases = [...(state.plan ? [state.plan] : []), ...state.plans].flatMap((plan) =>
    resolveStack(plan, trunk.name).map((each) => ({ ...each, plan: plan.title })),
  );
  const phase = phases.find((each) => each.branch === branch);
  const base = phase && (await objectId(root, `refs/heads/${phase.base}`)) ? phase.base : trunk.name;
  const below = [`refs/heads/${base}`, `refs/remotes/origin/${base}`, trunk.ref];
  const listing = (args: string[]) => gitLine(root, args).then((text) => text.split('\n').filter(Boolean));
  const [commits, uncommitted, pushed] = await Promise.all([
    listing(['log', '--no-show-signature', '--ignore-missing', '--format=%h %s', 'HEAD', '--not', ...below, '--']),
    uncommittedWork(checkout),
    objectId(root, `refs/remotes/origin/${branch}`),
  ]);
  const first = commits.at(-1)?.split(' ')[0];
  const holders = first
    ? await listing(['for-each-ref', '--format=%(refname:lstrip=2)', '--contains', first, 'refs/heads'])
    : [];
  const above = holders.filter((name) => name !== branch);
  return { branch, base, phase, commits, uncommitted, pushed: pushed !== undefined, above };
}

export function describeContents({
  branch,
  base,
  phase,
  commits,
  uncommitted,
  pushed,
  above,
}: BranchContents): string[] {
  const listed = (items: string[]) => [
    ...items.slice(0, SHOWN).map((item) => `  ${item}`),
    ...(items.length > SHOWN ? [`  and ${items.length - SHOWN} more`] : []),
  ];
  return [
    `${branch}${phase ? ` (${phase.label} ${phase.title})` : ''} has ${counted(commits.length, 'commit')} beyond ${base}${commits.length > 0 ? ':' : '.'}`,
    ...listed(commits),
    ...(uncommitted.length > 0
      ? [`And ${counted(uncommitted.length, 'uncommitted file')}:`, ...listed(uncommitted)]
      : []),
    pushed ? 'A discard leaves its copy on origin, and any pull request.' : 'It is on no remote.',
    ...(above.length > 0 ? [`These branches keep their copy of its commits: ${someOf(above, 5)}.`] : []),
  ];
}

export interface Discarded {
  /** It holds the commits, and on top of them whatever was uncommitted. */
  keptAs: string;
  /** The command that brings the branch back. */
  undo: string;
  reopened: boolean;
}

/** Everything is committed and has a ref of its own before anything is removed, so a kill at any point loses nothing. */
export async function discard(
  checkout: Checkout,
  { branch, base, phase, pushed, commits }: BranchContents,
): Promise<Discarded> {
  const { root } = checkout;
  refuseDuringMerge(checkout, 'finish');
  const isBaseTaken = (await worktreeOf(checkout, base)) !== undefined;
  const neverCommit = await planPaths(checkout);
  const keptAs = await withPlanFilesAside(checkout, neverCommit, async () => {
    // The index first, since it may hold a version of a file that the working tree no longer has.
    await keepStaged(checkout, 'Keep what was staged', neverCommit);
    await stageAll(checkout);
    await keepStaged(checkout, 'Keep what was uncommitted', neverCommit);
    const tip = await headOf(checkout);
    const ref = `${KEPT_UNDER}/${tip.slice(0, 12)}`;
    await gitLine(root, ['update-ref', '--create-reflog', '-m', branch, ref, tip]);
    await switchWith(checkout, [...(isBaseTaken ? ['--detach'] : []), base]);
    await gitLine(root, ['branch', '--quiet', '--delete', '--force', branch]);
    return ref;
  });
  // The phase is not reopened if its work is still on origin, or if it is a spike that has its decision.
  const isDecided = phase?.kind === 'spike' && phase.status === 'closed';
  const reopened =
    phase !== undefined && !pushed && !phase.pr && !isDecided && (phase.status !== 'closed' || commits.length > 0);
  if (reopened) {
    forgetProgress(checkout, phase);
    const named = { phase: phase.label, plan: phase.plan };
    const afresh = { set: 'next', to: `Start ${phase.label} again: ${phase.title}`, ...named } as const;
    await editState(checkout, [...(phase.status === 'doing' ? [afresh] : []), { set: 'status', to: 'open', ...named }]);
  }
  return { keptAs, undo: `git switch --create ${quote(branch)} ${keptAs}`, reopened };
}
