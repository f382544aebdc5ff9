import { EXIT } from '../../base/exit-codes.ts';
import { Refusal } from '../../base/refusal.ts';
import { editState } from '../../plan/store.ts';
import { type Decision, holdAfter } from '../../proof/kinds/decision.ts';
import { applyGate, describeRuling } from '../../proof/kinds/gate.ts';
import { headOf, startOf } from '../../stack/branch.ts';
import { push } from '../../stack/publish.ts';
import { describeCap, isUsedUp } from '../cap.ts';
import { remember, type Turn } from '../context.ts';
import { recordSetback } from '../records/setbacks.ts';
import { asOwnChanges } from '../safety/leftovers.ts';
import { needsYou, RunStop } from '../stop.ts';
import { commitWork, enterPhase, type Workspace } from '../workspace.ts';
import { closePhase } from './seal.ts';

/** A refusal becomes the next slice. */
export async function gatePhase(turn: Turn): Promise<void> {
  const { run, survey, view, memory, cap } = turn;
  const { label, kind } = view.phase;
  if (!kind) return;
  const workspace = await enterPhase(turn);
  const { checkout, env, rails } = workspace;
  // A session that was cut off at the cap may have written its decision.
  if (cap) {
    const message = `keep what the spike ${label} left`;
    await asOwnChanges(checkout, 'work', () => commitWork(run, workspace, message));
  }
  const commit = await headOf(checkout);
  const gated = await applyGate(kind, {
    checkout,
    base: startOf({ ...view, pushed: undefined }),
    policy: survey.policy,
    env,
    signal: run.signal,
    onProgress: (line) => run.reporter.show(`${label} ${line}`),
  });
  const [denied] = rails.takeRefusedPushes();
  if (denied) throw new RunStop({ exit: EXIT.needsYou, reason: `The push rails denied a test of ${label}: ${denied}` });

  const said = describeRuling(kind, gated);
  if (gated.kind === 'unknown' && !turn.rules.verifyInCi) throw needsYou(`${label}: ${said}`);
  if (gated.kind === 'refuse' && cap && isUsedUp(cap)) {
    const reason = `The spike ${label} reached its cap with no decision: ${describeCap(cap)}. Raise \`Cap:\` in its section of the plan file, or decide it yourself (\`yah guide spike\`).`;
    throw new Refusal(reason, EXIT.capped);
  }
  run.reporter.say(`${label}: ${said}`);
  if (gated.kind === 'refuse') {
    memory.failure = { commit, evidence: said };
    recordSetback(turn, { source: 'gate', subject: kind, detail: gated.reason });
  } else if (gated.decision) await closeSpike(turn, workspace, commit, gated.decision);
  else
    remember(turn, {
      gated: { commit, kind, unproven: gated.kind === 'unknown' ? said.replace(/\.$/, '') : undefined },
    });
}

/** Its branch is pushed, to be kept, and gets no pull request. */
async function closeSpike(turn: Turn, { checkout }: Workspace, commit: string, decision: Decision) {
  const { run, survey, view } = turn;
  await push(run.project, { view, from: checkout, commit, secrets: run.secrets });
  const phases = survey.views.map(({ phase }) => phase);
  const hold = holdAfter(phases, view.phase, decision);
  // The hold comes first, so that a kill between the two cannot let a no-go be built on.
  if (hold.length > 0) await editState(run.project.checkout, hold);
  remember(turn, { unfinished: undefined });
  await closePhase(turn);
}
