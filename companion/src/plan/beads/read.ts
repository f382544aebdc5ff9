// Beads as plans and tasks: a plan is an epic, its children are phases, and theirs are sub-tasks. Pure.

import { groupBy } from '../../base/collections.ts';
import { oneLine } from '../../base/text/wording.ts';
import { type FieldName, faultOf, labelOf, withoutLabel } from '../markdown/phase-line.ts';
import { currentOf, followedPlan, stackDoubts } from '../stack.ts';
import { blocking, type Doubt, KINDS, type Next, type Phase, type Plan, type Status, type Task } from '../state.ts';
import { type Bead, LABELS } from './bead.ts';

/** The rest of yah tells items apart, and orders them, by line. Beads get lines that no state file can reach. */
const FIRST_LINE = 1_000_000;
const FIELDS: FieldName[] = ['branch', 'base', 'kind', 'pr'];
const STATUSES = new Map<string, Status>([
  ['open', 'open'],
  ['in_progress', 'doing'],
  ['hooked', 'doing'],
  ['closed', 'closed'],
]);

export interface BeadsReading {
  /** The newest first. */
  plans: Plan[];
  plan?: Plan;
  current?: Phase;
  /** The current phase's or, once the plan is done, the epic's. */
  next?: Next;
  /** All but phases and epics, less the closed ones that belong to no phase. */
  tasks: Task[];
  followUps: Task[];
  doubts: Doubt[];
  beadAt: Map<number, Bead>;
}

const naturally = (a: string, b: string) => a.localeCompare(b, 'en', { numeric: true });
export const firstNote = ({ notes }: Bead) => oneLine(notes.trimStart().split(/[\r\n]/, 1)[0] ?? '');

export function readBeads(beads: Bead[], branch: string | undefined): BeadsReading {
  const kept = beads.filter(({ metadata }) => !metadata.dropped);
  const children = groupBy(kept, ({ parent }) => parent);
  const childrenOf = ({ id }: Bead) => children.get(id)?.sort((a, b) => naturally(a.id, b.id)) ?? [];
  const beadAt = new Map<number, Bead>();
  const place = (bead: Bead) => {
    const line = FIRST_LINE + beadAt.size;
    beadAt.set(line, bead);
    return line;
  };

  const epics = beads
    .filter((bead) => bead.type === 'epic' && bead.status !== 'closed' && isPlan(bead, childrenOf(bead)))
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  const drafts = epics.map((epic): Plan => {
    const line = place(epic);
    const phases = phasesAmong(childrenOf(epic)).map((bead, index) => ({
      ...phaseOf(bead, index, place(bead)),
      subtasks: childrenOf(bead).map((child) => taskOf(child, place(child))),
    }));
    return { title: oneLine(epic.title), file: epic.spec || undefined, line, phases };
  });
  const placed = new Set(beadAt.values());
  const loose = beads
    .filter((bead) => !placed.has(bead) && bead.status !== 'closed' && (bead.type !== 'epic' || isHuman(bead)))
    .map((bead) => taskOf(bead, place(bead)));

  const plans = drafts.filter(({ phases }) => phases.length > 0);
  const plan = followedPlan(plans);
  const current = plan && currentOf(plan, branch).current;
  const epic = plan && beadAt.get(plan.line);
  return {
    plans,
    plan,
    current,
    next: current ? current.next : epic && nextOf(epic, plan.line),
    tasks: [...plans.flatMap(({ phases }) => phases.flatMap(({ subtasks }) => subtasks)), ...loose],
    followUps: loose.filter(({ line }) => beadAt.get(line)?.labels.includes(LABELS.followUp)),
    doubts: [
      ...drafts.filter(({ line }) => beadAt.get(line)?.metadata.incomplete).map(halfWritten),
      ...(plan?.phases.flatMap((phase) => phaseDoubts(phase, beadAt.get(phase.line))) ?? []),
      ...(plan ? stackDoubts(plan, (line) => `${beadAt.get(line)?.id}`) : []),
    ],
    beadAt,
  };
}

const isHuman = ({ labels }: Bead) => labels.includes(LABELS.human);
const isPhase = ({ title, labels }: Bead) => labels.includes(LABELS.phase) || labelOf(title) !== undefined;

/** Most epics are no plan of yah's, and a run must not take one up. */
const isPlan = (epic: Bead, children: Bead[]) =>
  epic.labels.includes(LABELS.plan) || (children.length > 0 && children.every(isPhase));

function phasesAmong(children: Bead[]): Bead[] {
  const phases = children.some(isPhase) ? children.filter(isPhase) : children;
  if (phases.every(({ metadata }) => typeof metadata.order === 'number'))
    return phases.toSorted((a, b) => Number(a.metadata.order) - Number(b.metadata.order));
  if (!phases.every(({ title }) => labelOf(title))) return phases;
  return phases.toSorted((a, b) => naturally(labelOf(a.title) ?? '', labelOf(b.title) ?? ''));
}

function taskOf(bead: Bead, line: number): Task {
  return { title: oneLine(bead.title), status: STATUSES.get(bead.status) ?? 'open', waitsOnYou: isHuman(bead), line };
}

/** Empty and null are both "not set". bd stores `pr=12` as a number and `pr=#12` as text. */
function fieldOf({ metadata }: Bead, name: FieldName): string | undefined {
  const value = metadata[name] ?? '';
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return (name === 'pr' ? text.replace(/^#/, '') : text) || undefined;
}

function phaseOf(bead: Bead, index: number, line: number): Omit<Phase, 'subtasks'> {
  const [branch, base, kind, pr] = FIELDS.map((name) => {
    const value = fieldOf(bead, name);
    return value && !faultOf(name, value) ? value : undefined;
  });
  const status = STATUSES.get(bead.status) ?? 'unclear';
  const next = status === 'closed' ? undefined : nextOf(bead, line);
  return {
    ...taskOf(bead, line),
    label: labelOf(bead.title) ?? `P${index + 1}`,
    title: oneLine(withoutLabel(bead.title)),
    status,
    branch,
    base,
    kind: KINDS.find((each) => each === kind?.toLowerCase()),
    pr: pr ? Number(pr) : undefined,
    next,
    parked: status === 'open' && bead.metadata.parked ? next?.text : undefined,
  };
}

function nextOf(bead: Bead, line: number): Next | undefined {
  const text = firstNote(bead);
  const { next, next_at: at } = bead.metadata;
  // The stamp does not apply once a person has changed the line.
  const isStamped = next === text && typeof at === 'string' && /^[\da-f]{4,64}$/.test(at);
  return text ? { text, at: isStamped ? at : undefined, more: 0, line } : undefined;
}

function phaseDoubts({ label, status, line }: Phase, bead: Bead | undefined): Doubt[] {
  if (!bead) return [];
  const faults = FIELDS.flatMap((name) => {
    const value = fieldOf(bead, name);
    const problem = value && faultOf(name, value);
    return problem ? blocking(line, problem, `Run yah plan set ${label} ${name} <value>.`) : [];
  });
  if (status !== 'unclear') return faults;
  const fix = `Run yah plan reopen ${label} or yah plan close ${label}.`;
  return [blocking(line, `${label} is ${bead.status}, which is neither open nor closed.`, fix), ...faults];
}

function halfWritten({ title, file, line }: Plan): Doubt {
  const fix = `Run yah plan adopt ${file ?? '<file>'} again, or close the epic.`;
  return blocking(line, `Only part of "${title}" was written.`, fix);
}
