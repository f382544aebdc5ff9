// The steps after a proof: push the commit, open its pull request, close the phase and post `yah/phase`.
import { markReady, type PullHandle } from '../../../../action/src/github/writes.ts';
import type { Edit, State } from '../../plan/state.ts';
import { earnsPhaseStatus } from '../../stack/proof-summary.ts';
import { type Push, postPhaseStatus, publish } from '../../stack/publish.ts';
import { hasPrePushHook, runPrePushHook } from '../../workspace/pre-push.ts';
import { PushHeld } from '../../workspace/push-gate.ts';
import { phaseRef, type StepContext } from '../context.ts';
import type { StepEvents } from '../decide/events.ts';
import { runHook } from '../lifecycle.ts';
import { inProofClone, withHookLimit } from '../workspace.ts';

/** Pushes the commit that was surveyed, and opens or updates its pull request. */
export async function* publishPhase(context: StepContext, { draft = false } = {}): StepEvents<PullHandle | undefined> {
  const { run, survey, view, progress } = context;
  const { project, reporter } = run;
  const { label, branch } = view.phase;
  const commit = view.head;
  if (!commit) return undefined;
  const proof = progress.proved?.record.commit === commit ? progress.proved : undefined;
  if (draft) yield { type: 'drafted', isDraft: true };
  const description = {
    ...survey,
    planTitle: run.scope.stack.planTitle,
    draft,
    // A summary is posted once, since another machine may have written a newer one afterwards.
    summary: !view.pull || progress.isSummaryNew ? progress.summary : undefined,
    reviewed: progress.answers?.flatMap(({ outcome, text }) => (outcome === 'fixed' && text) || []),
    doneWhen: progress.doneWhen,
    proof,
  };
  const published = yield* pushing(context, commit, (how) => publish(project, { ...description, ...how }));
  if (published?.kind !== 'published') return undefined;

  const { pull, opened } = published;
  if (project.hasOrigin && view.pushed !== commit) reporter.say(`${label}: pushed ${branch} at ${commit.slice(0, 7)}`);
  const at = opened || view.pushed !== commit ? Date.now() : undefined;
  yield { type: 'published', at, hasProof: proof !== undefined, hasSummary: Boolean(pull && progress.isSummaryNew) };
  if (opened) reporter.say(`${label}: opened ${pull?.url} on ${view.base}`);
  if (pull && context.rules.inPlan) await run.plan.edit({ set: 'pr', to: pull.number, ...phaseRef(context) });
  if (project.github && progress.drafted && !draft) {
    if (view.pull?.draft) await markReady(project.github, view.pull);
    yield { type: 'drafted', isDraft: false };
  }
  return pull;
}

/** What the push gate or the repository's pre-push hook holds goes back to a slice, and the answer is then undefined. */
export async function* pushing<T>(
  context: StepContext,
  commit: string,
  work: (how: Push) => Promise<T>,
): StepEvents<T | undefined> {
  const { run, view } = context;
  const { checkout } = run.project;
  const prePush = async () => {
    if (!(await hasPrePushHook(checkout))) return;
    const update = { branch: view.phase.branch, commit, pushed: view.pushed };
    await inProofClone(context, commit, (clone) =>
      withHookLimit(run, clone.env, (env) => runPrePushHook(checkout, clone, update, env)),
    );
  };
  try {
    return await work({ view, from: checkout, commit, secrets: run.secrets, prePush });
  } catch (error) {
    if (!(error instanceof PushHeld)) throw error;
    run.reporter.say(`${view.phase.label}: the push is held. ${error.reasons.join(' ')}`);
    yield { type: 'failed', commit, evidence: error.message };
    return undefined;
  }
}

/** Closes a phase whose head has passed, and tells the Action so. Nothing else in a run does either. */
export async function* closeAndPostStatus(context: StepContext): StepEvents {
  const { run, view, rules } = context;
  const { github } = run.project;
  const { phase, head, pull, mergeBase } = view;
  if (phase.status !== 'closed') yield* closePhase(context, head);
  const { proved } = context.progress;
  if (proved && !earnsPhaseStatus(proved))
    run.reporter.say(`${phase.label} gets no yah/phase. ${proved.reasons.join(' ')}`);
  else if (proved && proved.record.commit === head && github && head && pull?.state === 'open') {
    const hasVerdict = pull.judge !== undefined && pull.judge.state !== 'pending';
    const isJudgeNext = (context.needsJudge || rules.judgeWorkflow !== 'absent') && !hasVerdict;
    await postPhaseStatus(github, head, proved.passed, isJudgeNext ? mergeBase : undefined);
  }
  yield { type: 'status-posted', commit: head };
}

export async function* closePhase(context: StepContext, commit: string | undefined): StepEvents {
  const { run, survey, view } = context;
  // Before the status, so that a failing smoke test holds its merge.
  if (survey.policy.hooks.after_phase && commit && !view.landed) {
    const failed = await inProofClone(context, commit, (clone) => runHook(run, survey.policy, 'after_phase', clone));
    if (failed) yield failed;
  }
  await run.plan.edit((state) => [
    { set: 'status', to: 'closed', ...phaseRef(context) },
    ...(view.pull ? [{ set: 'pr' as const, to: view.pull.number, ...phaseRef(context) }] : []),
    ...freshNext(context, state),
  ]);
  yield { type: 'closed' };
  run.reporter.say(`${view.phase.label} is built`);
}

/** A NEXT that the last slice did not rewrite is about the phase that has just closed. */
function freshNext(context: StepContext, { plan }: State): Edit[] {
  const others = plan?.phases.filter(({ label }) => label !== context.view.phase.label) ?? [];
  const following = others.find(({ status }) => status === 'open');
  if (following?.next || others.some(({ status }) => status === 'doing')) return [];
  // A NEXT that is kept on the phase, as beads keeps it, would close with it.
  const own = plan?.phases.find(({ label }) => label === context.view.phase.label)?.next;
  if (context.memory.wroteNext) return own ? [{ set: 'next', to: own.text, at: own.at, ...phaseRef(context) }] : [];
  const to = following ? `Start ${following.label}: ${following.title}` : 'Every phase is built. Land the stack.';
  return [{ set: 'next', to, ...phaseRef(context) }];
}
