// Opening a branch's pull request by hand, and declaring it finished: `yah pr`, `yah wrap --done`, `yah restack`.

import { markReady } from '../../../../action/src/github/writes.ts';
import { checksVerdict } from '../../../../action/src/rails/checks.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { readConfig } from '../../base/config/config.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { Refusal } from '../../base/refusal.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { readPlanFile } from '../../plan/plan-file.ts';
import { editState } from '../../plan/store.ts';
import { requireGate } from '../../proof/kinds/by-hand.ts';
import { type Decision, holdAfter } from '../../proof/kinds/decision.ts';
import { renderVerification } from '../../proof/verify/render.ts';
import { proofOf, verify } from '../../proof/verify/verify.ts';
import { readTrunkPolicy } from '../../repo/policy.ts';
import { readProgress, updateProgress } from '../../run/records/progress.ts';
import { headOf } from '../../stack/branch.ts';
import type { Found } from '../../stack/find.ts';
import type { Project } from '../../stack/project.ts';
import { needsJudge, publish, push, vouch } from '../../stack/publish.ts';
import { type PhaseView, readStack } from '../../stack/view.ts';
import { isTracked } from './work-branch.ts';

export interface Submission {
  /** Verify it, close its phase and vouch for it. */
  ready: boolean;
  /** The working tree that has the branch checked out. */
  from: Checkout;
  /** Called once it has passed, before anything is pushed. */
  onClosed?(): Promise<void>;
  onProgress(line: string): void;
}

export interface Submitted {
  phase?: string;
  commit: string;
  pushed: boolean;
  pull?: { number: number; url: string };
  closed: boolean;
  /** What passed. Absent when nothing was verified. */
  verified?: string;
  notes: string[];
}

interface Proof {
  passed: boolean;
  proof?: string;
  tier?: string;
  note?: string;
  /** A spike's. */
  decision?: Decision;
}

export async function submit(project: Project, found: Found, submission: Submission): Promise<Submitted> {
  const { checkout, github } = project;
  const { from, ready } = submission;
  const views = await readStack(project, found);
  const view = views.find(({ phase }) => phase.label === found.phase.label);
  if (!view) throw new Refusal(`${found.phase.label} is not in its own stack.`);
  refuseUnfit(project, view);
  const policy = await readTrunkPolicy(checkout);
  const { passed, proof, tier, note, decision } = ready
    ? await proveAndGate(from, view, policy, submission)
    : ({ passed: false } as Proof);
  if (passed && (await headOf(from)) !== view.head)
    throw new Refusal(`${view.phase.branch} moved while its checks ran, so nothing was closed or pushed. Try again.`);
  const notes = note ? [note] : [];
  if (decision) await editState(from, holdAfter(found.phases, view.phase, decision));
  if (passed) await close(from, found, submission);

  const commit = await headOf(from);
  if (decision) {
    await push(project, { view, from, commit, secrets: await readSecrets(from) });
    const kept = `A spike gets no pull request. Its note is on ${view.phase.branch}.`;
    return { phase: view.phase.label, commit, pushed: project.hasOrigin, closed: true, notes: [kept] };
  }
  const draft = !ready && found.plan !== undefined && view.phase.status !== 'closed';
  const published = await publish(project, {
    doneWhen: readProgress(checkout, found.planTitle, view.phase).doneWhen,
    planTitle: found.planTitle,
    planFile: readPlanFile(checkout, found.plan),
    views,
    view,
    from,
    commit,
    tier,
    verified: proof,
    draft,
    secrets: await readSecrets(from),
  });
  if (published.kind === 'ended')
    throw new Refusal(`PR #${view.pull?.number} has just merged or closed, so nothing was pushed.`);
  const { pull, opened } = published;
  // The draft is yah's and not the person's, so a run that finishes the phase marks it ready.
  if ((opened && draft) || ready) updateProgress(checkout, found.planTitle, view.phase, { drafted: draft });
  if (pull && found.plan)
    await editState(checkout, { set: 'pr', to: pull.number, phase: view.phase.label, plan: found.planTitle });
  if (github && ready && view.pull?.draft) await markReady(github, view.pull);
  if (github && proof && found.plan) {
    const hasVerdict = view.pull?.head.sha === commit && view.pull.judge !== undefined;
    const judged = needsJudge(readConfig(), policy, view.pull) && !hasVerdict;
    await vouch(github, commit, proof, judged ? view.mergeBase : undefined);
    if (judged) notes.push('It waits for the judge: run `yah judge`, or `yah run --plan`.');
  }
  if (project.hasOrigin && !github) notes.push('The remote "origin" is not on GitHub, so there is no pull request.');
  if (view.incoming.length > 0) notes.push(`It lacks the latest of ${view.incoming[0]?.name}. Run \`yah restack\`.`);
  return {
    phase: found.plan && view.phase.label,
    commit,
    pushed: project.hasOrigin,
    pull: pull && { number: pull.number, url: pull.url },
    closed: passed && found.plan !== undefined,
    verified: proof,
    notes,
  };
}

