import { claimOf } from '../../proof/claim.ts';
import { type Decision, holdAfter } from '../../proof/kinds/decision.ts';
import { prove } from '../../proof/prove.ts';
import { headlineOf, renderProof, summaryOf } from '../../proof/render.ts';
import { headOf, startOf } from '../../stack/branch.ts';
import { push } from '../../stack/publish.ts';
import type { StepContext } from '../context.ts';
import { describeCap, isUsedUp } from '../decide/cap.ts';
import type { StepEvents } from '../decide/events.ts';
import { commitWork, enterBuildClone, inProofClone, takeWork } from '../workspace.ts';
import { closePhase, pushing } from './publish.ts';

/** Proves the phase's head in a proof clone, under the same guard as a slice. A failure becomes the next slice. */
export async function* provePhase(context: StepContext): StepEvents {
  const { run, survey, view, cap, rules, terms } = context;
  const { phase, pull } = view;
  const commit = cap ? await commitSpike(context) : view.head;
  if (!commit || (!cap && !view.hasChanges && !pull)) return yield { type: 'changed-nothing' };

  const phases = survey.views.map((each) => each.phase);
  const place = { phase, phases, inPlan: rules.inPlan, planFile: survey.planFile };
  // Of a pull request that is no phase, the run answers only for the commits that it would add.
  const mergeBase = rules.inPlan ? view.mergeBase : (view.pushed ?? view.mergeBase);
  const claim = claimOf(place, { head: commit, mergeBase: mergeBase ?? startOf({ ...view, pushed: undefined }), pull });
  const denied: string[] = [];
  const proof = await prove(run.project.checkout, claim, {
    signal: run.signal,
    onProgress: (line) => run.reporter.show(`${phase.label} ${line}`),
    inClone: (work) =>
      inProofClone(context, commit, (clone) =>
        work(clone).finally(() => denied.push(...clone.guard.takeRefusedPushes())),
      ),
  });
  for (const reason of denied) yield { type: 'push-denied', by: 'a check', reason };

  const { outcome, objections, decision } = proof;
  if (outcome === 'cannot-run')
    return yield { type: 'undecided', reason: `${phase.label} cannot be verified: ${renderProof(proof)}` };
  if (outcome === 'failed' && cap && isUsedUp(cap)) return yield { type: 'spike-undecided', cap: describeCap(cap) };
  run.reporter.say(`${phase.label}: ${headlineOf(proof)}`);
  const summary = summaryOf(proof, run.secrets.mask);
  if (!summary) {
    const first = objections.find((each) => each.outcome === 'failed');
    const cause = {
      source: 'gate',
      subject: 'proof',
      ...first?.cause,
      detail: first?.evidence ?? first?.reason ?? '',
    } as const;
    return yield { type: 'failed', commit, evidence: renderProof(proof), cause };
  }
  yield { type: 'proved', proved: { ...summary, terms } };
  if (decision) yield* closeSpike(context, commit, decision);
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
async function* closeSpike(context: StepContext, commit: string, decision: Decision): StepEvents {
  const { run, survey, view } = context;
  if (!(yield* pushing(context, commit, (how) => push(run.project, how).then(() => true)))) return;
  const phases = survey.views.map(({ phase }) => phase);
  // The hold comes first, so that a kill between the two cannot let a no-go be built on.
  await run.plan.edit(holdAfter(phases, view.phase, decision));
  yield* closePhase(context, commit);
}
