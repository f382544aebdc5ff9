// The critic and the judge, as steps of a run.
import { basename } from 'node:path';
import { postStatus } from '../../../../action/src/github/writes.ts';
import { isInterruption } from '../../agents/agent.ts';
import type { AgentName } from '../../base/config/settings.ts';
import { writeCache } from '../../base/files/cache.ts';
import { planBackground } from '../../plan/plan-file.ts';
import { type Brief, type Consult, critique, judge, postVerdict } from '../../proof/judge/judge.ts';
import { consulting, type ReviewJob } from '../../proof/judge/reviewer.ts';
import { describeVerdict, verdictAsText } from '../../proof/judge/verdict.ts';
import { startOf } from '../../stack/branch.ts';
import { announceJudge } from '../../stack/publish.ts';
import { discussionsOf } from '../../stack/view.ts';
import { answersFor, doneWhenOf, plannedPhase, type RunInputs, type StepContext } from '../context.ts';
import {
  chosenAgent,
  isCatchingUp,
  isCodexStandingIn,
  type RunUsage,
  reviewBudget,
  sessionBudget,
} from '../decide/allowance.ts';
import type { RunEvent, StepEvents } from '../decide/events.ts';
import { isJudgedByWorkflow } from '../decide/next-step.ts';
import { dollars } from '../records/spend.ts';
import { runCountedSession } from '../sessions.ts';

/** A critique is advice, so the build goes ahead without one that fails. */
export async function* critiquePhase(context: StepContext): StepEvents {
  const { run, view } = context;
  const { label } = view.phase;
  const ending = yield* reviewing(context, 'critique', async (consult) =>
    critique(run.project.checkout, await briefOf(context), view.head ?? startOf(view), consult),
  );
  if (!ending) return;
  const text = ending.kind === 'answered' ? run.secrets.mask(ending.text) : undefined;
  yield { type: 'critiqued', text };
  const outcome =
    ending.kind === 'answered'
      ? `critique-done, ${save(context, 'critique', ending.text)}`
      : `skipped: ${ending.reason}`;
  run.reporter.say(`critique ${label}: ${outcome}`);
}

export async function* judgePhase(context: StepContext): StepEvents {
  const { run, survey, view } = context;
  const { github, checkout } = run.project;
  const { head: commit, mergeBase, pull, phase } = view;
  const reason = `${phase.label} shares no history with ${view.base}, so it has no diff to judge. Correct its base in the plan.`;
  if (!commit || !mergeBase) return yield { type: 'undecided', reason };
  if (github && pull?.phase && isJudgedByWorkflow(context)) {
    await announceJudge(github, commit, mergeBase);
    // Posting `yah/phase` again starts the workflow, and takes no permission that a run does not have already.
    await postStatus(github, commit, pull.phase);
    return yield { type: 'status-posted', commit };
  }
  if (github && pull && pull.judge?.state !== 'pending') await announceJudge(github, commit, mergeBase);

  const subject = { commit, mergeBase, policy: survey.policy, branch: phase.branch, recorded: pull?.record?.proof };
  const brief = await briefOf(context);
  const verdict = yield* reviewing(context, 'judge', (consult) => judge(checkout, { ...subject, brief }, consult));
  if (!verdict) return;
  if (github && pull) await postVerdict(github, pull, { commit, mergeBase }, verdict, run.secrets.mask);
  yield { type: 'judged', judged: { commit, mergeBase, run: run.id, verdict } };
  for (const { file, problem } of verdict.kind === 'did-not-run' ? [] : verdict.findings)
    yield { type: 'set-back', cause: { source: 'judge', subject: file, detail: problem } };
  run.reporter.say(
    `judge ${phase.label}: ${describeVerdict(verdict)}, ${save(context, 'judge', verdictAsText(verdict))}`,
  );
}

/** The facts that decide which model reviews. */
export function reviewersFor(run: RunInputs, usage: RunUsage, builtBy: AgentName) {
  const { config } = run;
  const catchingUp = isCatchingUp(config, usage.week);
  return {
    config,
    catchingUp,
    builtBy,
    codexDown: usage.codexDown === true,
    isCodexStandingIn: isCodexStandingIn(run, usage),
  };
}

/** Answers undefined when its last session met a limit, an outage or the appetite, or was ended. The step is then decided afresh. */
async function* reviewing<T>(
  context: StepContext,
  job: ReviewJob,
  work: (consult: Consult) => Promise<T>,
): StepEvents<T | undefined> {
  const { run, view, survey } = context;
  const name = `${job} ${view.phase.label}`;
  const budgetUsd = reviewBudget(run, survey.usage);
  const start = { kind: job, budgetUsd, stream: fileStem(context, job), env: { YAH_RUN: run.id } };
  const reviewers = reviewersFor(run, survey.usage, context.progress.builtBy ?? chosenAgent(run));
  const bench = { ...reviewers, modelsLacking: context.current().modelsLacking };
  const events: RunEvent[] = [];
  let wasInterrupted = false;
  const consult = consulting(bench, job, async (agent, question, { role, why }) => {
    run.reporter.say(`${name}: on ${agent.name} (${why})`);
    const masked = { ...question, material: run.secrets.mask(question.material) };
    const { session, ended } = await runCountedSession(context, { ...start, model: role.model }, (terms) =>
      agent.ask(masked, terms),
    );
    const { ending, usd } = session;
    events.push(ended);
    run.signal.throwIfAborted();
    run.reporter.say(`${name}: cost ${dollars(usd)}${ending.kind === 'answered' ? '' : `, ${ending.reason}`}`);
    const isOutOfAppetite = ending.kind === 'failed' && usd >= budgetUsd && budgetUsd < sessionBudget(run);
    wasInterrupted = isInterruption(ending) || isOutOfAppetite || ending.kind === 'aborted';
    return session;
  });
  try {
    const result = await work(consult);
    return wasInterrupted ? undefined : result;
  } finally {
    yield* events;
    yield { type: 'reviewed', codexDown: bench.codexDown, modelsLacking: bench.modelsLacking };
  }
}

async function briefOf(context: StepContext): Promise<Brief> {
  const { title } = context.view.phase;
  return {
    title,
    doneWhen: doneWhenOf(context),
    plan: plannedPhase(context)?.text,
    decisions: context.survey.planFile && planBackground(context.survey.planFile),
    answers: await answersFor(context, 'judge'),
    discussions: discussionsOf(context.view),
  };
}

function fileStem({ view }: StepContext, job: ReviewJob): string {
  return `${view.phase.label.replace(/[^\w.]/g, '')}-${job}`;
}

function save(context: StepContext, job: ReviewJob, text: string): string {
  const path = `${context.run.stem}-${fileStem(context, job)}.md`;
  writeCache(path, `${context.run.secrets.mask(text)}\n`);
  return basename(path);
}
