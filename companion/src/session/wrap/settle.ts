// Settles a done-when for a phase whose plan gives none.

import { Refusal } from '../../base/errors.ts';
import { readIfPresent } from '../../base/files/read.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { gitLine } from '../../base/git/git.ts';
import { oneLine } from '../../base/text/wording.ts';
import { choosePhase } from '../../plan/locate.ts';
import { readPlanFile } from '../../plan/plan-file.ts';
import { addToMessage, readMessage } from '../../plan/slice-message.ts';
import { slicePath } from '../../plan/slice-state.ts';
import { readState } from '../../plan/store.ts';
import { firstStated } from '../../proof/kinds/done-when.ts';
import { liveClaim } from '../../run/claim.ts';
import { updateProgress } from '../../run/records/progress.ts';

const MOST_CHARACTERS = 1_000;

/** Answers with the phase's label. */
export async function settleDoneWhen(checkout: Checkout, typed: string, label?: string): Promise<string> {
  const isSlice = Boolean(process.env.YAH_RUN);
  const state = await readState(checkout);
  const { plan, stacked: phase } = choosePhase(state, isSlice ? undefined : label);

  const doneWhen = oneLine(typed);
  if (!firstStated(doneWhen) || doneWhen.length > MOST_CHARACTERS)
    throw new Refusal(`Say what a test or a command will show, in at most ${MOST_CHARACTERS} characters.`);
  if (isSlice) {
    const hasBegun =
      (await gitLine(checkout.root, ['diff', '--name-only', `${process.env.YAH_BASE_COMMIT}...HEAD`])) !== '';
    if (
      hasBegun ||
      readMessage(checkout).doneWhen ||
      readIfPresent(slicePath(checkout, 'may-settle-done-when')) !== 'true'
    )
      throw new Refusal(
        `${phase.label}'s done-when is fixed: a slice may set it once, before the first commit, if the plan gives none.`,
      );
    addToMessage(checkout, { doneWhen });
    return phase.label;
  }
  const planFile = readPlanFile(checkout, plan);
  if (firstStated(planFile?.phases.find((each) => each.label === phase.label)?.doneWhen))
    throw new Refusal(
      `${phase.label} has its done-when in ${planFile?.path}. To change it, edit that file and run \`yah plan adopt\` on it.`,
    );
  if (await liveClaim(checkout))
    throw new Refusal('A run is going. Write the done-when in the plan file, and run `yah plan adopt` on that.');
  updateProgress(checkout, plan.title, phase, { doneWhen });
  return phase.label;
}
