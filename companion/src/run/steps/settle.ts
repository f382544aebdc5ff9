// What the driver makes of a slice that has ended.

import { addComment } from '../../../../action/src/github/writes.ts';
import { blockText, clip } from '../../../../action/src/map/escape.ts';
import type { Session } from '../../agents/agent.ts';
import { EXIT } from '../../base/exit-codes.ts';
import { Refusal } from '../../base/refusal.ts';
import { counted } from '../../base/text/wording.ts';
import { type Edit, findPhase, isInFile, nextFor, planOf } from '../../plan/state.ts';
import { editState, readState } from '../../plan/store.ts';
import { headOf } from '../../stack/branch.ts';
import type { Committed } from '../../stack/commit.ts';
import { guardRefusal } from '../../workspace/guard/denial.ts';
import { phaseRef, remember, type Turn } from '../context.ts';
import { buildTerms, outOfTime } from '../decide/allowance.ts';
import { NEEDS_HUMAN } from '../decide/next-step.ts';
import { readSliceResult, type SliceResult } from '../decide/slice-result.ts';
import type { SliceKind } from '../progress.ts';
import { dollars } from '../records/spend.ts';
import { familyOf } from '../sessions.ts';
import { needsYou, RunStop } from '../stop.ts';
import type { Workspace } from '../workspace.ts';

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

export function refuseRailsHits({ denials }: Session, { rails }: Workspace): void {
  const denied = denials.filter(({ refusedBy, reason }) => guardRefusal({ refusedBy, reason }) === 'push');
  const [hit] = [...denied.map(({ subject, reason }) => `${subject} (${reason})`), ...rails.takeRefusedPushes()];
  if (hit) throw new RunStop({ exit: EXIT.needsYou, reason: `The push rails denied the session: ${clip(hit, 500)}` });
}

export function resultOf({ run, view }: Turn, { ending }: Session): SliceResult {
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

export async function settle(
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
  // Even on the same tree: the slice may have installed what was missing.
  memory.failure = undefined;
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

/** A session may neither close a phase nor choose its gate. What it did of that in the plan itself is taken back. */
export async function undoOwnRulings(turn: Turn, toolCalls: string[]): Promise<void> {
  const { run, survey, view } = turn;
  const plan = run.scope.stack.planTitle;
  // Otherwise another phase's mark is a person's, who may close one at any time.
  const touchedPlan = toolCalls.some((call) => call.includes(isInFile(survey.state) ? survey.state.name : 'bd '));
  const suspects = (touchedPlan ? survey.views : [view]).map(({ phase }) => phase);
  const now = planOf(await readState(run.project.checkout), plan);
  const edits = suspects.flatMap(({ label, status }): Edit[] => {
    const closedItself = findPhase(now, label)?.status === 'closed' && !run.meter.closed.includes(label);
    if (status === 'closed' || !closedItself) return [];
    run.reporter.say(`${label} was marked closed during a slice, which closes nothing. It is open again.`);
    return [{ set: 'status', to: label === view.phase.label ? 'doing' : 'open', phase: label, plan }];
  });
  for (const { label, kind } of touchedPlan ? suspects : []) {
    const phase = findPhase(now, label);
    if (!kind || !phase || phase.kind === kind) continue;
    run.reporter.say(`${label}'s kind was changed during a slice, which only you may do. It is ${kind} again.`);
    edits.push({ set: 'kind', to: kind, phase: label, plan });
  }
  if (edits.length > 0) await editState(run.project.checkout, edits);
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

export async function positionOf({ run, view }: Turn, { checkout }: Workspace): Promise<Position> {
  const [head, state] = await Promise.all([headOf(checkout), readState(run.project.checkout)]);
  const phase = findPhase(planOf(state, run.scope.stack.planTitle), view.phase.label);
  const ticked = phase?.subtasks.filter(({ status }) => status === 'closed').length ?? 0;
  return { head, tree: await run.project.history.treeOf(head), ticked, next: phase && nextFor(state, phase)?.text };
}

export function summaryLine({ run, view, memory }: Turn, { session, after }: Attempt): string {
  const { ending, usd, turns } = session;
  const result = ending.kind === 'answered' ? (readSliceResult(ending.text)?.kind ?? 'no result') : ending.kind;
  const model = [familyOf(session.model), buildTerms(run, run.meter.usage().week).effort].filter(Boolean).join(' ');
  const next = after.next ? `, NEXT ${view.phase.label}: ${clip(run.secrets.mask(after.next), 160)}` : '';
  return `iteration ${memory.iteration}: ${dollars(usd)}, ${counted(turns, 'turn')}, ${model}, ${result}, HEAD ${after.head.slice(0, 7)}${next}`;
}
