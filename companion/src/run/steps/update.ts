import { git } from '../../base/git/git.ts';
import { headOf, takeIn } from '../../stack/branch.ts';
import { remember, type Turn } from '../context.ts';
import { withHookLimit } from '../safety/hook-limit.ts';
import { asOwnChanges } from '../safety/leftovers.ts';
import { enterPhase, type Workspace } from '../workspace.ts';

/** Merges in what the phase stands on. A conflict becomes the next slice. */
export async function updatePhase(turn: Turn): Promise<void> {
  const { run, view, progress } = turn;
  const { checkout, rails } = await enterPhase(turn);
  const names = [...new Set(view.incoming.map(({ name }) => name))].join(' and ');
  // A branch that was only on origin starts from there, and may hold all of it already.
  const merged = await asOwnChanges(checkout, 'work', () =>
    withHookLimit(run, rails.env, (env) => takeIn(checkout, view.incoming, { env })),
  );
  run.reporter.say(
    `${view.phase.label}: ${merged ? `merged ${names} in` : `merging ${names} in stopped at a conflict`}`,
  );
  if (!merged) remember(turn, { unfinished: { kind: 'resolve-conflict', from: view.head } });
  else if (progress.claimed === view.head) remember(turn, { claimed: await headOf(checkout) });
}

/** A slice may amend or rebase what is pushed. A plain merge of origin's branch would bring back what it took out. */
export async function rejoinPushed({ run, view }: Turn, { checkout, rails }: Workspace, before: string): Promise<void> {
  const { pushed, phase } = view;
  const { contains } = run.project.history;
  if (!pushed || !(await contains(before, pushed)) || (await contains(await headOf(checkout), pushed))) return;
  const message = `Merge origin/${phase.branch} into ${phase.branch}`;
  const merge = ['merge', '--no-ff', '--strategy=ours', '--message', message, pushed];
  await withHookLimit(run, rails.env, (env) => git(checkout.root, merge, { env }));
}
