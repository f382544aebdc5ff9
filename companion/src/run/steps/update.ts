import type { GitOptions } from '../../base/git/git.ts';
import { movedToBranch } from '../../plan/adopt.ts';
import { changeBranchRecords, type OwnWork, withChange } from '../../plan/branch-records.ts';
import { headOf, mergeIn } from '../../stack/branch.ts';
import { requireInPlace, workToTakeOver } from '../../stack/ownership.ts';
import { recordReplacement, replay } from '../../stack/replace.ts';
import type { BuildClone } from '../../workspace/clones.ts';
import type { Run, StepContext } from '../context.ts';
import type { StepEvents } from '../decide/events.ts';
import { enterBuildClone, takeWork, withHookLimit } from '../workspace.ts';

/** Brings the phase's branch in line with what it stands on. A conflict becomes the next slice. */
export async function* updatePhase(context: StepContext): StepEvents {
  const { run, view } = context;
  const plan = run.scope.stack.planTitle ?? '';
  const work = workToTakeOver(view);
  requireInPlace(view.parent);
  if (view.incoming.length === 0 && view.displaced) return moveToNewBranch(context, plan);
  const clone = await enterBuildClone(context);
  try {
    if (view.incoming.length > 0) yield* mergeIncoming(context, clone);
    else if (work) yield* takeOver(context, clone, plan, work);
  } finally {
    clone.release();
  }
}

/** Runs git commands that make commits in the clone, and takes those as the phase's. Answers false at a conflict. */
async function committing(run: Run, clone: BuildClone, work: (options: GitOptions) => Promise<boolean>) {
  const isClean = await withHookLimit(run, clone.env, (env) => work({ env }));
  await takeWork(run, clone);
  return isClean;
}

async function moveToNewBranch({ run, view, survey, progress }: StepContext, plan: string): Promise<void> {
  const { label, branch } = view.phase;
  const notes = { summary: progress.summary, doneWhen: progress.doneWhen };
  const name = await recordReplacement(run.project, plan, { view, views: survey.views, notes });
  await run.plan.edit((state) => movedToBranch(state, plan, branch, name));
  run.reporter.say(`${label}: moves to ${name}, since ${view.displaced}`);
}

async function* takeOver({ run, view }: StepContext, clone: BuildClone, plan: string, work: OwnWork): StepEvents {
  const { label, branch } = view.phase;
  const start = await headOf(clone);
  await changeBranchRecords(run.project.checkout, plan, (records) => withChange(records, branch, { start }));
  yield { type: 'described', notes: view.record?.notes };
  const isClean = await committing(run, clone, (options) => replay(clone, work, options));
  await clone.refresh();
  run.reporter.say(`${label}: ${isClean ? 'has its own commits' : 'its own commits conflict'} on ${view.base}`);
  if (!isClean) yield { type: 'conflicted', from: start };
}

async function* mergeIncoming({ run, view }: StepContext, clone: BuildClone): StepEvents {
  const names = [...new Set(view.incoming.map(({ name }) => name))].join(' and ');
  for (const incoming of view.incoming) {
    const isMerged = await committing(run, clone, (options) => mergeIn(clone, incoming, options));
    await clone.refresh();
    if (isMerged) continue;
    run.reporter.say(`${view.phase.label}: merging ${names} in stopped at a conflict`);
    return yield { type: 'conflicted', from: view.head };
  }
  run.reporter.say(`${view.phase.label}: merged ${names} in`);
  yield { type: 'moved', from: view.head, head: await headOf(clone) };
}

/** A slice may amend or rebase what is pushed. A plain merge of origin's branch would bring back what it took out. */
export async function rejoinPushed({ run, view }: StepContext, clone: BuildClone, before: string): Promise<void> {
  const { pushed, phase } = view;
  const { contains } = run.project.history;
  if (!pushed || !(await contains(before, pushed)) || (await contains(await headOf(clone), pushed))) return;
  const incoming = { kind: 'superseded', commit: pushed, name: `origin/${phase.branch}` } as const;
  await committing(run, clone, (options) => mergeIn(clone, incoming, options));
}
