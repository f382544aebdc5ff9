// One headless session on a phase, in a build clone.

import { clip } from '../../../../action/src/map/escape.ts';
import { isInterruption, type Session } from '../../agents/agent.ts';
import { writeCache } from '../../base/files/cache.ts';
import { currentBranch } from '../../base/git/checkout.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { counted, someOf } from '../../base/text/wording.ts';
import { hasMessage } from '../../plan/slice-message.ts';
import { slicePath } from '../../plan/slice-state.ts';
import { NEEDS_HUMAN } from '../../plan/state.ts';
import { noteDisputes } from '../../proof/judge/rounds.ts';
import { answerOpenQuestion, noteSteering } from '../../stack/answers.ts';
import { headOf } from '../../stack/branch.ts';
import { readClaudeSetup } from '../../workspace/claude-setup.ts';
import type { BuildClone } from '../../workspace/clones.ts';
import { guardRefusal } from '../../workspace/guard/denial.ts';
import { keepStrayCommits } from '../../workspace/kept-commits.ts';
import { BUILDERS } from '../builders.ts';
import { phaseRef, plannedPhase, type StepContext } from '../context.ts';
import { agentOnDuty, appetiteLeft, buildTerms, chosenAgent, outOfTime, overAppetite } from '../decide/allowance.ts';
import { readSliceResult } from '../decide/closing-message.ts';
import type { SliceEnded, StepEvents } from '../decide/events.ts';
import { phaseState } from '../decide/state.ts';
import { runHook } from '../lifecycle.ts';
import type { SliceKind } from '../records/progress.ts';
import { dollars } from '../records/spend.ts';
import { familyOf, runCountedSession, usageOf } from '../sessions.ts';
import { carryDecisions, halfwayMark, hasReachedCap } from '../spike.ts';
import { clearSteering, readSteering } from '../steering.ts';
import { commitWork, enterBuildClone, type Guarded, takeWork, undoWhatIsNotWork } from '../workspace.ts';
import { briefSlice, sliceNudger } from './briefing.ts';
import { failedChecks } from './evidence.ts';
import { answersOf } from './requests.ts';
import { givePlan, readStanding, takeMessage } from './slice-plan.ts';
import { rejoinPushed } from './update.ts';

type SliceClone = Guarded<BuildClone>;
/** `from` is the commit that it started on. */
type EndedSession = { kind: SliceKind; session: Session; from: string };

/** `claude` refuses a budget of nothing. */
const LEAST_BUDGET_USD = 0.01;

const usageNow = ({ run, survey, current }: StepContext) => usageOf(run, current(), survey.usage.appetite);

export async function* runSlice(surveyed: StepContext, kind: SliceKind): StepEvents {
  const { run, view } = surveyed;
  await run.beforeSlice?.();
  const clone = await enterBuildClone(surveyed);
  try {
    // A killed run can leave a slice's message unread. It changes the plan, so the next step is decided afresh.
    if (hasMessage(clone)) return yield* takeMessage(surveyed, clone);
    yield* begin(surveyed, clone);
    yield* hook(surveyed, clone, 'before_slice', { YAH_SLICE: kind });
    const [from, before] = await Promise.all([headOf(clone), readStanding(surveyed)]);
    if (kind === 'fix-checks') yield* noteFailedChecks(surveyed);
    yield { type: 'slice-started', kind, from, doneWhen: plannedPhase(surveyed)?.doneWhen };
    const { progress, memory } = phaseState(surveyed.current(), view.phase.branch);
    const plan = run.scope.stack.planTitle;
    if (plan && before.next) answerOpenQuestion(run.project.checkout, { plan, phase: view.phase.label }, before.next);
    const steering = readSteering(run.project.checkout, plan, view.phase.branch);
    const context = { ...surveyed, progress, memory, next: before.next, steering };
    givePlan(context, clone, before.state);

    const { session, ended, kept } = await runSession(context, kind, clone);
    yield ended;
    if (session.ending.kind === 'answered') passSteeringToJudge(context);
    yield kept;
    // The session may have written an .env of its own.
    Object.assign(run.secrets, await readSecrets(clone, run.secrets));
    const uncommitted = await collectWork(context, { kind, session, from }, clone);
    yield* takeMessage(context, clone);
    run.signal.throwIfAborted();

    const { history } = run.project;
    const [head, after] = [clone.record.commit ?? from, await readStanding(context)];
    await history.learn([head], view.trunkTips);
    const { ending, denials } = session;
    const isAnswer = kind === 'fix-findings' && ending.kind === 'answered';
    const result = ending.kind === 'answered' ? readSliceResult(ending.text) : undefined;
    const slice: SliceEnded = {
      type: 'slice-ended',
      kind,
      ending,
      result,
      head,
      moved: (await history.treeOf(head)) !== (await history.treeOf(from)) || after.ticked > before.ticked,
      disputes: isAnswer && noteDisputes(run.project.checkout, view.phase.branch, run.secrets.mask(ending.text)),
      wroteNext: after.next !== before.next,
      uncommitted,
      denial: denials.map(({ tool, subject }) => clip(`${tool} ${subject}`, 200))[0],
      leftBranch: currentBranch(clone) === view.phase.branch ? undefined : view.phase.branch,
      wasClaimed: surveyed.progress.claimed !== undefined,
      answers: kind === 'address-review' && result ? await answersOf(context, result, head) : undefined,
      lateStop: outOfTime(run, usageNow(context)) ?? overAppetite(usageNow(context)),
      isAtCap: hasReachedCap(context),
    };
    report(context, session, slice, after.next);
    const denied = denials
      .filter((each) => guardRefusal(each) === 'push')
      .map((each) => `${each.subject} (${each.reason})`);
    for (const reason of [...denied, ...clone.guard.takeRefusedPushes()])
      yield { type: 'push-denied', by: 'a slice', reason };
    yield slice;
    yield* followUp(context, slice, clone);
  } finally {
    clone.release();
  }
}

