import type { Edit, State } from '../../plan/state.ts';
import { editState } from '../../plan/store.ts';
import { vouch } from '../../stack/publish.ts';
import { phaseRef, remember, type Turn } from '../context.ts';
import { whyWithheld } from '../decide/next-step.ts';
import { runHook } from '../lifecycle.ts';
import { enterPhase } from '../workspace.ts';

/** Closes a phase whose head has passed, and tells the Action so. Nothing else in a run does either. */
export async function sealPhase(turn: Turn): Promise<void> {
  const { run, view, progress, memory, rules } = turn;
  const { github } = run.project;
  if (view.phase.status !== 'closed') await closePhase(turn);
  memory.sealed = view.head;
  const proof = rules.verifyInCi ? "the pull request's checks" : progress.verified?.proof;
  const { head, pull, mergeBase } = view;
  if (!proof)
    run.reporter.say(`${view.phase.label} is unverified: the repository has no check, so it gets no yah/phase.`);
  else if (whyWithheld(progress)) run.reporter.say(`${view.phase.label} gets no yah/phase: ${whyWithheld(progress)}.`);
  else if (github && head && pull?.state === 'open') {
    const hasVerdict = pull.judge !== undefined && pull.judge.state !== 'pending';
    await vouch(
      github,
      head,
      proof,
      (turn.needsJudge || rules.judgeWorkflow !== 'absent') && !hasVerdict ? mergeBase : undefined,
    );
  }
}

export async function closePhase(turn: Turn): Promise<void> {
  const { run, survey, view } = turn;
  const { label } = view.phase;
  // Before anything vouches for the phase, so that a failing smoke test holds its merge.
  if (survey.policy.hooks.after_phase && !view.landed)
    await runHook(run, survey.policy, 'after_phase', await enterPhase(turn));
  await editState(run.project.checkout, (state) => [
    { set: 'status', to: 'closed', ...phaseRef(turn) },
    ...(view.pull ? [{ set: 'pr' as const, to: view.pull.number, ...phaseRef(turn) }] : []),
    ...freshNext(turn, state),
  ]);
  remember(turn, { claimed: undefined });
  run.meter.closed.push(label);
  run.reporter.say(`${label} is built`);
}

/** A NEXT that the last slice did not rewrite is about the phase that has just closed. */
function freshNext(turn: Turn, { plan }: State): Edit[] {
  const others = plan?.phases.filter(({ label }) => label !== turn.view.phase.label) ?? [];
  const following = others.find(({ status }) => status === 'open');
  if (following?.next || others.some(({ status }) => status === 'doing')) return [];
  // A NEXT that is kept on the phase, as beads keeps it, would close with it.
  const own = plan?.phases.find(({ label }) => label === turn.view.phase.label)?.next;
  if (turn.memory.wroteNext) return own ? [{ set: 'next', to: own.text, at: own.at, ...phaseRef(turn) }] : [];
  const to = following ? `Start ${following.label}: ${following.title}` : 'Every phase is built. Land the stack.';
  return [{ set: 'next', to, ...phaseRef(turn) }];
}
