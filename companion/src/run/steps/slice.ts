// One headless session on a phase, and what the driver makes of it.

import { addComment } from '../../../../action/src/github/writes.ts';
import { blockText, clip } from '../../../../action/src/map/escape.ts';
import type { Session } from '../../agents/agent.ts';
import { runClaude } from '../../agents/claude.ts';
import { currentBranch } from '../../git/checkout.ts';
import { isRailsDenial } from '../../guard/denial.ts';
import { carryDecisions, halfwayMark, hasReachedCap } from '../../kinds/in-run.ts';
import { findPhase, nextFor } from '../../plan/state.ts';
import { editState, readState } from '../../plan/store.ts';
import { Refusal } from '../../refusal.ts';
import { readSecrets } from '../../secrets/secrets.ts';
import { type Committed, commitAll, headOf } from '../../stack/branch.ts';
import { phaseRef, remember, type Turn } from '../context.ts';
import { buildTerms, outOfTime } from '../decide/allowance.ts';
import { NEEDS_HUMAN } from '../decide/next-step.ts';
import { readSliceResult, type SliceResult } from '../decide/slice-result.ts';
import { runHook } from '../lifecycle.ts';
import type { SliceKind } from '../progress.ts';
import { dollars } from '../records/spend.ts';
import { asOwnChanges } from '../safety/leftovers.ts';
import { admit, familyOf, holdSession, isInterruption, weather } from '../sessions.ts';
import { EXIT, needsYou, RunStop } from '../stop.ts';
import { enterPhase, type Workspace } from '../workspace.ts';
import { writeBearings } from './bearings.ts';
import { sliceCall } from './slice-call.ts';

/** Where the phase stands, for telling whether a slice moved it. */
interface Position {
  head: string;
  tree: string;
  ticked: number;
  next?: string;
}

interface Attempt {
  kind: SliceKind;
  session: Session;
  leftovers?: Committed;
  before: Position;
  after: Position;
}

export async function runSlice(turn: Turn, kind: SliceKind): Promise<void> {
  const { run, survey, view, memory } = turn;
  admit(turn, kind);
  await run.beforeSlice?.();
  const workspace = await enterPhase(turn);
  const place = { ...workspace, env: { ...workspace.env, YAH_SLICE: kind } };
  await begin(turn, workspace);
  await runHook(run, survey.policy, 'before_slice', place);

  const before = await positionOf(turn, workspace);
  remember(turn, { unfinished: { kind, from: before.head }, claimed: undefined });
  const { session, leftovers } = await attend(turn, kind, place);
  if (leftovers) await carryDecisions(turn, workspace, before.head);
  const attempt = { kind, session, leftovers, before, after: await positionOf(turn, workspace) };
  if (!isInterruption(session.ending)) run.reporter.say(summaryLine(turn, attempt));
  refuseRailsHits(session, workspace);
  if (await weather(run, session.ending)) return;
  memory.slices++;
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

async function attend(turn: Turn, kind: SliceKind, workspace: Workspace) {
  const { run, view } = turn;
  const { checkout, rails, env, neverCommit } = workspace;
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
    halfway: halfwayMark(turn, workspace),
    model,
    effort,
    pluginDir: run.options.pluginDir,
  });
  const booking = { kind, model: model ?? '?', budgetUsd, env, stream: String(++run.sessions) };
  rails.takeRefusedPushes();
  run.reporter.say(`${label}: /yah:resume ${label} ${kind}`);

  return asOwnChanges(checkout, 'work', async () => {
    const session = await holdSession(turn, booking, (terms) => runClaude(call, terms, run.config));
    run.secrets = await readSecrets(checkout, run.secrets);
    // A session that was cut off leaves its edits as they are, for the next one to carry on from.
    if (session.ending.kind !== 'answered' || currentBranch(checkout) !== branch) return { session };
    const message = `${label}: keep what the ${kind} slice left uncommitted`;
    return { session, leftovers: await commitAll(checkout, message, neverCommit, { env: rails.env }) };
  });
}

function refuseRailsHits({ denials }: Session, { rails }: Workspace): void {
  const denied = denials.filter(({ refusedBy, reason }) =>
    isRailsDenial({ refusedBy, text: reason }, rails.disallowedTools),
  );
  const [hit] = [...denied.map(({ subject, reason }) => `${subject} (${reason})`), ...rails.takeRefusedPushes()];
  if (hit) throw new RunStop({ exit: EXIT.needsYou, reason: `The push rails denied the session: ${clip(hit, 500)}` });
}