function refuseUnfit({ github }: Project, { phase, pull, parent, base, hasChanges }: PhaseView): void {
  if (pull && pull.state !== 'open') {
    const advice = pull.state === 'merged' ? 'Put these commits on a new branch.' : 'Reopen it first.';
    throw new Refusal(`PR #${pull.number} of ${phase.branch} is ${pull.state}, so nothing is pushed to it. ${advice}`);
  }
  if (!hasChanges && !pull)
    throw new Refusal(`${phase.branch} changes nothing since ${base}, so there is nothing to submit.`);
  if (github && parent && !parent.pushed) {
    throw new Refusal(`${phase.label} stands on ${base}, which is not pushed. Run \`yah pr\` on that branch first.`);
  }
}

async function proveAndGate(from: Checkout, view: PhaseView, policy: Policy, submission: Submission): Promise<Proof> {
  const { phase, baseTip, base } = view;
  const proven = phase.kind === 'spike' ? { passed: true } : await prove(from, view, policy, submission);
  const gated = await requireGate(phase, {
    checkout: from,
    base: baseTip ?? base,
    policy,
    onProgress: submission.onProgress,
  });
  if (gated?.kind !== 'unknown' || !proven.passed) return { ...proven, decision: gated?.decision };
  return { passed: true, note: `${gated.reason} So it gets no yah/phase, and the merge is yours.` };
}

async function prove(from: Checkout, view: PhaseView, policy: Policy, { onProgress }: Submission): Promise<Proof> {
  const { pull, head, baseTip, base } = view;
  if (policy.verify === 'ci') {
    const hasPassed = pull && pull.head.sha === head && checksVerdict(pull, { named: policy.checks }).kind === 'pass';
    if (hasPassed) return { passed: true, proof: "the pull request's checks" };
    return { passed: false, note: 'With `verify: ci` the checks decide. Once they pass, run `yah pr --ready`.' };
  }
  const verification = await verify(from, { base: baseTip ?? base, policy, onProgress });
  if (verification.kind === 'failed' || verification.kind === 'cannot-run') {
    throw new Refusal(
      `${view.phase.label} is not done, so nothing was closed or pushed.\n${renderVerification(verification)}`,
    );
  }
  const proof = proofOf(verification);
  const note = proof ? undefined : 'It is unverified: the repository has no check, so it gets no yah/phase.';
  return { passed: true, proof, tier: verification.tier, note };
}

/** A tracked plan is committed now, since nothing may go on top of the commit that gets the statuses. */
async function close(from: Checkout, { plan, phase }: Found, { onClosed }: Submission): Promise<void> {
  const closes = plan !== undefined && phase.status !== 'closed';
  if (closes) await editState(from, { set: 'status', to: 'closed', phase: phase.label, plan: plan.title });
  await onClosed?.();
  if (!closes) return;
  const { file: name } = await editState(from, ({ current }) =>
    current?.status === 'open' && !current.waitsOnYou ? [{ set: 'status', phase: current.label, to: 'doing' }] : [],
  );
  // With `verify: ci` a new commit would need its checks all over again.
  const isChanged =
    (await isTracked(from, name)) && (await gitLine(from.root, ['status', '--porcelain', '--', name])) !== '';
  if (isChanged && (await readTrunkPolicy(from)).verify !== 'ci') {
    await gitLine(from.root, ['commit', '--message', `chore: close ${phase.label}`, '--', name]);
  }
}

export function describeSubmitted({ phase, commit, pushed, pull, closed, verified, notes }: Submitted): string[] {
  return [
    ...(verified ? [`Verified: ${verified}`] : []),
    ...(closed ? [`${phase} is built.`] : []),
    pull
      ? `PR #${pull.number} is at ${commit.slice(0, 7)}: ${pull.url}`
      : pushed
        ? `Pushed ${commit.slice(0, 7)}.`
        : 'There is no remote to push to.',
    ...notes,
  ];
}
