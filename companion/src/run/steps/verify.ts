import { renderVerification } from '../../proof/verify/render.ts';
import { proofOf, verify } from '../../proof/verify/verify.ts';
import { startOf } from '../../stack/branch.ts';
import type { StepContext } from '../context.ts';
import type { Events, RunEvent } from '../decide/events.ts';
import { inProofClone } from '../workspace.ts';

/** Checks the phase's head in a proof clone, under the same guard as a slice. A failure becomes the next slice. */
export async function* verifyPhase(context: StepContext): Events {
  const { run, survey, view } = context;
  const { label } = view.phase;
  const commit = view.head;
  if (!commit || (!view.hasChanges && !view.pull)) return yield { type: 'changed-nothing' };

  const event = await inProofClone(context, commit, async (clone): Promise<RunEvent> => {
    if (clone.problem)
      return { type: 'failed', commit, evidence: `A fresh clone of it cannot be set up.\n${clone.problem}` };
    const verification = await verify(clone, {
      base: view.baseTip ?? startOf({ ...view, pushed: undefined }),
      policy: survey.policy,
      env: clone.env,
      signal: run.signal,
      fresh: true,
      onProgress: (line) => run.reporter.show(`${label} ${line}`),
    });
    const [reason] = clone.guard.takeRefusedPushes();
    if (reason) return { type: 'push-denied', by: 'a check', reason };
    if (verification.kind === 'cannot-run')
      return { type: 'undecided', reason: `${label} cannot be verified: ${verification.cause}` };
    const said = renderVerification(verification);
    if (verification.kind === 'failed') {
      const cause = { source: 'check', subject: verification.check.name, detail: verification.evidence } as const;
      return { type: 'failed', commit, evidence: said, cause };
    }
    run.reporter.say(`${label}: ${said}`);
    return { type: 'verified', verified: { commit, proof: proofOf(verification), tier: verification.tier } };
  });
  if (event.type === 'failed') run.reporter.say(`${label}: ${event.evidence.split('\n', 1)[0]}`);
  yield event;
}
