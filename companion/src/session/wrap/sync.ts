// Catches a checkout up after a stack has moved or landed. A branch is only fast-forwarded, and is removed only once it has landed.

import { pullOfBranch, readPulls, type TrackedPull } from '../../../../action/src/github/pulls.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import { type Checkout, currentBranch } from '../../base/git/checkout.ts';
import { git, gitLine, gitRecords, objectId } from '../../base/git/git.ts';
import { longLivedBranches } from '../../base/git/long-lived.ts';
import { refuseUnknownTrunk } from '../../base/git/trunk.ts';
import { listWorktrees } from '../../base/git/worktrees.ts';
import { readBranchRecords, successionOf } from '../../plan/branch-records.ts';
import { readState } from '../../plan/store.ts';
import { liveClaim } from '../../run/claim.ts';
import { switchWith, takeIn } from '../../stack/branch.ts';
import { stackOfPlan } from '../../stack/find.ts';
import { fetchBranches, fetchHeadOf, type Project, readTips, type Tips } from '../../stack/project.ts';
import { readRunBranches, runsRefOf } from '../../workspace/branches.ts';
import { refuseDuringMerge, requireCommitted } from './work-branch.ts';

export interface BranchUpdate {
  branch: string;
  /** `kept` is for a branch that would have been moved or removed, and `why` says what stands in the way. */
  action: 'updated' | 'switched' | 'removed' | 'kept';
  commit?: string;
  why?: string;
}

interface AllTips extends Tips {
  /** Where a run has left the branch, if the person's copy has not caught up with that. */
  runs(branch: string): string | undefined;
}

/** How many commits of the trunk are searched for a squash when there is no pull request to ask. */
const MOST_SEARCHED = 200;

export async function sync(project: Project, { dryRun = false } = {}): Promise<BranchUpdate[]> {
  const { checkout, trunk } = project;
  if (!trunk) refuseUnknownTrunk();
  refuseDuringMerge(checkout, 'sync');
  const [{ refs }, worktrees] = await Promise.all([readRunBranches(checkout), listWorktrees(checkout)]);
  const runsTipOf = (branch: string) => refs.get(runsRefOf(branch));
  const due = await findChanges(project, trunk, runsTipOf);
  if (dryRun) return due;
  const done: BranchUpdate[] = [];
  for (const change of due) {
    const why = await apply(checkout, worktrees, change, runsTipOf(change.branch)).then(() => undefined, messageOf);
    done.push(why === undefined ? change : { branch: change.branch, action: 'kept', why });
  }
  if (!(await liveClaim(checkout))) await (await readRunBranches(checkout)).handBack();
  return done;
}

