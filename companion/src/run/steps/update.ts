import { headOf, takeIn } from '../../stack/branch.ts';
import { remember, type Turn } from '../context.ts';
import { withHookLimit } from '../safety/hook-limit.ts';
import { asOwnChanges } from '../safety/leftovers.ts';
import { enterPhase } from '../workspace.ts';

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
