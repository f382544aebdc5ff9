// Settles a done-when for a phase whose plan gives none.
import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { Refusal } from '../../base/refusal.ts';
import { oneLine } from '../../base/text/wording.ts';
import { readPlanFile } from '../../plan/plan-file.ts';
import { resolveStack } from '../../plan/stack.ts';
import { findPhase } from '../../plan/state.ts';
import { readState } from '../../plan/store.ts';
import { firstStated } from '../../proof/kinds/done-when.ts';
import { readProgress, updateProgress } from '../../run/progress.ts';

const MOST_CHARACTERS = 1_000;

/** Answers with the phase's label. */
export async function settleDoneWhen(checkout: Checkout, typed: string, label?: string): Promise<string> {
  const { YAH_RUN, YAH_PLAN, YAH_PHASE, YAH_BASE_COMMIT } = process.env;
  const state = await readState(checkout);
  const plan = (YAH_RUN && state.plans.find(({ title }) => title === YAH_PLAN)) || state.plan;
  const asked = findPhase(plan, (YAH_RUN ? YAH_PHASE : label) ?? state.current?.label ?? '');
  const stack = plan ? resolveStack(plan, (await findTrunk(checkout))?.name ?? '') : [];
  const phase = stack.find((each) => each.label === asked?.label);
  if (!phase) throw new Refusal(`${state.name} has no ${label ? `phase ${label}` : 'open phase'}. See yah plan show.`);

  const doneWhen = oneLine(typed);
  if (!firstStated(doneWhen) || doneWhen.length > MOST_CHARACTERS)
    throw new Refusal(`Say what a test or a command will show, in at most ${MOST_CHARACTERS} characters.`);
  const planFile = readPlanFile(checkout, plan);
  if (firstStated(planFile?.phases.find((each) => each.label === phase.label)?.doneWhen))
    throw new Refusal(`${phase.label} has its done-when in ${planFile?.path}. Only an edit there changes it.`);
  if (YAH_RUN) {
    // A bar that is set after the work would be set where the work ended.
    const hasBegun = (await gitLine(checkout.root, ['diff', '--name-only', `${YAH_BASE_COMMIT}...HEAD`])) !== '';
    if (hasBegun || readProgress(checkout, plan?.title, phase).doneWhen)
      throw new Refusal(`${phase.label}'s done-when is fixed: a slice may set it once, before the first commit.`);
  }
  updateProgress(checkout, plan?.title, phase, { doneWhen });
  return phase.label;
}
