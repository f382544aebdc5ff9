// Moving a displaced phase to a new branch, and its pull request to a new one. The old branch is never changed.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pullOfBranch, readPulls, type TrackedPull } from '../../../action/src/github/pulls.ts';
import { addComment, closePull } from '../../../action/src/github/writes.ts';
import { HOLD_LABEL } from '../../../action/src/rails/names.ts';
import { requestsOf } from '../../../action/src/rails/requests.ts';
import { Refusal } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { GitFailure, type GitOptions, git, gitLine, tryGit } from '../base/git/git.ts';
import { hasBranch } from '../base/git/trunk.ts';
import {
  type BranchRecord,
  changeBranchRecords,
  type OwnWork,
  readBranchRecords,
  recordsOfPlan,
  successionOf,
  withChange,
} from '../plan/branch-records.ts';
import { commitAsYah, conflictedFiles } from './commit.ts';
import { ownWork, withOwners, workToTakeOver } from './ownership.ts';
import { fetchBranches, type Project } from './project.ts';
import type { PhaseView } from './view.ts';

/** Names the new branch, and records the work that it is to take over. The caller then puts the name in the plan. */
export async function recordReplacement(
  project: Project,
  plan: string,
  { view, views, notes }: { view: PhaseView; views: PhaseView[]; notes: BranchRecord['notes'] },
): Promise<string> {
  const { checkout } = project;
  const { branch } = view.phase;
  const known = recordsOfPlan(readBranchRecords(checkout), plan);
  const first = known.find((each) => successionOf(known, each.branch).includes(branch))?.branch ?? branch;
  await fetchBranches(project, [first]);
  const taken = [...known, ...views.map(({ phase }) => phase)].map((each) => each.branch);
  let number = 2;
  while (taken.includes(`${first}-${number}`) || hasBranch(checkout, `${first}-${number}`)) number++;
  // A run that was killed may have chosen the name already.
  const name = view.record?.replacedBy ?? `${first}-${number}`;

  await changeBranchRecords(checkout, plan, async (before) => {
    const records = await withOwners(project, plan, views, before);
    const hasMerged = view.pull?.state === 'merged';
    const work = hasMerged ? undefined : (workToTakeOver(view) ?? (await ownWork(project, view, records)));
    const others = withChange(records, branch, { replacedBy: name }).filter((each) => each.branch !== name);
    return [...others, { branch: name, plans: view.record?.plans ?? [plan], commits: [], work, notes }];
  });
  return name;
}

/**
 * Makes the work's change on the branch that is checked out, which must be clean. Answers false at a conflict, which it
 * leaves in place as a merge would.
 */
export async function replay(clone: Checkout, { head, bases, commits }: OwnWork, options?: GitOptions) {
  const run = (...args: string[]) => git(clone.root, args, options);
  const start = await gitLine(clone.root, ['rev-parse', 'HEAD']);
  // The whole change comes first, since single commits lack what was settled in the old branch's merges.
  const whole = ['merge-recursive', ...bases, '--', 'HEAD', head];
  const merged = await tryGit(clone.root, whole, options);
  if (merged.exitCode !== 0) {
    if ((await conflictedFiles(clone)).length === 0) throw new GitFailure(whole, merged);
    // Git drops a second parent that equals the first, so the old history stays out of the commit that settles this.
    writeFileSync(join(clone.gitDir, 'MERGE_HEAD'), `${start}\n`);
    return false;
  }
  const wanted = await run('write-tree');

  // The branch moves only at the end, so that a kill cannot leave it with a part of the work.
  const branch = await run('symbolic-ref', '--short', 'HEAD');
  await run('switch', '--quiet', '--discard-changes', '--detach', start);
  for (const commit of commits) {
    const picked = await tryGit(clone.root, ['cherry-pick', '-x', '--keep-redundant-commits', commit], options);
    if (picked.exitCode !== 0) await run('reset', '--quiet', '--hard');
  }
  if ((await run('rev-parse', 'HEAD^{tree}')) !== wanted) {
    await run('read-tree', '--reset', '-u', wanted);
    const why = await commitAsYah(clone, `take over the rest of ${head.slice(0, 7)}`, options);
    if (why) throw new Refusal(`The work of ${head.slice(0, 7)} could not be committed on ${branch}. ${why}`);
  }
  await run('switch', '--quiet', '--force-create', branch);
  return true;
}

