import { markReady, type PullHandle } from '../../../../action/src/github/writes.ts';
import { type Push, publish } from '../../stack/publish.ts';
import { hasPrePushHook, runPrePushHook } from '../../workspace/pre-push.ts';
import { PushHeld } from '../../workspace/push-gate.ts';
import { phaseRef, type StepContext } from '../context.ts';
import type { Events } from '../decide/events.ts';
import { withHookLimit } from '../hook-limit.ts';
import { inProofClone } from '../workspace.ts';

/** Pushes the commit that was surveyed, and opens or updates its pull request. */
export async function* publishPhase(context: StepContext, { draft = false } = {}): Events<PullHandle | undefined> {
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
    // Another machine may have written a newer one since this one was posted.
    summary: !view.pull || progress.isSummaryNew ? progress.summary : undefined,
    reviewed: progress.answers?.flatMap(({ outcome, text }) => (outcome === 'fixed' && text) || []),
    doneWhen: progress.doneWhen,
    proof,
  };
  const published = yield* pushing(context, commit, (how) => publish(project, { ...description, ...how }));
  if (published?.kind !== 'published') return undefined;

  const { pull, opened } = published;
  if (project.hasOrigin && view.pushed !== commit) reporter.say(`${label}: pushed ${branch} at ${commit.slice(0, 7)}`);
  if (opened || view.pushed !== commit) yield { type: 'published', at: Date.now() };
  if (proof) yield { type: 'proof-shown' };
  if (pull && progress.isSummaryNew) yield { type: 'described' };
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
): Events<T | undefined> {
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
