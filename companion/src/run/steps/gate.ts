import { type Decision, holdAfter } from '../../proof/kinds/decision.ts';
import { applyGate, describeRuling } from '../../proof/kinds/gate.ts';
import { headOf, startOf } from '../../stack/branch.ts';
import { push } from '../../stack/publish.ts';
import type { StepContext } from '../context.ts';
import { describeCap, isUsedUp } from '../decide/cap.ts';
import type { Events } from '../decide/events.ts';
import { commitWork, enterBuildClone, inProofClone, takeWork } from '../workspace.ts';
import { closePhase } from './close.ts';
import { pushing } from './publish.ts';

/** A refusal becomes the next slice. */
export async function* gatePhase(context: StepContext): Events {
  const { run, survey, view, cap, rules } = context;
  const { label, kind } = view.phase;
  const commit = cap ? await commitSpike(context) : view.head;
  if (!kind || !commit) return;
  const { gated, denied } = await inProofClone(context, commit, async (clone) => ({
    gated: await applyGate(kind, {
      checkout: clone,
      base: startOf({ ...view, pushed: undefined }),
      policy: survey.policy,
      env: clone.env,
      signal: run.signal,
      onProgress: (line) => run.reporter.show(`${label} ${line}`),
    }),
    denied: clone.guard.takeRefusedPushes(),
  }));
  for (const reason of denied) yield { type: 'push-denied', by: 'a test', reason };

  const said = describeRuling(kind, gated);
  if (gated.kind === 'unknown' && !rules.verifyInCi) return yield { type: 'undecided', reason: `${label}: ${said}` };
  if (gated.kind === 'refuse' && cap && isUsedUp(cap)) return yield { type: 'spike-undecided', cap: describeCap(cap) };
  run.reporter.say(`${label}: ${said}`);
  if (gated.kind === 'refuse')
    return yield {
      type: 'failed',
      commit,
      evidence: said,
      cause: { source: 'gate', subject: kind, detail: gated.reason },
    };
  yield {
    type: 'gated',
    gated: { commit, kind, unproven: gated.kind === 'unknown' ? said.replace(/\.$/, '') : undefined },
  };
  if (gated.decision) yield* closeSpike(context, commit, gated.decision);
}

/** A session that was cut off at the cap may have written its decision. */
async function commitSpike(context: StepContext): Promise<string> {
  const clone = await enterBuildClone(context);
  try {
    await commitWork(context, clone, `keep what the spike ${context.view.phase.label} left`);
    await takeWork(context.run, clone);
    return await headOf(clone);
  } finally {
    clone.release();
  }
}

/** Its branch is pushed, to be kept, and gets no pull request. */
async function* closeSpike(context: StepContext, commit: string, decision: Decision): Events {
  const { run, survey, view } = context;
  if (!(yield* pushing(context, commit, (how) => push(run.project, how).then(() => true)))) return;
  const phases = survey.views.map(({ phase }) => phase);
  // The hold comes first, so that a kill between the two cannot let a no-go be built on.
  await run.plan.edit(holdAfter(phases, view.phase, decision));
  yield* closePhase(context, commit);
}
