// What a branch has to take in to stay a sound part of its stack. Always by a merge, so no push needs force.
import type { TrackedPull } from '../../../action/src/github/pulls.ts';
import { gitLine } from '../base/git/git.ts';
import { workToTakeOver } from './ownership.ts';
import type { Project } from './project.ts';
import type { PhaseView } from './view.ts';

export type Incoming = { commit: string; name: string } & (
  | { kind: 'merge' }
  /** Origin's branch was rewritten, and the local one has nothing of its own. */
  | { kind: 'follow' }
  /** The branch rewrote these pushed commits. They become a parent, so that the push needs no force, and change nothing. */
  | { kind: 'superseded' }
  /** The parent's commits, ending in `original`, landed under other ids. */
  | { kind: 'squashed'; original: string }
);

export async function incomingMerges(project: Project, view: PhaseView, landed: PhaseView[]): Promise<Incoming[]> {
  const { phase, head, local, pushed, parent, pull, baseTip } = view;
  const { contains, has } = project.history;
  if (!head || view.landed) return [];
  const theirs = project.runBranches?.toMerge(phase.branch);
  if (theirs && !(await contains(head, theirs))) return [{ kind: 'merge', commit: theirs, name: phase.branch }];
  // First and alone, since it may bring all the rest with it.
  if (local && pushed && local !== pushed) {
    const origin = { commit: pushed, name: `origin/${phase.branch}` };
    // Also where origin's was rewound: pushing again would bring back what a person took out.
    if (await wasPushed(project, phase.branch, local)) return [{ kind: 'follow', ...origin }];
    if (!(await contains(local, pushed))) return [{ kind: 'merge', ...origin }];
  }

  // A phase that is moving to a new branch gets the work below it there, so nothing is merged into the old one.
  if (view.displaced || workToTakeOver(view)) return [];

  const wanted: Incoming[] = [];
  for (const below of landed.toReversed()) {
    const name = below.phase.branch;
    const [original, landedAs] = [below.pull?.head.sha, below.pull?.merge?.sha];
    if (original && !(landedAs && (await has(landedAs)) && (await contains(head, landedAs)))) {
      // Merging lower phases a second way would leave git two merge bases, and it would see conflicts that are not real.
      if (await bringsAll(project, original, wanted)) wanted.length = 0;
      wanted.push({ kind: 'merge', commit: original, name });
      if (landedAs && (await has(landedAs)) && !(await contains(landedAs, original))) {
        wanted.push({ kind: 'squashed', commit: landedAs, original, name: below.base });
      }
    }
    if (below.stranded) wanted.push({ kind: 'merge', commit: below.stranded, name });
  }
  const mustFollowBase = parent || pull?.mergeable === 'conflicting' || pull?.mergeState === 'BEHIND';
  if (baseTip && mustFollowBase) wanted.push({ kind: 'merge', commit: baseTip, name: view.base });

  const present = await Promise.all(wanted.map(({ commit }) => contains(head, commit)));
  return wanted.filter((_, index) => !present[index]);
}

/** Whether `tip` has already taken in each of these, as a branch has that was restacked before it landed. */
async function bringsAll({ history }: Project, tip: string, merges: Incoming[]): Promise<boolean> {
  return (await Promise.all(merges.map(({ commit }) => history.contains(tip, commit)))).every(Boolean);
}

/** The tip of a merged pull request's branch, if it has commits that the merge did not take. */
export async function strandedTip(
  { history }: Project,
  pull: TrackedPull,
  tips: (string | undefined)[],
  baseTip: string | undefined,
): Promise<string | undefined> {
  for (const tip of tips) {
    if (!tip || tip === pull.head.sha) continue;
    const late = await history.notIn(tip, pull.head.sha);
    const notOnBase = baseTip ? await history.notIn(tip, baseTip) : late;
    if (late.some((commit) => notOnBase.includes(commit))) return tip;
  }
  return undefined;
}

async function wasPushed({ checkout }: Project, branch: string, commit: string): Promise<boolean> {
  const earlier = await gitLine(checkout.root, [
    'log',
    '--walk-reflogs',
    '--format=%H',
    `refs/remotes/origin/${branch}`,
    '--',
  ]);
  return earlier.includes(commit);
}
