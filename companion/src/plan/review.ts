// Gathers the facts that `yah plan check` and `yah plan adopt` need, and lists what is wrong with a plan.

import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { Refusal } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { longLivedBeside } from '../base/git/long-lived.ts';
import { findTrunk, hasBranch } from '../base/git/trunk.ts';
import { type Adoption, type AdoptionHistory, decideAdoption } from './adopt.ts';
import { readBranchRecords } from './branch-records.ts';
import { type CheckFacts, checkPlan, type PlanFinding, type Strictness } from './check.ts';
import { readRepositoryFiles } from './file-doubts.ts';
import { findPlanFile, pathInRepo } from './paths.ts';
import {
  approvePlanFile,
  describeRevision,
  type PlanFile,
  readApproved,
  readPlanFile,
  readUnapprovedFile,
} from './plan-file.ts';
import { resolveStack, sharedBranches, stackDoubts } from './stack.ts';
import { blocking, type Doubt, describeDoubt, NO_LINE, type State } from './state.ts';
import { editState, headStamp, readState } from './store.ts';

type PlanRepository = Pick<CheckFacts, 'trunk' | 'longLived' | 'hasBranch' | 'files'> & AdoptionHistory;

async function readRepository(checkout: Checkout, toApprove?: PlanFile): Promise<PlanRepository> {
  const trunk = (await findTrunk(checkout))?.name ?? 'main';
  return {
    trunk,
    longLived: longLivedBeside(checkout, trunk),
    adopted: readApproved(checkout),
    hasBranch: (name) => hasBranch(checkout, name),
    approvedFile: (plan) => readPlanFile(checkout, plan),
    branchRecords: readBranchRecords(checkout),
    files: toApprove && (await readRepositoryFiles(checkout, toApprove)),
  };
}

/** A plan file that a person names, from `cwd` or from the top of the repository. */
export function openPlanFile(checkout: Checkout, cwd: string, given: string): PlanFile {
  const fromCwd = given.startsWith('~') ? given : resolve(realpathSync.native(cwd), given);
  const found = [fromCwd, given].find((each) => findPlanFile(checkout, each));
  const planFile = found && readUnapprovedFile(checkout, pathInRepo(checkout, found) ?? found);
  if (!planFile) throw new Refusal(`There is no file ${given}. Give the path of the plan file.`);
  return planFile;
}

/** All that is doubtful about the plan that yah follows. A run should not start while any finding blocks. */
export async function reviewState(checkout: Checkout, state: State, strict?: Strictness): Promise<PlanFinding[]> {
  const { file: name, plan, places } = state;
  const doubts = state.doubts.map((doubt) => ({ ...doubt, name }));
  const planFile = readPlanFile(checkout, plan);
  const revision = describeRevision(checkout, planFile);
  if (revision) doubts.push({ line: NO_LINE, problem: revision, fix: '', blocksRun: false, name });
  // A plan that was written into the state file by hand is approved by its first run.
  const isApproved = readApproved(checkout).some(({ file }) => file === planFile?.path);
  const faults = plan
    ? checkPlan(plan, {
        ...(await readRepository(checkout, isApproved ? undefined : planFile)),
        name,
        strict,
        planFile,
      })
    : [];
  return [...doubts, ...faults].map((finding) => ({ ...finding, id: places?.[finding.line] }));
}

export interface Reviewed extends Adoption {
  findings: PlanFinding[];
}

/** What adopting the file would do, and what is wrong with it. */
export async function reviewPlanFile(
  checkout: Checkout,
  planFile: PlanFile,
  { strict, replaces }: { strict?: Strictness; replaces?: string } = {},
): Promise<Reviewed> {
  const [state, repository] = await Promise.all([readState(checkout), readRepository(checkout, planFile)]);
  return reviewAdoption(state, planFile, { ...repository, replaces }, strict);
}

export async function adoptPlanFile(checkout: Checkout, planFile: PlanFile, replaces?: string): Promise<Reviewed> {
  const [repository, at] = await Promise.all([readRepository(checkout, planFile), headStamp(checkout)]);
  let reviewed: Reviewed | undefined;
  await editState(checkout, (state) => {
    if (planFile.path === state.file)
      throw new Refusal(`${state.file} cannot be its own plan file. Move the phases to one.`);
    reviewed = reviewAdoption(state, planFile, { ...repository, replaces });
    const faults = reviewed.findings.filter(({ blocksRun }) => blocksRun).map((each) => describeDoubt(each, each));
    if (faults.length > 0) throw new Refusal(`Nothing was adopted.\n${faults.join('\n')}`);
    // Under the plan's lock, so that a run never reads the new phases with the old text.
    approvePlanFile(checkout, reviewed.plan.title, planFile);
    return [{ ...reviewed.edit, at }, ...(reviewed.followingEdits ?? [])];
  });
  return reviewed as Reviewed;
}

function reviewAdoption(state: State, planFile: PlanFile, repository: PlanRepository, strict?: Strictness): Reviewed {
  const adoption = decideAdoption(state, planFile, repository.trunk, repository);
  const name = planFile.path;
  const doubts = [
    ...stackDoubts(adoption.plan),
    ...droppedBases(adoption, repository),
    ...sharedBranches(adoption.plan, adoption.others, repository.hasBranch),
  ].map((doubt) => ({ ...doubt, name }));
  return { ...adoption, findings: [...doubts, ...checkPlan(adoption.plan, { ...repository, name, planFile, strict })] };
}

/** A phase that still stood on a dropped one would take that code with it. */
function droppedBases({ plan, changes = [] }: Adoption, { trunk, branchRecords = [] }: PlanRepository): Doubt[] {
  const dropped = [
    ...changes.filter(({ change }) => change === 'removed'),
    ...branchRecords.filter(({ isDropped }) => isDropped),
  ];
  return resolveStack(plan, trunk).flatMap(({ label, base, parent, line }) =>
    !parent && dropped.some(({ branch }) => branch === base)
      ? blocking(line, `${label} builds on ${base}, whose phase has left the plan.`, 'Give it another base, or none.')
      : [],
  );
}
