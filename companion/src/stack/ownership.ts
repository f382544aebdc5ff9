// The one rule that follows any revision of a plan: a branch may hold only its own commits and those of the phases
// below it. One that holds any other is displaced, and a new branch with only its own commits takes its place.
import { Refusal } from '../base/errors.ts';
import type { BranchRecord, OwnWork } from '../plan/branch-records.ts';
import type { StackedPhase } from '../plan/stack.ts';
import type { Project } from './project.ts';
import type { PhaseView } from './view.ts';

/** A phase and those that it stands on in the plan, nearest first. */
export function withThoseBelow(phase: StackedPhase, phases: StackedPhase[]): StackedPhase[] {
  const chain = new Set([phase]);
  for (const { parent } of chain) for (const each of phases) if (each.label === parent) chain.add(each);
  return [...chain];
}

/** The commits of a phase's branch, here and on origin, that the branch on which the stack lands does not have. */
function commitsHeld({ history }: Project, view: PhaseView): Promise<string[]> {
  const tips = [view.head, view.local, view.pushed].flatMap((tip) => tip ?? []);
  return history.between(tips, view.trunkTips);
}

/** The records, with an owner for every commit of the stack. One that has none yet belongs to the lowest branch that holds it. */
export async function withOwners(
  project: Project,
  plan: string,
  views: PhaseView[],
  records: BranchRecord[],
): Promise<BranchRecord[]> {
  const phases = views.map(({ phase }) => phase);
  const depthOf = ({ phase }: PhaseView) => withThoseBelow(phase, phases).length;
  const owned = new Set(records.flatMap(({ commits }) => commits));
  const byBranch = new Map(records.map((record) => [record.branch, record]));
  for (const view of views.filter(({ head }) => head).toSorted((a, b) => depthOf(a) - depthOf(b))) {
    const { branch, pr } = view.phase;
    const known = byBranch.get(branch) ?? { plans: [plan], commits: [] };
    const fresh = (await commitsHeld(project, view)).filter((commit) => !owned.has(commit));
    for (const commit of fresh) owned.add(commit);
    const commits = [...known.commits, ...fresh];
    byBranch.set(branch, { ...known, branch, pr: view.pull?.number ?? pr, commits });
  }
  return [...byBranch.values()];
}

/** The branches whose commits a phase's branch holds and should not, if the phases stand as in `phases`. */
export async function foreignBranchesIn(
  project: Project,
  view: PhaseView,
  { phases, views, records }: { phases: StackedPhase[]; views: PhaseView[]; records: BranchRecord[] },
): Promise<string[]> {
  const phase = phases.find(({ branch }) => branch === view.phase.branch);
  if (!phase || view.landed || records.length === 0) return [];
  const allowed = new Set(withThoseBelow(phase, phases).map(({ branch }) => branch));
  // A person may merge a pull request into the branch below it, which then lands both.
  const mergedIn = views.filter(({ phase: { branch } }) => phases.some((each) => each.branch === branch));
  for (const name of allowed)
    for (const { pull } of mergedIn)
      if (pull?.state === 'merged' && pull.base.name === name) allowed.add(pull.head.name);
  const held = new Set(await commitsHeld(project, view));
  return records
    .filter(({ branch, commits }) => !allowed.has(branch) && commits.some((commit) => held.has(commit)))
    .map(({ branch }) => branch);
}

/** What a phase has added to whatever it stood on. Call it with records in which every commit has an owner. */
export async function ownWork(
  project: Project,
  view: PhaseView,
  records: BranchRecord[],
): Promise<OwnWork | undefined> {
  const { head, phase } = view;
  const own = new Set(records.find(({ branch }) => branch === phase.branch)?.commits);
  if (!head) return undefined;
  const held = (await project.history.between([head], view.trunkTips)).filter((commit) => own.has(commit));
  const parents = await Promise.all(held.map(project.history.parentsOf));
  const commits = held.filter((_, index) => parents[index]?.length === 1).reverse();
  const bases = [...new Set(parents.flat())].filter((commit) => !held.includes(commit));
  return commits.length > 0 ? { head, commits, bases: await project.history.newestOf(bases) } : undefined;
}

/** Nothing is merged from a displaced branch or pushed on top of one, since that would spread what has to go. */
export function requireInPlace(view: PhaseView | undefined): void {
  for (let each = view; each; each = each.parent) {
    const why = each.displaced ?? (each !== view && workToTakeOver(each) && 'its commits are not there yet');
    if (!why) continue;
    throw new Refusal(
      `The plan was revised, and ${each.phase.label} has to move to a new branch first: ${why}. \`yah run --plan\` does that.`,
    );
  }
}

/** For a replacement that has no commit of its own yet. */
export function workToTakeOver({ record, head }: Pick<PhaseView, 'record' | 'head'>): OwnWork | undefined {
  return record?.start === undefined || record.start === head ? record?.work : undefined;
}