/** What a revision changes on a pull request that stays. A title or a base that a person chose is left as it is. */
export function revisedFields({ isOutdated, pull, phase, base }: PhaseView, title: string) {
  const was = pull?.record?.phases.find(({ label }) => label === pull.record?.phase);
  if (!isOutdated || !pull) return {};
  return {
    ...(pull.title === `${was?.label} ${was?.title}` && { title }),
    ...(was?.base !== phase.base && pull.base.name !== base && { base }),
  };
}

/** The pull request of a branch that has left the plan. One that only shares its name is someone else's. */
function formerPull({ branch, pr }: BranchRecord, pulls: TrackedPull[]): TrackedPull | undefined {
  const pull = pullOfBranch(pulls, branch);
  return pull && (pull.number === pr || pull.record) ? pull : undefined;
}

/** How the description of a replacement begins. It opens as a draft if a person was holding up the old pull request. */
export async function replacementNote({ checkout, github }: Project, plan: string | undefined, { phase }: PhaseView) {
  const records = recordsOfPlan(readBranchRecords(checkout), plan);
  const earlier = records.filter(({ branch }) => successionOf(records, branch).includes(phase.branch, 1));
  if (!github || earlier.length === 0) return undefined;
  const pulls = await readPulls(github, { branches: earlier.map(({ branch }) => branch) });
  const old = earlier.flatMap((record) => formerPull(record, pulls) ?? []).at(-1);
  if (!old) return undefined;
  if (old.state === 'merged') return { text: `Follows #${old.number}, since the plan was revised.`, isHeld: false };
  const { open, declined } = requestsOf(old, [], old.access);
  const isHeld =
    open.length + declined.length > 0 ||
    old.labels.includes(HOLD_LABEL) ||
    old.reviews.some(({ state }) => state === 'changes-requested') ||
    (old.draft && phase.status === 'closed');
  const held = isHeld ? ' That one was held up, so this is a draft until someone marks it ready.' : '';
  return { text: `Replaces #${old.number}, since the plan was revised.${held}`, isHeld };
}

/** Closes the pull request of each dropped phase, and of each replaced branch once there is a new one to point to. */
export async function closeFormerPulls(project: Project, plan: string | undefined, views: PhaseView[]) {
  const { checkout, github } = project;
  const records = recordsOfPlan(readBranchRecords(checkout), plan);
  const viewOf = (branch?: string) => views.find(({ phase }) => phase.branch === branch);
  const due = records.flatMap((record) => {
    if (record.isRetired || viewOf(record.branch)) return [];
    const last = successionOf(records, record.branch).at(-1);
    const successor = viewOf(last);
    if (successor?.pull) return { record, why: `Replaced by #${successor.pull.number}, since the plan was revised.` };
    if (successor?.landed) return { record, why: 'The plan was revised, and nothing of this is left to land.' };
    const isDropped = !successor && records.some((each) => each.branch === last && each.isDropped);
    return isDropped ? { record, why: 'Its phase was dropped from the plan.' } : [];
  });
  if (!github || plan === undefined || due.length === 0) return [];

  const pulls = await readPulls(github, { branches: due.map(({ record }) => record.branch) });
  const closed: string[] = [];
  for (const { record, why } of due) {
    const pull = formerPull(record, pulls);
    if (pull?.state === 'open') {
      await closePull(github, pull);
      closed.push(`closed #${pull.number}. ${why} Its branch ${record.branch} is kept.`);
    }
    if (pull && pull.state !== 'merged')
      await addComment(github, pull, `<!-- yah:closed -->\n${why} Its branch is kept.`);
    await changeBranchRecords(checkout, plan, (all) => withChange(all, record.branch, { isRetired: true }));
  }
  return closed;
}