async function* begin(context: StepContext, clone: SliceClone): StepEvents {
  const { run, view, memory } = context;
  if (memory.started || view.phase.status === 'closed') return;
  yield* hook(context, clone, 'before_phase');
  yield { type: 'phase-started' };
  // The branch is written down, so that a later change of title does not lose it.
  await run.plan.edit([
    { set: 'status', to: 'doing', ...phaseRef(context) },
    { set: 'branch', to: view.phase.branch, ...phaseRef(context) },
  ]);
}

async function* noteFailedChecks(context: StepContext): StepEvents {
  const { phase, pull } = context.view;
  const failed = failedChecks(context);
  context.run.reporter.say(
    `${phase.label}: checks fail on #${pull?.number}: ${someOf(failed.map(({ name }) => name))}`,
  );
  for (const { name, url = '' } of failed)
    yield { type: 'set-back', cause: { source: 'ci', subject: name, detail: url } };
}

async function* hook(
  { run, survey }: StepContext,
  clone: SliceClone,
  name: 'before_phase' | 'before_slice' | 'after_slice',
  env?: NodeJS.ProcessEnv,
): StepEvents {
  if (!survey.policy.hooks[name]) return;
  const place = { root: clone.root, env: { ...clone.env, ...env } };
  const failed = await clone.ignoringNewFiles(() => runHook(run, survey.policy, name, place));
  if (failed) yield failed;
}

async function runSession(context: StepContext, kind: SliceKind, clone: SliceClone) {
  const { run, view, survey, memory } = context;
  const { options } = run;
  const { label } = view.phase;
  const agent = agentOnDuty(run, survey.usage);
  const { model, effort, budgetUsd: usual } = buildTerms(run, survey.usage.week, agent);
  const left = appetiteLeft(usageNow(context));
  const theirs = readClaudeSetup(run.project.checkout);
  const mcpServers = theirs.mcpServers();
  // In a file, since a server's settings may hold a key.
  if (mcpServers) writeCache(slicePath(clone, 'mcp.json'), { mcpServers });
  Object.assign(run.secrets, await readSecrets(run.project.checkout, run.secrets));
  const { told, remember } = await briefSlice(context, kind, clone, { agent, model, effort });
  const launch = {
    label,
    kind,
    cwd: clone.root,
    settings: { ...theirs.memory, deniedMcpServers: theirs.deniedMcpServers(), ...clone.guard.settings },
    offLimits: clone.guard.offLimits,
    mcpFile: mcpServers && slicePath(clone, 'mcp.json'),
    ...told,
    nudge: sliceNudger(run.config, halfwayMark(context)),
    model,
    effort,
    pluginDir: options.pluginDir,
  };
  const env = { ...clone.env, YAH_SLICE: kind };
  clone.guard.takeRefusedPushes();
  if (agent !== chosenAgent(run)) run.reporter.say(`${label}: Codex takes over while Claude's limit lasts.`);
  run.reporter.say(`${label}: /yah:resume ${label} ${kind}${told.resumes ? ', in the session that built it' : ''}`);
  const start = {
    kind,
    model: agent === 'codex' ? agent : (model ?? '?'),
    budgetUsd: Math.min(usual, Math.max(left.usd, LEAST_BUDGET_USD)),
    budgetMs: Math.ceil(left.ms) || 1,
    env,
    stream: String(memory.sliceNumber),
    usdBefore: told.resumes?.totalUsd,
  };
  const held = await runCountedSession(context, start, (terms) => BUILDERS[agent].build(launch, terms, run.config));
  return { ...held, kept: remember(held.session) };
}

