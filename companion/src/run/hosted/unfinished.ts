// A runner's disk ends with its job, so whatever is unfinished goes to GitHub.
import { pullOfBranch, readPulls } from '../../../../action/src/github/pulls.ts';
import { AUTO_MERGE_LABEL } from '../../../../action/src/rails/names.ts';
import { hasLabel } from '../../../../action/src/rails/pull-request.ts';
import { type Checkout, currentBranch, isMerging } from '../../base/git/checkout.ts';
import { commitOf, GitFailure, gitLine } from '../../base/git/git.ts';
import { listWorktrees } from '../../base/git/worktrees.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import type { StackedPhase } from '../../plan/stack.ts';
import { planPaths } from '../../plan/store.ts';
import { headOf } from '../../stack/branch.ts';
import { keepStaged, stageAll } from '../../stack/commit.ts';
import { refuseLongLived } from '../../stack/publish.ts';
import { PushHeld, reasonsToHold } from '../../workspace/push-gate.ts';
import { readUncommitted } from '../safety/leftovers.ts';
import { isMadeByYah } from '../worktrees.ts';
import type { HostedProject } from './runner.ts';

/** Before each slice, so that a runner which vanishes takes one slice's work with it at most. */
export async function pushSoFar(project: HostedProject, { branch }: StackedPhase): Promise<void> {
  const commit = await commitOf(project.checkout.root, `refs/heads/${branch}`);
  if (commit && (await isUnpushed(project, commit)) && (await takesUnfinishedWork(project, branch))) {
    await push(project, commit, branch);
  }
}

/** Pushes to the phase's branch, where the next runner starts. Answers with where the work is if it cannot go there. */
export async function keepUnfinished(project: HostedProject, { branch, label }: StackedPhase, wave: number) {
  const tree = (await listWorktrees(project.checkout)).find(isMadeByYah);
  const isAstray = tree !== undefined && (isMerging(tree) || currentBranch(tree) !== branch);
  if (tree) await commitWhatIsThere(tree, `${label}: keep what its runner left unfinished`);
  const tip = await commitOf(project.checkout.root, `refs/heads/${branch}`);
  const head = tree && (await headOf(tree));
  // A session that left the branch may have committed on it first, and nothing since.
  const commit = head && (await isUnpushed(project, head)) ? head : tip;
  if (!commit || !(await isUnpushed(project, commit))) return undefined;

  if (!isAstray && (await takesUnfinishedWork(project, branch))) {
    try {
      await push(project, commit, branch);
      return undefined;
    } catch (error) {
      // Most often someone else has pushed there meanwhile.
      if (!(error instanceof GitFailure)) throw error;
    }
  }
  const aside = `yah-kept/${wave}/${branch}`;
  await push(project, commit, aside);
  return `Its unfinished work is on ${aside}.`;
}

async function commitWhatIsThere(tree: Checkout, message: string): Promise<void> {
  const { litter } = await readUncommitted(tree);
  await stageAll(tree);
  await keepStaged(tree, message, [...(await planPaths(tree)), ...litter]);
}

async function isUnpushed({ checkout }: HostedProject, commit: string): Promise<boolean> {
  return (await gitLine(checkout.root, ['rev-list', '-1', commit, '--not', '--remotes=origin'])) !== '';
}

/** The label stands in for `yah/phase`, so with it unfinished work could merge. */
async function takesUnfinishedWork({ github }: HostedProject, branch: string): Promise<boolean> {
  const pull = pullOfBranch(await readPulls(github, { branches: [branch] }), branch);
  return !pull || pull.state === 'closed' || (pull.state === 'open' && !hasLabel(pull, AUTO_MERGE_LABEL));
}

async function push(project: HostedProject, commit: string, branch: string): Promise<void> {
  const { checkout, trunk } = project;
  await refuseLongLived(checkout, branch);
  let secrets = await readSecrets(checkout);
  for (const tree of (await listWorktrees(checkout)).filter(isMadeByYah)) secrets = await readSecrets(tree, secrets);
  const reasons = await reasonsToHold(checkout.root, commit, `refs/remotes/origin/${trunk}`, secrets);
  if (reasons.length > 0) throw new PushHeld(branch, reasons);
  await project.overNetwork(['push', '--no-verify', '--no-follow-tags', 'origin', `${commit}:refs/heads/${branch}`]);
}
