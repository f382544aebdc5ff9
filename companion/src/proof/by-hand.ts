// `yah prove`: the proof of a phase, or of the checked-out branch.

import { Refusal } from '../base/errors.ts';
import { currentBranch } from '../base/git/checkout.ts';
import { readWorkingState } from '../base/git/files.ts';
import { gitLine } from '../base/git/git.ts';
import { refuseUnknownTrunk } from '../base/git/trunk.ts';
import { someOf } from '../base/text/wording.ts';
import { requireSound } from '../plan/locate.ts';
import { readPlanFile } from '../plan/plan-file.ts';
import type { State } from '../plan/state.ts';
import { findPhase } from '../plan/state.ts';
import { planPaths, readState } from '../plan/store.ts';
import { asPhase, type Found, findByBranch, findInPlans } from '../stack/find.ts';
import type { Project } from '../stack/project.ts';
import { type PhaseView, readStack } from '../stack/view.ts';
import { type Claim, claimOf, type Proof } from './claim.ts';
import type { ProofOptions } from './questions.ts';

export async function proveByHand(project: Project, label: string | undefined, options: ProofOptions): Promise<Proof> {
  const { checkout } = project;
  const found = await findSubject(project, label);
  const view = (await readStack(project, found)).find(({ phase }) => phase.label === found.phase.label);
  if (view?.landed)
    throw new Refusal(
      `${found.phase.label} has landed, so there is nothing left to prove. \`yah where\` shows what is next.`,
    );
  if (!view?.head)
    throw new Refusal(
      `${found.phase.label} has no commits yet: there is no branch ${found.phase.branch}. Build it with \`yah run ${found.phase.label}\`.`,
    );
  if (currentBranch(checkout) === found.phase.branch) {
    const [{ changes }, plans] = await Promise.all([readWorkingState(checkout), planPaths(checkout)]);
    const uncommitted = changes.map(({ path }) => path).filter((path) => !plans.includes(path));
    if (uncommitted.length > 0)
      options.onProgress?.(`A proof is of the commit, so it leaves out your changes to ${someOf(uncommitted)}.`);
  }
  // Loaded only now, since `yah pr` needs the rest of this file and no proof.
  const { proveInBackgroundIfNeeded } = await import('./background.ts');
  return proveInBackgroundIfNeeded(checkout, claimAbout(project, found, view), options);
}

export function claimAbout({ checkout }: Project, { plan, phase, phases }: Found, view: PhaseView): Claim {
  return claimOf({ phase, phases, inPlan: plan !== undefined, planFile: readPlanFile(checkout, plan) }, view);
}

async function findSubject(project: Project, label: string | undefined): Promise<Found> {
  const { checkout, trunk } = project;
  const state = requireSound(await readState(checkout));
  const branch = currentBranch(checkout);
  // A run builds in its own clone, so the user is usually on the trunk.
  const wanted = label ?? (branch === trunk ? state.current?.label : undefined);
  if (wanted) {
    const known = findPhase(state.plan, wanted)?.label;
    const found = known && findInPlans(project, state, (phase) => phase.label === known);
    if (!found) throw new Refusal(`"${wanted}" is not a phase of the plan. \`yah plan show\` lists them.`);
    return found;
  }
  if (!branch || !trunk || branch === trunk)
    throw new Refusal('Name a phase, as in `yah prove P2`, or check out the branch that you want proved.');
  return placeBranch(project, state, branch);
}

/**
 * The branch as a phase. If the plan names no branch for the phase in progress, this is that phase's branch.
 * Any other branch that no plan or pull request knows is a stack of one on the trunk.
 */
export async function placeBranch(project: Project, state: State, branch: string, mayBeCurrent = true): Promise<Found> {
  const found = await findByBranch(project, state, branch);
  if (found?.plan) return found;
  const { plan, current } = state;
  if (mayBeCurrent && plan && current?.status === 'doing' && !current.branch) {
    const phases = plan.phases.map((each) => (each.label === current.label ? { ...each, branch } : each));
    return placeBranch(project, { ...state, plan: { ...plan, phases } }, branch, false);
  }
  if (found) return found;
  const title = await gitLine(project.checkout.root, ['log', '-1', '--no-show-signature', '--format=%s']);
  // In progress, so that a pull request which once had this branch's name is not taken for its own.
  const phase = { ...asPhase(branch, project.trunk ?? refuseUnknownTrunk(), { title }), status: 'doing' as const };
  return { phases: [phase], phase };
}
