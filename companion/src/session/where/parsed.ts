// The plan and its file as a view needs them. Loading this module loads the Markdown parser.

import { messageOf } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { approvedPlansPath, findPlanFile, stampOf, stateSources } from '../../plan/paths.ts';
import { describeRevision, readPlanFile } from '../../plan/plan-file.ts';
import { readState } from '../../plan/store.ts';
import { savePlanSummary } from '../../plan/summary.ts';
import { foreignSkills } from './foreign-skills.ts';
import type { Parsed } from './where.ts';

/** Also brings the statusline's summary up to date. */
export async function parsePlan(checkout: Checkout): Promise<Parsed> {
  const stamp = stampOf(stateSources(checkout));
  const state = await readState(checkout);
  savePlanSummary(checkout, state, stamp);
  const file = state.plan?.file;
  // Also where it is not yet, since a copy that appears there is the one to read.
  const usualPaths = [checkout.root, checkout.mainRoot].map((root) => `${root}/${file}`);
  const planFilePaths = file
    ? usualPaths.concat(approvedPlansPath(checkout), findPlanFile(checkout, file)?.path ?? [])
    : [];
  const stamps = { stamp, planFilePaths, planFileStamp: stampOf(planFilePaths) };
  try {
    const planFile = readPlanFile(checkout, state.plan);
    const planned =
      planFile?.phases.map(({ label, after, doneWhen, files }) => ({ label, after, doneWhen, files })) ?? [];
    const planFileProblem = describeRevision(checkout, planFile);
    const appetite = planFile?.bet && { dollars: planFile.bet.dollars, hours: planFile.bet.hours };
    return { state, planned, appetite, foreignSkills: foreignSkills(planFile?.text ?? ''), planFileProblem, ...stamps };
  } catch (error) {
    return { state, planned: [], foreignSkills: [], planFileProblem: messageOf(error), ...stamps };
  }
}
