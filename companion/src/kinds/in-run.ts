// What the driver does about a phase's kind: its bearings, its gate, and a spike's cap and closing.
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { clip } from '../../../action/src/map/escape.ts';
import { brainOf } from '../brain/folder.ts';
import { SUMMARY_LIMIT } from '../brain/note.ts';
import { readNotes } from '../brain/read.ts';
import { addNote, initBrain } from '../brain/write.ts';
import { readGuide } from '../guides/guides.ts';
import { type PlannedPhase, readPlanFile } from '../plan/plan-file.ts';
import type { Phase } from '../plan/state.ts';
import { editState } from '../plan/store.ts';
import { Refusal } from '../refusal.ts';
import { recordSetback } from '../retro/setbacks.ts';
import { plannedPhase, remember, type Setting, type Turn } from '../run/context.ts';
import { readSpend, sessionsIn } from '../run/records/spend.ts';
import { asOwnChanges, readUncommitted } from '../run/safety/leftovers.ts';
import { closePhase } from '../run/steps/seal.ts';
import { EXIT, needsYou, RunStop } from '../run/stop.ts';
import { commitWork, enterPhase, type Workspace } from '../run/workspace.ts';
import { headOf, startOf } from '../stack/branch.ts';
import { push } from '../stack/publish.ts';
import { type Cap, capOf, describeCap, isUsedUp, leftOf } from './cap.ts';
import { type Decision, holdAfter, readDecisions, spikesBelow } from './decision.ts';
import { firstStated, impliedDoneWhen } from './done-when.ts';
import { applyGate, describeRuling } from './gate.ts';
import { HALFWAY, type HalfwayMark } from './halfway.ts';

const SETTLE_FIRST = `## Settle the done-when first
The plan gives this phase none, so the one above is only its title. Before your first commit, say what a test or a command will show when it is done: \`yah plan done-when '<who does what, and what they then see>'\`. The judge holds the phase to it.`;

/** Undefined for a phase that is no spike. */
export function readCap({ meter }: Setting, phase: Phase, planned?: PlannedPhase): Cap | undefined {
  if (phase.kind !== 'spike' || !meter.plan) return undefined;
  const own = sessionsIn(readSpend(meter.plan)).filter(
    (each) => each.plan === meter.plan && each.phase === phase.label,
  );
  return capOf(planned?.cap, own);
}

export function hasReachedCap(turn: Turn): boolean {
  const cap = readCap(turn.run, turn.view.phase, plannedPhase(turn));
  return cap !== undefined && isUsedUp(cap);
}

/** Undefined unless the slice that is about to start could pass the half of a cap. */
export function halfwayMark({ cap }: Turn, { checkout }: Workspace): HalfwayMark | undefined {
  if (!cap || isUsedUp(cap, 0.5)) return undefined;
  const { usd, ms } = leftOf(cap, 0.5);
  const givenFile = join(checkout.gitDir, 'yah', 'halfway');
  rmSync(givenFile, { force: true });
  return { at: Date.now() + ms, usd, givenFile };
}

const statedDoneWhen = (turn: Turn) => firstStated(plannedPhase(turn)?.doneWhen, turn.progress.doneWhen);

export function doneWhenOf(turn: Turn): string | undefined {
  return statedDoneWhen(turn) ?? (turn.rules.inPlan ? impliedDoneWhen(turn.view.phase) : undefined);
}

/** The plan file is a person's, so it is not put back. They look before anything is held to what it now says. */
export function refuseMovedBar(turn: Turn, toolCalls: string[]): void {
  const { run, survey, view } = turn;
  const { path } = survey.planFile ?? {};
  if (!path || !toolCalls.some((call) => call.includes(basename(path)))) return;
  const { label } = view.phase;
  const now = readPlanFile(run.project.checkout, run.scope.plan)?.phases.find((each) => each.label === label);
  const barOf = (planned?: PlannedPhase) => JSON.stringify([planned?.doneWhen, planned?.cap]);
  if (barOf(now) !== barOf(plannedPhase(turn)))
    throw needsYou(`A slice of ${label} changed its own done-when or cap in ${path}. Check that, and run again.`);
}

export async function kindBearings(turn: Turn): Promise<string[]> {
  const { view, cap, rules } = turn;
  const { kind } = view.phase;
  const isVague = rules.inPlan && !view.hasChanges && kind !== 'spike' && !statedDoneWhen(turn);
  const decided = (await decisionsBelow(turn)).map(({ note }) =>
    `${note.title}\n${note.summary}\n${note.detail}`.trim(),
  );
  return [
    isVague ? SETTLE_FIRST : '',
    kind ? `#${readGuide(kind)}` : '',
    cap ? `CAP: ${describeCap(cap)} are used.${isUsedUp(cap, 0.5) ? `\n${HALFWAY}` : ''}` : '',
    ...decided.map((text) => `## A spike below this phase decided\n${text}`),
  ];
}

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
async function closeSpike(turn: Turn, { checkout, rails }: Workspace, commit: string, decision: Decision) {
  const { run, survey, view } = turn;
  await push(run.project, { view, from: checkout, commit, secrets: run.secrets, env: rails.env });
  const phases = survey.views.map(({ phase }) => phase);
  const hold = holdAfter(phases, view.phase, decision);
  // The hold comes first, so that a kill between the two cannot let a no-go be built on.
  if (hold.length > 0) await editState(run.project.checkout, hold);
  remember(turn, { unfinished: undefined });
  await closePhase(turn);
}

/** A spike's branch never lands, so its note travels with the first real work that stands on it. */
export async function carryDecisions(turn: Turn, workspace: Workspace, from: string) {
  const { checkout } = workspace;
  const decisions = await decisionsBelow(turn);
  if (decisions.length === 0 || (await headOf(checkout)) === from) return;
  if ((await readUncommitted(checkout)).work.length > 0) return;
  const brain = brainOf(checkout, turn.run.config);
  await asOwnChanges(checkout, 'work', async () => {
    await initBrain(brain);
    const known = readNotes(brain).map(({ title }) => title);
    const missing = decisions.filter(({ note }) => !known.includes(note.title));
    for (const { note } of missing)
      await addNote(brain, { ...note, slug: undefined, summary: clip(note.summary, SUMMARY_LIMIT) });
    await commitWork(turn.run, workspace, "keep the spike's decision");
  });
}

async function decisionsBelow({ run, survey, view }: Turn): Promise<Decision[]> {
  const { history, checkout } = run.project;
  const spikes = spikesBelow(
    survey.views.map(({ phase }) => phase),
    view.phase,
  );
  const found = survey.views
    .filter(({ phase }) => spikes.includes(phase))
    .map(async ({ head, baseTip }) => {
      const mergeBase = head && baseTip && (await history.mergeBase(head, baseTip));
      return head && mergeBase ? readDecisions(checkout.root, { mergeBase, head }, run.config.brain_dir) : [];
    });
  return (await Promise.all(found)).flat();
}
