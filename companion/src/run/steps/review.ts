// The critic and the judge, as steps of a run.

import { basename } from 'node:path';
import { writeCache } from '../../base/files/cache.ts';
import { consulting } from '../../proof/judge/consult.ts';
import { type Brief, type Consult, critique, judge, postVerdict } from '../../proof/judge/judge.ts';
import type { Job } from '../../proof/judge/reviewer.ts';
import { describeVerdict, verdictAsText } from '../../proof/judge/verdict.ts';
import { startOf } from '../../stack/branch.ts';
import { announceJudge } from '../../stack/publish.ts';
import { plannedPhase, remember, type Turn } from '../context.ts';
import { sessionBudget } from '../decide/allowance.ts';
import { isJudgedByWorkflow } from '../decide/next-step.ts';
import { doneWhenOf } from '../done-when.ts';
import { askJudgeWorkflow } from '../judge-workflow.ts';
import { recordSetback } from '../records/setbacks.ts';
import { dollars } from '../records/spend.ts';
import { admit, holdSession, isInterruption, weather } from '../sessions.ts';
import { needsYou } from '../stop.ts';

/** A critique is advice, so the build goes ahead without one that fails. */
export async function critiquePhase(turn: Turn): Promise<void> {
  const { run, view, memory } = turn;
  const { label } = view.phase;
  admit(turn, 'critique');
  const ending = await critique(
    run.project.checkout,
    briefOf(turn),
    view.head ?? startOf(view),
    consultant(turn, 'critique'),
  );
  memory.critiqued = true;
  if (ending.kind !== 'answered') return run.reporter.say(`critique ${label}: skipped: ${ending.reason}`);
  const text = run.secrets.mask(ending.text);
  remember(turn, { critique: text });
  run.reporter.say(`critique ${label}: critique-done, ${save(turn, 'critique', text)}`);
}

export async function judgePhase(turn: Turn): Promise<void> {
  const { run, survey, view, memory } = turn;
  const { github, checkout } = run.project;
  const { head: commit, mergeBase, pull, phase } = view;
  if (!commit || !mergeBase)
    throw needsYou(`${phase.label} shares no history with ${view.base}, so it has no diff to judge.`);
  if (github && pull?.phase && isJudgedByWorkflow(turn)) {
    memory.sealed = commit;
    return askJudgeWorkflow(github, pull.phase, commit, mergeBase);
  }
  admit(turn, 'judge');
  if (github && pull && pull.judge?.state !== 'pending') await announceJudge(github, commit, mergeBase);

  const verdict = await judge(
    checkout,
    { brief: briefOf(turn), commit, mergeBase, policy: survey.policy },
    consultant(turn, 'judge'),
  );
  if (github && pull) await postVerdict(github, pull, { commit, mergeBase }, verdict, run.secrets.mask);
  if (verdict.kind === 'did-not-run') {
    throw needsYou(`The judge of ${phase.label} did not run, which holds its merge: ${verdict.summary}`);
  }
  if (verdict.kind === 'block') memory.blocks++;
  for (const { file, problem } of verdict.findings)
    recordSetback(turn, { source: 'judge', subject: file, detail: problem });
  remember(turn, { judged: { commit, mergeBase, run: run.id, verdict } });
  run.reporter.say(`judge ${phase.label}: ${describeVerdict(verdict)}, ${save(turn, 'judge', verdictAsText(verdict))}`);
}

function consultant(turn: Turn, job: Job): Consult {
  const { run, view } = turn;
  const name = `${job} ${view.phase.label}`;
  const booking = { kind: job, budgetUsd: sessionBudget(run), stream: fileStem(turn, job), env: { YAH_RUN: run.id } };
  return consulting(run, job, async (agent, question, { role, why }) => {
    for (;;) {
      run.reporter.say(`${name}: on ${agent.name} (${why})`);
      const masked = { ...question, material: run.secrets.mask(question.material) };
      const session = await holdSession(turn, { ...booking, model: role.model }, (terms) => agent.ask(masked, terms));
      const { ending } = session;
      run.signal.throwIfAborted();
      run.reporter.say(
        `${name}: ${agent.name} (${why}), ${dollars(session.usd)}${ending.kind === 'answered' ? '' : `, ${ending.reason}`}`,
      );
      if (!isInterruption(ending) || !(await weather(run, ending))) return session;
    }
  });
}

function briefOf(turn: Turn): Brief {
  const planned = plannedPhase(turn);
  const { title } = turn.view.phase;
  return { title, doneWhen: doneWhenOf(turn), plan: planned?.text, decisions: turn.survey.planFile?.decisions };
}

function fileStem({ view }: Turn, job: Job): string {
  return `${view.phase.label.replace(/[^\w.]/g, '')}-${job}`;
}

function save(turn: Turn, job: Job, text: string): string {
  const path = `${turn.run.stem}-${fileStem(turn, job)}.md`;
  writeCache(path, `${turn.run.secrets.mask(text)}\n`);
  return basename(path);
}
