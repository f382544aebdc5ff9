import type { Edit, State } from '../../plan/state.ts';
import { earnsPhaseStatus } from '../../stack/proof-summary.ts';
import { vouch } from '../../stack/publish.ts';
import { phaseRef, type StepContext } from '../context.ts';
import type { Events } from '../decide/events.ts';
import { runHook } from '../lifecycle.ts';
import { inProofClone } from '../workspace.ts';

/** Closes a phase whose head has passed, and tells the Action so. Nothing else in a run does either. */
export async function* closeAndPostStatus(context: StepContext): Events {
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
    await vouch(github, head, proved.passed, isJudgeNext ? mergeBase : undefined);
  }
  yield { type: 'status-posted', commit: head };
}

export async function* closePhase(context: StepContext, commit: string | undefined): Events {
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
