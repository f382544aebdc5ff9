// No run commits the plan, so a runner works out from GitHub how far it has come, and edits its own copy to match.
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readPulls } from '../../../../action/src/github/pulls.ts';
import type { Remark } from '../../../../action/src/rails/pull-request.ts';
import { Refusal } from '../../base/errors.ts';
import { requireSound } from '../../plan/locate.ts';
import { arrivalOf, readPlanFile } from '../../plan/plan-file.ts';
import type { Edit } from '../../plan/state.ts';
import { editState, readState } from '../../plan/store.ts';
import { requireRunnable, stackOfPlan } from '../../stack/find.ts';
import { type PhaseView, readStack } from '../../stack/view.ts';
import { hasPhaseStatus } from '../decide/next-step.ts';
import { readExchange } from '../steps/ask.ts';
import { type Ledger, type LedgerEntry, placeOf, placesOf, readLedger } from './ledger.ts';
import type { HostedProject } from './runner.ts';

export const entriesOf = ({ entries }: Ledger, { phase }: PhaseView) =>
  entries.filter(({ branch }) => branch === phase.branch);

/** Reads the plan, and closes each phase that is finished. `views` show the plan as it was committed. */
export async function catchUpWithPlan(project: HostedProject) {
  const { checkout } = project;
  const state = requireSound(await readState(checkout));
  const { plan } = state;
  if (!plan) {
    throw new Refusal(
      `${project.trunk} has no plan. Commit its file, and \`git add --force ${state.file}\`, which git ignores.`,
    );
  }
  const views = await readStack(project, stackOfPlan(project, plan));
  await requireRunnable(checkout, state);
  const [arrival, bet] = [await arrivalOf(checkout, project.trunk, plan), readPlanFile(checkout, plan)?.bet];
  if (!arrival || bet?.dollars === undefined) {
    throw new Refusal(
      `Nobody watches a runner, so "${plan.title}" needs a committed plan file with \`appetite: $20\`, or any other sum, under ## Bet.`,
    );
  }

  const ledger = { ...placeOf(arrival), ...(await readLedger(project.github, placesOf(arrival, views))) };
  const edits = views.flatMap((view): Edit[] => {
    if (view.phase.status === 'closed' || !isFinished(view, entriesOf(ledger, view))) return [];
    return [{ set: 'status', to: 'closed', phase: view.phase.label, plan: plan.title }];
  });
  await editState(checkout, edits);
  return { plan, ledger, views, appetite: { dollars: bet.dollars, hours: bet.hours } };
}

export async function isAnyInCommittedPlan(project: HostedProject, numbers: number[]): Promise<boolean> {
  const { plan } = await readState(project.checkout);
  const branches = plan ? stackOfPlan(project, plan).phases.map(({ branch }) => branch) : [];
  return (await readPulls(project.github, { numbers })).some(({ head, fork }) => !fork && branches.includes(head.name));
}

/** In a repository with no check no phase gets `yah/phase`, so a runner's `done` in the ledger counts too. */
function isFinished(view: PhaseView, entries: LedgerEntry[]): boolean {
  return hasPhaseStatus(view) || entries.findLast(({ state }) => state !== 'offered')?.state === 'done';
}

/** A question counts only while its pull request is open. */
export async function exchangeOn(github: GitHub, { pull }: PhaseView): Promise<Remark[]> {
  return pull?.state === 'open' ? readExchange(github, pull.number) : [];
}
