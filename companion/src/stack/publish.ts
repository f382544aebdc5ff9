// Everything that the command writes to origin and GitHub for a phase: the push, the pull request, the statuses.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { GitHub } from '../../../action/src/github/client.ts';
import { readPulls, type TrackedPull } from '../../../action/src/github/pulls.ts';
import { editPull, openPull, type PullHandle, postStatus } from '../../../action/src/github/writes.ts';
import type { Policy } from '../../../action/src/rails/policy.ts';
import {
  formatJudgeDescription,
  formatPhaseDescription,
  JUDGE_CONTEXT,
  PHASE_CONTEXT,
} from '../../../action/src/rails/statuses.ts';
import type { Config } from '../base/config/config.ts';
import { Refusal } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { tryGit } from '../base/git/git.ts';
import { longLivedBranches } from '../base/git/long-lived.ts';
import type { Secrets } from '../base/secrets/secrets.ts';
import { pathInRepo } from '../plan/paths.ts';
import { PushHeld, reasonsToHold } from '../workspace/push-gate.ts';
import { gatherAnswers, newestAnswers } from './answers.ts';
import { bodyOf, type Description, titleOf } from './describe.ts';
import { decidedSince } from './history.ts';
import { requireInPlace } from './ownership.ts';
import type { Project } from './project.ts';
import { replacementNote, revisedFields } from './replace.ts';
import { readTemplate } from './template.ts';
import type { PhaseView } from './view.ts';

export interface Push {
  view: PhaseView;
  /** The working tree to push from. Its pre-push hook runs there, unless `prePush` runs it elsewhere. */
  from: Checkout;
  commit: string;
  secrets: Secrets;
  prePush?(): Promise<void>;
}

export interface Publication extends Push, Omit<Description, 'mask'> {
  draft?: boolean;
}

/** `ended` means that the pull request merged or closed in the meantime, so nothing was pushed. */
export type Published = { kind: 'ended' } | { kind: 'published'; pull?: PullHandle; opened: boolean };

export async function publish(project: Project, publication: Publication): Promise<Published> {
  const { github } = project;
  const { view, secrets, draft, from, commit } = publication;
  const { planTitle, planFile, views } = publication;
  const pulls = views.map(({ pull }) => pull);
  const description = {
    ...publication,
    decided: github && (await decidedSince(from.root, commit, view.baseTip ?? commit)),
    answers: newestAnswers(await gatherAnswers(project, planTitle, pulls), secrets.mask),
    file: planFile && pathInRepo(project.checkout, planFile.path),
    mask: secrets.mask,
  };
  requireInPlace(view);
  if (github && view.pull) {
    const [pull] = await readPulls(github, { numbers: [view.pull.number] });
    if (pull?.state !== 'open') return { kind: 'ended' };
    // Before the push, which wakes the Action to write the same body.
    const body = bodyOf(description, pull.body);
    // `gh pr create` aims at the trunk unless told otherwise. Once it has a record, its base is a person's to choose.
    const base = view.parent?.pushed && !pull.record && pull.base.name === project.trunk ? view.base : undefined;
    if (body !== pull.body) await editPull(github, pull, { body, base, ...revisedFields(view, titleOf(description)) });
  }
  await push(project, publication);
  if (!github || view.pull) return { kind: 'published', pull: view.pull, opened: false };
  const body = bodyOf({ ...description, template: await readTemplate(project) });
  const fresh = { head: view.phase.branch, base: view.base, title: titleOf(description), body };
  const note = await replacementNote(project, publication.planTitle, view);
  if (note) fresh.body = `${note.text}\n\n${body}`;
  return { kind: 'published', pull: await openPull(github, { ...fresh, draft: draft || note?.isHeld }), opened: true };
}

export async function push(project: Project, { view, ...how }: Push): Promise<void> {
  const { branch } = view.phase;
  if (!project.hasOrigin || view.pushed === how.commit) return;
  await pushThroughGate(project, branch, view.baseTip ?? how.commit, how);
  // A convenience for the person, which a single-branch clone refuses.
  if (!view.pushed) await tryGit(how.from.root, ['branch', `--set-upstream-to=origin/${branch}`, branch]);
}

/** The only place where the command pushes a branch. The check before the push reads the commits that `base` lacks. */
export async function pushThroughGate(project: Project, branch: string, base: string, how: Omit<Push, 'view'>) {
  const { from, commit, secrets, prePush } = how;
  await refuseLongLived(from, branch);
  const reasons = await reasonsToHold(from.root, commit, base, secrets);
  if (reasons.length > 0) throw new PushHeld(branch, reasons);
  await prePush?.();
  // Git LFS uploads its files from the pre-push hook, which this push skips.
  if (prePush && existsSync(join(from.commonDir, 'lfs', 'objects')))
    await project.overNetwork(['lfs', 'push', 'origin', commit], { cwd: from.root });
  const flags = [...(prePush ? ['--no-verify'] : []), '--no-follow-tags', '--no-recurse-submodules'];
  await project.overNetwork(['push', ...flags, 'origin', `${commit}:refs/heads/${branch}`], { cwd: from.root });
}

export async function refuseLongLived(checkout: Checkout, branch: string): Promise<void> {
  if (!(await longLivedBranches(checkout)).includes(branch)) return;
  throw new Refusal(`${branch} is a trunk, and yah never commits to one or pushes one. Work on a branch of its own.`);
}

/**
 * A run judges every phase, and by hand only the profile or the policy asks for it. Once a judge has had a say on a
 * pull request, only a pass clears it, whatever the settings are now.
 */
export function needsJudge(config: Config, policy: Policy, pull?: TrackedPull, { isPhaseOfRun = false } = {}): boolean {
  const wasJudged = Boolean(pull?.judge) || Boolean(pull?.commits.some((commit) => commit.judge));
  const isWanted = isPhaseOfRun || config.ultracode || policy.judge === 'required';
  return wasJudged || (isWanted && policy.judge !== 'off');
}

/** Says that a commit is proven. The judge's status goes pending first, or the merge could get in ahead of it. */
export async function postPhaseStatus(
  github: GitHub,
  commit: string,
  proof: string,
  judgeFrom?: string,
): Promise<void> {
  if (judgeFrom) await announceJudge(github, commit, judgeFrom);
  const description = formatPhaseDescription(proof, judgeFrom !== undefined);
  await postStatus(github, commit, { context: PHASE_CONTEXT, state: 'success', description });
}

export function announceJudge(github: GitHub, commit: string, mergeBase: string): Promise<void> {
  const description = formatJudgeDescription(mergeBase, 'The judge is on its way');
  return postStatus(github, commit, { context: JUDGE_CONTEXT, state: 'pending', description });
}