function resultOf({ run, view }: Turn, { ending }: Session): SliceResult {
  const { label } = view.phase;
  if (ending.kind !== 'answered') {
    const late = outOfTime(run, run.meter.usage());
    throw late
      ? new Refusal(late.reason, late.exit)
      : needsYou(`${label}: ${ending.reason} Its work is kept for the next run.`);
  }
  const result = readSliceResult(ending.text);
  if (result) return result;
  throw needsYou(
    `${label}: the session ended without a YAH-RESULT line, so its slice is unfinished. It said: ${clip(ending.text, 300)}`,
  );
}

async function settle(
  turn: Turn,
  { kind, session, leftovers, before, after }: Attempt,
  result: SliceResult,
): Promise<void> {
  const { run, view, memory, progress } = turn;
  const { label } = view.phase;
  const moved = after.tree !== before.tree || after.ticked > before.ticked;
  const [denial] = session.denials.map(({ tool, subject }) => clip(`${tool} ${subject}`, 200));
  for (const { tool, subject } of session.denials) run.reporter.say(`${label}: denied: ${tool} ${clip(subject, 200)}`);
  const made = await run.project.history.madeSince(after.head, before.head);
  remember(turn, { commits: [...(progress.commits ?? []), ...made] });
  if (denial && !moved) throw needsYou(`${label}: a tool call was denied, and the slice got nowhere: ${denial}`);
  if (result.kind === 'blocked') throw needsYou(`${label} is blocked: ${result.detail}`);

  memory.stalls = moved ? 0 : memory.stalls + 1;
  memory.wroteNext = after.next !== before.next;
  if (result.kind === 'needs-human') return holdForAnswer(turn, result.detail, after.head);
  if (leftovers?.kind === 'refused') {
    memory.failure = { commit: after.head, evidence: leftovers.why };
    run.reporter.say(`${label}: its edits could not be committed. ${leftovers.why}`);
    return;
  }
  const isDone = result.kind === 'phase-done';
  // A merge that is settled, or checks that now pass, say nothing of the rest of an open phase.
  const claims = isDone && (kind !== 'resolve-conflict' || progress.claimed !== undefined);
  const answers = isDone && kind === 'address-review';
  if (kind !== 'fix-verify' || moved) memory.failure = undefined;
  remember(turn, {
    unfinished: undefined,
    answer: undefined,
    claimed: claims ? after.head : undefined,
    withheld: denial && `a tool call was denied in its last slice (${denial})`,
    ...(isDone && kind === 'build' && { summary: run.secrets.mask(result.summary) }),
    ...(answers && { answeredReviews: [...(progress.answeredReviews ?? []), ...turn.openReviews] }),
  });
  if (answers && run.project.github && view.pull && result.summary) {
    const reply = blockText(clip(run.secrets.mask(result.summary), 4_000));
    await addComment(run.project.github, view.pull, `<!-- yah:reply -->\n${reply}`);
  }
}

/** The slice stays unfinished, so that one of the same kind takes up the answer. */
async function holdForAnswer(turn: Turn, question: string, head: string): Promise<void> {
  const text = clip(turn.run.secrets.mask(question), 1_000);
  if (turn.view.phase.status === 'closed') {
    remember(turn, { question: { text, commit: head } });
    if (!turn.view.pull) throw needsYou(`${turn.view.phase.label} asks: ${text}`);
    return;
  }
  await editState(turn.run.project.checkout, {
    set: 'next',
    to: `${NEEDS_HUMAN} ${text}`,
    at: head,
    ...phaseRef(turn),
  });
}

async function positionOf({ run, view }: Turn, { checkout }: Workspace): Promise<Position> {
  const [head, state] = await Promise.all([headOf(checkout), readState(run.project.checkout)]);
  const plan = [state.plan, ...state.plans].find((each) => each?.title === run.scope.stack.planTitle);
  const phase = findPhase(plan, view.phase.label);
  const ticked = phase?.subtasks.filter(({ status }) => status === 'closed').length ?? 0;
  return { head, tree: await run.project.history.treeOf(head), ticked, next: phase && nextFor(state, phase)?.text };
}

function summaryLine({ run, view }: Turn, { session, after }: Attempt): string {
  const { ending, usd, turns } = session;
  const result = ending.kind === 'answered' ? (readSliceResult(ending.text)?.kind ?? 'no result') : ending.kind;
  const model = [familyOf(session.model), buildTerms(run, run.meter.usage().week).effort].filter(Boolean).join(' ');
  const next = after.next ? `, NEXT ${view.phase.label}: ${clip(after.next, 160)}` : '';
  return `iteration ${run.meter.slices.count}: ${dollars(usd)}, ${turns} turns, ${model}, ${result}, HEAD ${after.head.slice(0, 7)}${next}`;
}
