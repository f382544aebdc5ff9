import { movedToBranch } from '../../plan/adopt.ts';
import { changeBranchRecords, type OwnWork, withChange } from '../../plan/branch-records.ts';
import { headOf, mergeIn } from '../../stack/branch.ts';
import { requireInPlace, workToTakeOver } from '../../stack/ownership.ts';
import { recordReplacement, replay } from '../../stack/replace.ts';
import type { BuildClone } from '../../workspace/clones.ts';
import type { StepContext } from '../context.ts';
import type { Events } from '../decide/events.ts';
import { enterBuildClone, takeWork, withHookLimit } from '../workspace.ts';

/** Brings the phase's branch in line with what it stands on. A conflict becomes the next slice. */
export async function* updatePhase(context: StepContext): Events {
  const { run, view } = context;
  const plan = run.scope.stack.planTitle ?? '';
  const work = workToTakeOver(view);
  requireInPlace(view.parent);
  if (view.incoming.length > 0) yield* mergeIncoming(context);
  else if (view.displaced) await moveToNewBranch(context, plan);
  else if (work) yield* takeOver(context, plan, work);
}

async function moveToNewBranch({ run, view, survey, progress }: StepContext, plan: string): Promise<void> {
  const { label, branch } = view.phase;
  const notes = { summary: progress.summary, doneWhen: progress.doneWhen };
  const name = await recordReplacement(run.project, plan, { view, views: survey.views, notes });
  await run.plan.edit((state) => movedToBranch(state, plan, branch, name));
  run.reporter.say(`${label}: moves to ${name}, since ${view.displaced}`);
}

async function* takeOver(context: StepContext, plan: string, work: OwnWork): Events {
  const { run, view } = context;
  const { label, branch } = view.phase;
  const clone = await enterBuildClone(context);
  try {
    const start = await headOf(clone);
    await changeBranchRecords(run.project.checkout, plan, (records) => withChange(records, branch, { start }));
    yield { type: 'taken-over', notes: view.record?.notes };
    const isClean = await withHookLimit(run, clone.env, (env) => replay(clone, work, { env }));
    await takeWork(run, clone);
    await clone.refresh();
    run.reporter.say(`${label}: ${isClean ? 'has its own commits' : 'its own commits conflict'} on ${view.base}`);
    if (!isClean) yield { type: 'conflicted', from: start };
  } finally {
    clone.release();
  }
}

async function* mergeIncoming(context: StepContext): Events {
  const { run, view } = context;
  const names = [...new Set(view.incoming.map(({ name }) => name))].join(' and ');
  const clone = await enterBuildClone(context);
  try {
    let isMerged = true;
    for (const incoming of view.incoming) {
      isMerged = await withHookLimit(run, clone.env, (env) => mergeIn(clone, incoming, { env }));
      await takeWork(run, clone);
      await clone.refresh();
      if (!isMerged) break;
    }
    run.reporter.say(
      `${view.phase.label}: ${isMerged ? `merged ${names} in` : `merging ${names} in stopped at a conflict`}`,
    );
    yield isMerged
      ? { type: 'moved', from: view.head, head: await headOf(clone) }
      : { type: 'conflicted', from: view.head };
  } finally {
    clone.release();
  }
}

/** A slice may amend or rebase what is pushed. A plain merge of origin's branch would bring back what it took out. */
export async function rejoinPushed({ run, view }: StepContext, clone: BuildClone, before: string): Promise<void> {
  const { pushed, phase } = view;
  const { contains } = run.project.history;
  if (!pushed || !(await contains(before, pushed)) || (await contains(await headOf(clone), pushed))) return;
  const incoming = { kind: 'superseded', commit: pushed, name: `origin/${phase.branch}` } as const;
  await withHookLimit(run, clone.env, (env) => mergeIn(clone, incoming, { env }));
  await takeWork(run, clone);
}
