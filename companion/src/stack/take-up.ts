// Takes a plan up from its pull requests, on a machine whose STATE.md lacks it or is behind.
import { existsSync } from 'node:fs';
import type { GitHub } from '../../../action/src/github/client.ts';
import { readPulls, type TrackedPull } from '../../../action/src/github/pulls.ts';
import { recordsOfWriters } from '../../../action/src/github/recorded-pulls.ts';
import { plainLine } from '../../../action/src/map/escape.ts';
import type { PhaseRecord, RecordPhase } from '../../../action/src/map/record.ts';
import { checkoutKey, dataPath } from '../base/config/data-folder.ts';
import { Refusal } from '../base/errors.ts';
import { writeAtomically } from '../base/files/write.ts';
import { type Checkout, currentBranch } from '../base/git/checkout.ts';
import { requireGitHub } from '../base/github/connect.ts';
import { faultOf, labelOf, printPhase } from '../plan/markdown/phase-line.ts';
import { pathInRepo } from '../plan/paths.ts';
import { approvePlanFile, type PlanFile, readUnapprovedFile } from '../plan/plan-file.ts';
import { parsePlanFile } from '../plan/reader/parse.ts';
import { resolveStack, slug, stackDoubts } from '../plan/stack.ts';
import { type DraftedPhase, type Edit, KINDS, NO_LINE, type Plan, planOf, type State } from '../plan/state.ts';
import { editState } from '../plan/store.ts';
import { readOpenStacks } from './open-stacks.ts';

/** A phase as the newest record has it, with what only its own pull request knows. */
type RecordedPhase = RecordPhase & { pull?: TrackedPull };

export interface TakenUp {
  state: State;
  title: string;
  /** Where the plan's text came from. With `state` it was here already, and only its progress was brought up to date. */
  from: 'state' | 'repository' | 'records';
}

export async function takeUp(checkout: Checkout, number?: number): Promise<TakenUp> {
  const github = await requireGitHub(checkout);
  const { record, phases } = await readRecordedPlan(github, await recordToStartFrom(checkout, github, number));
  const title = plainLine(record.plan);
  let from: TakenUp['from'] = 'state';
  const state = await editState(checkout, (state) => {
    const here = planOf(state, title);
    if (here) return progressOf(here, phases);
    const drafts = phases.map(draftOf);
    const plan = {
      title,
      line: NO_LINE,
      phases: drafts.map((each) => ({ status: 'open' as const, ...each, subtasks: [], line: NO_LINE })),
    };
    const [doubt] = stackDoubts(plan);
    if (doubt) throw damaged(title, doubt.problem);
    const committed = fileInRepository(checkout, record);
    from = committed ? 'repository' : 'records';
    const planFile = committed ?? writePlanFile(checkout, title, phases);
    approvePlanFile(checkout, title, planFile);
    const withTasks = drafts.map((draft, index) => ({
      ...draft,
      subtasks: draft.status === 'closed' ? [] : planFile.phases[index]?.subtasks,
    }));
    return [{ set: 'plan', to: { title, file: planFile.path, phases: withTasks } }, ...progressOf(plan, phases)];
  });
  return { state, title, from };
}

const damaged = (title: string, problem: string) =>
  new Refusal(`Nothing was taken up, since the record of "${title}" is damaged. ${problem}`);

async function recordToStartFrom(checkout: Checkout, github: GitHub, number?: number): Promise<PhaseRecord> {
  if (number) {
    const pulls = await readPulls(github, { numbers: [number] });
    if (pulls.length === 0) throw new Refusal(`There is no pull request #${number}.`);
    const [found] = await recordsOfWriters(github, pulls);
    if (found) return found.record;
    throw new Refusal(`#${number} has no phase record from someone with write access, and only such a one counts.`);
  }
  const stacks = await readOpenStacks(github);
  const branch = currentBranch(checkout);
  const own = stacks.filter(({ record }) => record.phases.some((phase) => phase.branch === branch));
  const [first, second] = own.length > 0 ? own : stacks;
  if (!first)
    throw new Refusal(
      'No open pull request has a phase record from someone with write access. If the stack so far has merged, name one of its pull requests.',
    );
  if (!second) return first.record;
  const choices = stacks.map(({ record, pulls }) => `yah plan take-up ${pulls[0]}   # ${plainLine(record.plan)}`);
  throw new Refusal(`Several plans have open pull requests. Name one:\n${choices.join('\n')}`);
}