/** Takes the session's commits, after committing what it left. Answers with why that could not be committed, if so. */
async function collectWork(context: StepContext, slice: EndedSession, clone: SliceClone): Promise<string | undefined> {
  const { run, view } = context;
  const { label, branch } = view.phase;
  const isOnBranch = currentBranch(clone) === branch;
  let uncommitted: string | undefined;
  try {
    if (isOnBranch) uncommitted = await commitWhatIsLeft(context, slice, clone);
  } finally {
    const keptOn = await takeWork(run, clone);
    if (keptOn) run.reporter.say(`${label}: the slice dropped or rewrote earlier commits. They are kept on ${keptOn}.`);
    for (const note of await keepStrayCommits(run.project.checkout, clone.record))
      run.reporter.say(`${label}: ${note}`);
  }
  if (isOnBranch && !uncommitted && slice.session.ending.kind === 'answered')
    await rejoinPushed(context, clone, slice.from);
  return uncommitted;
}

async function commitWhatIsLeft(context: StepContext, { kind, session, from }: EndedSession, clone: SliceClone) {
  // Changes to the plan's files that a merge brought in are not this slice's, so they are not undone.
  const since = kind === 'resolve-conflict' ? 'HEAD' : from;
  // A session that was cut off leaves its edits as they are, for the next one to carry on from.
  if (session.ending.kind !== 'answered') {
    await undoWhatIsNotWork(context, clone, since);
    return undefined;
  }
  const subject = `keep what the ${kind} slice of ${context.view.phase.label} left uncommitted`;
  const committed = await commitWork(context, clone, subject, since);
  if (committed.kind === 'refused') return committed.why;
  await carryDecisions(context, clone, from);
  return undefined;
}

function passSteeringToJudge({ run, view, steering = [] }: StepContext): void {
  const plan = run.scope.stack.planTitle;
  const texts = steering.map(({ text }) => text);
  if (plan) noteSteering(run.project.checkout, { plan, phase: view.phase.label }, texts);
  clearSteering(steering);
}

function report({ run, view, survey, memory }: StepContext, session: Session, slice: SliceEnded, next?: string): void {
  const { ending, usd, turns, denials } = session;
  if (isInterruption(ending)) return;
  const { label } = view.phase;
  const result = slice.result?.kind ?? (ending.kind === 'answered' ? 'no result' : ending.kind);
  const { effort } = buildTerms(run, survey.usage.week, agentOnDuty(run, survey.usage));
  const model = [familyOf(session.model), effort].filter(Boolean).join(' ');
  const following = next && result !== 'phase-done' ? `, NEXT ${label}: ${clip(run.secrets.mask(next), 160)}` : '';
  run.reporter.say(
    `slice ${memory.sliceNumber}: ${dollars(usd)}, ${counted(turns, 'turn')}, ${model}, ${result}, HEAD ${slice.head.slice(0, 7)}${following}`,
  );
  for (const { tool, subject } of denials) run.reporter.say(`${label}: denied: ${tool} ${clip(subject, 200)}`);
  if (slice.uncommitted) run.reporter.say(`${label}: its edits could not be committed. ${slice.uncommitted}`);
}

/** After a slice that gave a result: records its question, if any, and runs the policy's `after_slice` command. */
async function* followUp(
  context: StepContext,
  { kind, result, head, uncommitted }: SliceEnded,
  clone: SliceClone,
): StepEvents {
  const { run, view, survey } = context;
  if (!result) return;
  if (result.kind === 'needs-human') {
    const question = clip(result.detail, 1_000);
    if (view.phase.status !== 'closed')
      await run.plan.edit({ set: 'next', to: `${NEEDS_HUMAN} ${question}`, at: head, ...phaseRef(context) });
    else yield view.pull ? { type: 'question-kept', question, commit: head } : { type: 'asked', question };
  }
  if (!survey.policy.hooks.after_slice) return;
  yield* hook(context, clone, 'after_slice', { YAH_SLICE: kind, YAH_RESULT: result.kind });
  if (uncommitted || (await commitWork(context, clone, 'keep what after_slice changed')).kind !== 'committed') return;
  await takeWork(run, clone);
  yield { type: 'moved', from: head, head: await headOf(clone) };
}
