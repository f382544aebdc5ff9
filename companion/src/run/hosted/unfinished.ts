// A runner's disk ends with its job, so whatever is unfinished goes to GitHub.
import { pullOfBranch, readPulls } from '../../../../action/src/github/pulls.ts';
import { AUTO_MERGE_LABEL } from '../../../../action/src/rails/names.ts';
import { hasLabel } from '../../../../action/src/rails/pull-request.ts';
import { currentBranch, isMerging } from '../../base/git/checkout.ts';
import { commitOf, GitFailure, gitLine } from '../../base/git/git.ts';
import { readSecrets, type Secrets } from '../../base/secrets/secrets.ts';
import type { StackedPhase } from '../../plan/stack.ts';
import { planPaths } from '../../plan/store.ts';
import { undoChangesTo } from '../../stack/commit.ts';
import { pushThroughGate } from '../../stack/publish.ts';
import { withoutWhatIsHeld } from '../../workspace/gate/salvage.ts';
import { fetchFromClone } from '../../workspace/git-folder.ts';
import { commitSnapshot } from '../../workspace/kept-commits.ts';
import { PushHeld } from '../../workspace/push-gate.ts';
import { cloneAt, isWhole, readRecords } from '../../workspace/records.ts';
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
  const { checkout } = project;
  const clone = buildClones(project)[0];
  const isOffItsBranch = clone !== undefined && (isMerging(clone) || currentBranch(clone) !== branch);
  if (clone && !isOffItsBranch) await undoChangesTo(clone, 'HEAD', await planPaths(checkout));
  const head = clone && (await commitSnapshot(clone, `${label}: keep what its runner left unfinished`));
  if (clone && head) await fetchFromClone(checkout, clone, head);
  const tip = await commitOf(checkout.root, `refs/heads/${branch}`);
  // A session that left the branch may have committed on it first, and nothing since.
  const commit = head && (await isUnpushed(project, head)) ? head : tip;
  if (!commit || !(await isUnpushed(project, commit))) return undefined;

  if (!isOffItsBranch && (await takesUnfinishedWork(project, branch))) {
    try {
      await push(project, commit, branch);
      return undefined;
    } catch (error) {
      // Most often someone else has pushed there meanwhile.
      if (!(error instanceof GitFailure || error instanceof PushHeld)) throw error;
    }
  }
  const aside = `yah-kept/${wave}/${branch}`;
  try {
    await push(project, commit, aside);
    return `Its unfinished work is on ${aside}.`;
  } catch (error) {
    if (!(error instanceof PushHeld)) throw error;
    const safe = await withoutWhatIsHeld(checkout.root, commit, trunkRefOf(project), await secretsOf(project));
    await push(project, safe, aside);
    return `Its unfinished work is on ${aside}, less what may not be pushed.\n${error.reasons.join('\n')}`;
  }
}

const trunkRefOf = ({ trunk }: HostedProject) => `refs/remotes/origin/${trunk}`;

async function secretsOf(project: HostedProject): Promise<Secrets> {
  let secrets = await readSecrets(project.checkout);
  for (const clone of buildClones(project)) secrets = await readSecrets(clone, secrets);
  return secrets;
}

function buildClones({ checkout }: HostedProject) {
  return readRecords(checkout).flatMap((record) => (record.kind === 'build' && isWhole(record) ? cloneAt(record) : []));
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
  const secrets = await secretsOf(project);
  // Unfinished work would pass no pre-push hook.
  const how = { from: project.checkout, commit, secrets, prePush: async () => {} };
  await pushThroughGate(project, branch, trunkRefOf(project), how);
}