/** A later pull request may hold a revision of the plan, whose phases may have pull requests in turn. */
async function readRecordedPlan(
  github: GitHub,
  start: PhaseRecord,
  since = 0,
): Promise<{ record: PhaseRecord; phases: RecordedPhase[] }> {
  const pulls = await readPulls(github, { branches: start.phases.flatMap(({ branch }) => branch ?? []) });
  const recorded = (await recordsOfWriters(github, pulls)).filter(({ record }) => record.plan === start.plan);
  const [newest] = recorded;
  const branchesOf = ({ phases }: PhaseRecord) => phases.map(({ branch }) => branch).join(' ');
  if (newest && newest.pull.number > since && branchesOf(newest.record) !== branchesOf(start))
    return readRecordedPlan(github, newest.record, newest.pull.number);
  const record = newest?.record ?? start;
  const phases = record.phases.map((phase) => {
    const own = recorded.find(({ pull }) => pull.head.name === phase.branch && pull.state !== 'closed');
    const detail = own?.record.phases.find(({ branch }) => branch === phase.branch);
    return { ...phase, doneWhen: phase.doneWhen ?? detail?.doneWhen, files: detail?.files, pull: own?.pull };
  });
  return { record, phases };
}

/** A record's `closed` is believed only for a phase that never had a pull request. For the others, GitHub is asked. */
function statusOf({ pull, closed, pr }: RecordedPhase): 'open' | 'doing' | 'closed' {
  if (!pull) return closed && !pr ? 'closed' : 'open';
  return pull.state === 'merged' || pull.phase?.state === 'success' ? 'closed' : 'doing';
}

function draftOf(phase: RecordedPhase): DraftedPhase {
  const { label, title, branch, base, kind, waitsOnYou = false } = phase;
  const fault =
    (branch && faultOf('branch', branch)) ||
    (base && faultOf('base', base)) ||
    (labelOf(label) !== label && 'A phase has no label.');
  if (fault) throw new Refusal(`Nothing was taken up, since the phase record is damaged. ${plainLine(fault)}`);
  return {
    label,
    title: plainLine(title),
    branch,
    base,
    waitsOnYou,
    kind: KINDS.find((each) => each === kind),
    status: statusOf(phase),
  };
}

/** Only forward: a phase that was closed here stays closed. */
function progressOf(plan: Plan, phases: RecordedPhase[]): Edit[] {
  return resolveStack(plan, '').flatMap(({ label, branch, pr, status }): Edit[] => {
    const recorded = phases.find((each) => each.branch === branch);
    if (!recorded?.pull) return [];
    const [ref, to] = [{ phase: label, plan: plan.title }, statusOf(recorded)];
    return [
      ...(pr === recorded.pull.number ? [] : [{ set: 'pr', to: recorded.pull.number, ...ref } as const]),
      ...(status === 'closed' || status === to ? [] : [{ set: 'status', to, ...ref } as const]),
    ];
  });
}

const hasPhases = (planFile: PlanFile, phases: RecordPhase[]) =>
  planFile.phases.map(({ label }) => label).join() === phases.map(({ label }) => label).join();

/** The file that the record names, if this checkout has it with the same phases. */
function fileInRepository(checkout: Checkout, { file, phases }: PhaseRecord): PlanFile | undefined {
  const path = file && pathInRepo(checkout, file);
  const planFile = path ? readUnapprovedFile(checkout, path) : undefined;
  const isSame =
    planFile &&
    hasPhases(planFile, phases) &&
    planFile.phases.every(({ title }, index) => slug(title) === slug(phases[index]?.title ?? ''));
  return isSame ? planFile : undefined;
}

/** Outside the repository, so that it is in nobody's commits. One that is there already may have been edited, and stays. */
function writePlanFile(checkout: Checkout, title: string, phases: RecordedPhase[]): PlanFile {
  const newest = Math.max(0, ...phases.map(({ pull }) => pull?.number ?? 0));
  const path = dataPath('plans', `${checkoutKey(checkout)}-${slug(title)}-${newest}.md`);
  const text = [`# ${title}`, ...phases.map(sectionOf)].join('\n\n');
  // A record's text is kept to one line, so that none of it can become a command.
  const { doubts, phases: read } = parsePlanFile(text, path);
  if (
    read.length !== phases.length ||
    read.some(({ checks }) => checks.length > 0) ||
    doubts.some(({ blocksRun }) => blocksRun)
  )
    throw damaged(title, 'Its text does not read back as these phases.');
  if (!existsSync(path)) writeAtomically(path, `${text}\n`);
  return readUnapprovedFile(checkout, path) as PlanFile;
}

function sectionOf(phase: RecordedPhase): string {
  const { doneWhen, after, files = [] } = phase;
  const quoted = (path: string) => `\`${plainLine(path).replaceAll('`', '')}\``;
  const fileLines = files.map(
    ({ change, path, from, note }) =>
      `${change} ${from ? `${quoted(from)} -> ` : ''}${quoted(path)}${note ? ` — ${plainLine(note)}` : ''}`,
  );
  const lines = [
    `### ${printPhase(draftOf(phase))}`,
    doneWhen && `Done when: ${plainLine(doneWhen)}`,
    after && `After it merges: ${plainLine(after)}`,
    ...(files.length > 0 ? ['Files:', ...fileLines] : []),
  ];
  return lines.filter(Boolean).join('\n');
}
