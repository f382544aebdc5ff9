// One headless session on a phase.

import { runClaude } from '../../agents/claude.ts';
import { EXIT } from '../../base/exit-codes.ts';
import { currentBranch } from '../../base/git/checkout.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { someOf } from '../../base/text/wording.ts';
import { editState } from '../../plan/store.ts';
import { readTips } from '../../stack/project.ts';
import { pausesPath } from '../../workspace/guard/pauses.ts';
import { phaseRef, remember, type Turn } from '../context.ts';
import { buildTerms } from '../decide/allowance.ts';
import { refuseMovedBar } from '../done-when.ts';
import { runHook } from '../lifecycle.ts';
import type { SliceKind } from '../progress.ts';
import { asOwnChanges, othersEdits } from '../safety/leftovers.ts';
import { keepingStateFile } from '../safety/state-copy.ts';
import { refuseMovedTrunk } from '../safety/trunks.ts';
import { admit, holdSession, isInterruption, weather } from '../sessions.ts';
import { carryDecisions, halfwayMark, hasReachedCap } from '../spike.ts';
import { RunStop } from '../stop.ts';
import { commitWork, enterPhase, type Workspace } from '../workspace.ts';
import { isMadeByYah } from '../worktrees.ts';
import { writeBearings } from './bearings.ts';
import { positionOf, refuseRailsHits, resultOf, settle, summaryLine, undoOwnRulings } from './settle.ts';
import { sliceCall } from './slice-call.ts';
import { rejoinPushed } from './update.ts';

export async function runSlice(turn: Turn, kind: SliceKind): Promise<void> {
  const { run, survey, view, memory } = turn;
  admit(turn, kind);
  await run.beforeSlice?.();
  const workspace = await enterPhase(turn);
  const place = { ...workspace, env: { ...workspace.env, YAH_SLICE: kind } };
  await begin(turn, workspace);
  await runHook(run, survey.policy, 'before_slice', place);

  const [before, tips] = await Promise.all([positionOf(turn, workspace), readTips(run.project)]);
  remember(turn, { unfinished: { kind, from: before.head }, claimed: undefined });
  const toolCalls: string[] = [];
  memory.iteration ??= ++run.iterations;
  const { session, leftovers } = await keepingStateFile(run, () => attend(turn, kind, place, toolCalls));
  await undoOwnRulings(turn, toolCalls);
  if (leftovers) await carryDecisions(turn, workspace, before.head);
  if (leftovers && leftovers.kind !== 'refused') await rejoinPushed(turn, workspace, before.head);
  const attempt = { kind, session, leftovers, before, after: await positionOf(turn, workspace) };
  if (!isInterruption(session.ending)) run.reporter.say(summaryLine(turn, attempt));
  refuseRailsHits(session, workspace);
  await refuseMovedTrunk(run.project, workspace.checkout, tips);
  refuseMovedBar(turn, toolCalls);
  if (await weather(run, session.ending)) return;
  memory.slices++;
  memory.iteration = undefined;
  if (currentBranch(workspace.checkout) !== view.phase.branch) {
    throw new RunStop({
      exit: EXIT.needsYou,
      reason: `The session left ${view.phase.branch}. See what it did, and go back.`,
    });
  }
  if (session.ending.kind !== 'answered' && hasReachedCap(turn)) return;
  const result = resultOf(turn, session);
  await settle(turn, attempt, result);
  await runHook(run, survey.policy, 'after_slice', { ...place, env: { ...place.env, YAH_RESULT: result.kind } });
}

async function begin(turn: Turn, workspace: Workspace): Promise<void> {
  const { run, survey, view, memory } = turn;
  if (memory.started || view.phase.status === 'closed') return;
  await runHook(run, survey.policy, 'before_phase', workspace);
  memory.started = true;
  // The branch is written down, so that a later change of title does not lose it.
  await editState(run.project.checkout, [
    { set: 'status', to: 'doing', ...phaseRef(turn) },
    { set: 'branch', to: view.phase.branch, ...phaseRef(turn) },
  ]);
  // Starting a parked phase brings its own NEXT back.
  turn.next = (await positionOf(turn, workspace)).next;
}

async function attend(turn: Turn, kind: SliceKind, workspace: Workspace, toolCalls: string[]) {
  const { run, view } = turn;
  const { checkout, rails, env } = workspace;
  const { label, branch } = view.phase;
  run.secrets = await readSecrets(checkout, run.secrets);
  const bearingFiles = await writeBearings(turn, kind, workspace);
  const { model, effort, budgetUsd: usual } = buildTerms(run, run.meter.usage().week);
  const budgetUsd = Math.min(usual, (run.options.share?.dollars ?? Number.POSITIVE_INFINITY) - run.meter.usd);
  const call = sliceCall({
    label,
    kind,
    cwd: checkout.root,
    rails,
    bearingFiles,
    // Nobody else works in a tree that yah made.
    pausesFile: isMadeByYah(checkout) ? undefined : pausesPath(checkout.gitDir),
    halfway: halfwayMark(turn, workspace),
    model,
    effort,
    pluginDir: run.options.pluginDir,
  });
  const booking = { kind, model: model ?? '?', budgetUsd, env, stream: String(turn.memory.iteration), toolCalls };
  rails.takeRefusedPushes();
  run.reporter.say(`${label}: /yah:resume ${label} ${kind}`);

  return asOwnChanges(checkout, 'work', async () => {
    const session = await holdSession(turn, booking, (terms) => runClaude(call, terms, run.config));
    run.secrets = await readSecrets(checkout, run.secrets);
    const others = await othersEdits(checkout);
    if (others.length > 0) run.reporter.say(`${label}: not the session's, so left uncommitted: ${someOf(others, 5)}`);
    // A session that was cut off leaves its edits as they are, for the next one to carry on from.
    if (session.ending.kind !== 'answered' || currentBranch(checkout) !== branch) return { session };
    const message = `keep what the ${kind} slice of ${label} left uncommitted`;
    return { session, leftovers: await commitWork(run, workspace, message, others) };
  });
}