/** In the order in which they can be made: the trunk moves before it is checked out, and a branch is left before it goes. */
async function findChanges(project: Project, trunk: string, runsTipOf: AllTips['runs']): Promise<BranchUpdate[]> {
  const { checkout, github } = project;
  const here = currentBranch(checkout);
  const phases = (await readState(checkout)).plans.flatMap((plan) => stackOfPlan(project, plan).phases);
  const trunks = new Set([trunk, ...(await longLivedBranches(checkout))]);
  const listed = await gitLine(checkout.root, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']);
  const locals = listed.split('\n').filter(Boolean);
  const pulls = github ? await readPulls(github, { branches: locals.filter((name) => !trunks.has(name)) }) : [];
  const bases = [trunk, ...phases.flatMap(({ base, parent }) => (parent ? [] : base))];
  const isOurs = (name: string) =>
    name === here || phases.some(({ branch }) => branch === name) || pullOfBranch(pulls, name)?.record !== undefined;
  const branches = locals.filter((name) => bases.includes(name) || isOurs(name));
  await fetchBranches(project, [...bases, ...branches]);
  const tips = { ...(await readTips(project)), runs: runsTipOf };
  const trunkTips = [...new Set(bases)].flatMap((name) => tips.pushed(name) ?? tips.local(name) ?? []);

  const changes: BranchUpdate[] = [];
  for (const branch of branches) {
    const pull = pullOfBranch(pulls, branch);
    const phase = phases.find((each) => each.branch === branch);
    const mayGo = !trunks.has(branch) && !bases.includes(branch) && (phase ? phase.status === 'closed' : true);
    const ended = mayGo && (pull ?? phase) ? await ifLanded(project, branch, tips, trunkTips, pull) : undefined;
    const change = ended ?? (await ifBehind(project, branch, tips));
    if (change) changes.push(change);
  }
  const removals = changes.filter(({ action }) => action === 'removed');
  const hasGone = (name?: string) => removals.some(({ branch }) => branch === name);
  const successor = here && successionOf(readBranchRecords(checkout), here).at(-1);
  const isReplaced = successor && successor !== here && phases.some(({ branch }) => branch === successor);
  const goesTo = isReplaced && tips.local(successor) && !hasGone(successor) ? successor : hasGone(here) && trunk;
  const move: BranchUpdate[] = goesTo ? [{ branch: goesTo, action: 'switched' }] : [];
  return [...changes.filter((change) => !removals.includes(change)), ...move, ...removals];
}

async function ifLanded(project: Project, branch: string, tips: AllTips, trunkTips: string[], pull?: TrackedPull) {
  const { history } = project;
  const commit = tips.local(branch) as string;
  const own = [...new Set([commit, tips.runs(branch) ?? commit])];
  const removal: BranchUpdate = { branch, action: 'removed', commit };
  const haveLanded = async (some: string[]) =>
    (await Promise.all(some.map((tip) => hasLandedByContent(project, tip, trunkTips)))).every(Boolean);
  if (!pull) return (await haveLanded(own)) ? removal : undefined;
  // One that merged into another phase's branch has not landed until that one has.
  const landing = pull.state === 'merged' ? pull.merge?.sha : undefined;
  if (!landing || !(await history.has(landing))) return undefined;
  if (!(await Promise.all(trunkTips.map((tip) => history.contains(tip, landing)))).includes(true)) return undefined;
  if (commit !== pull.head.sha) await fetchHeadOf(project, pull);
  const unmerged = own.filter((tip) => tip !== pull.head.sha);
  const late = await history.between(unmerged, [pull.head.sha, ...trunkTips]);
  if (late.length === 0) return removal;
  // A run and the Action may restack a branch at the same moment. The merge that was never pushed is no lost work.
  const areMerges = (await Promise.all(late.map(history.parentsOf))).every((parents) => parents.length > 1);
  if (areMerges && (await haveLanded(unmerged))) return removal;
  return {
    branch,
    action: 'kept',
    why: `#${pull.number} merged without its commit ${late[0]?.slice(0, 7)}.`,
  } satisfies BranchUpdate;
}

/** Whether the trunk has the tip, or once had every file that the tip changed exactly as the tip has it. */
async function hasLandedByContent({ checkout: { root }, history }: Project, tip: string, trunkTips: string[]) {
  const changed = (from: string) =>
    gitRecords(root, ['diff-tree', '-r', '--name-only', '--no-renames', '-z', from, tip]);
  for (const trunk of trunkTips) {
    const fork = await history.mergeBase(tip, trunk);
    if (fork === tip) return true;
    const paths = fork ? await changed(fork) : [];
    const [first] = paths;
    if (!first) continue;
    const search = ['--literal-pathspecs', 'rev-list', '--first-parent', `-${MOST_SEARCHED}`, `${fork}..${trunk}`];
    // The commit that completed the landing changed one of the paths. A command line has room for only so many.
    const candidates = await gitLine(root, [...search, '--', ...paths.slice(0, 100)]);
    for (const commit of candidates.split('\n').filter(Boolean)) {
      const differing = new Set(await changed(commit));
      if (!paths.some((path) => differing.has(path))) return true;
    }
  }
  return false;
}

async function ifBehind({ history }: Project, branch: string, tips: AllTips): Promise<BranchUpdate | undefined> {
  const local = tips.local(branch) as string;
  const sources = [
    { ref: runsRefOf(branch), tip: tips.runs(branch) },
    { ref: `origin/${branch}`, tip: tips.pushed(branch) },
  ];
  let commit = local;
  for (const { ref, tip } of sources) {
    if (!tip || (await history.contains(commit, tip))) continue;
    if (!(await history.contains(tip, commit)))
      return { branch, action: 'kept', why: `It has commits of its own. To get the rest there: git merge ${ref}` };
    commit = tip;
  }
  return commit === local ? undefined : { branch, action: 'updated', commit };
}

async function apply(
  checkout: Checkout,
  worktrees: Checkout[],
  { branch, action, commit = '' }: BranchUpdate,
  runsTip?: string,
): Promise<void> {
  if (action === 'kept') return;
  if (action === 'switched') {
    await requireCommitted(checkout);
    return switchWith(checkout, [branch]);
  }
  const holder = worktrees.find((each) => currentBranch(each) === branch);
  if (holder && (action === 'removed' || holder.root !== checkout.root))
    throw new Refusal(`It is checked out in ${holder.root}.`);
  if (holder) {
    await takeIn(checkout, [{ kind: 'merge', commit, name: branch }]);
  } else if (action === 'updated') {
    // Unlike `git branch --force`, this refuses if the person has committed there meanwhile.
    await git(checkout.root, ['fetch', '--quiet', '--no-write-fetch-head', '.', `${commit}:refs/heads/${branch}`]);
  } else {
    if ((await objectId(checkout.root, `refs/heads/${branch}`)) !== commit)
      throw new Refusal('It has just moved. Run `yah sync` again.');
    await git(checkout.root, ['branch', '--quiet', '--delete', '--force', branch]);
    if (runsTip) await git(checkout.root, ['update-ref', '-d', runsRefOf(branch), runsTip]);
  }
}
