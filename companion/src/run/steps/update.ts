import { headOf, mergeIn } from '../../stack/branch.ts';
import type { BuildClone } from '../../workspace/clones.ts';
import type { StepContext } from '../context.ts';
import type { Events } from '../decide/events.ts';
import { withHookLimit } from '../hook-limit.ts';
import { enterBuildClone, takeWork } from '../workspace.ts';

/** Merges in what the phase stands on. A conflict becomes the next slice. */
export async function* updatePhase(context: StepContext): Events {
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
