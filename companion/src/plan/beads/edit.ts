// Beads in, beads out. Nothing is written until every edit has been made here, and none does anything a second time.

import { Refusal } from '../../base/errors.ts';
import { oneLine } from '../../base/text/wording.ts';
import { findTask, locatePhase, requiredLine } from '../locate.ts';
import { faultOf, readTaskTitle } from '../markdown/phase-line.ts';
import type { EditOf, Task } from '../state.ts';
import { type DraftedPhase, type Edit, isPlan, type Phase, type State, started, subtaskChanges } from '../state.ts';
import { type Bead, LABELS } from './bead.ts';
import { fileWins, joinStates } from './join.ts';
import { firstNote } from './read.ts';

const TITLE_BYTES = 500;
const STATUS_NAMES = { open: 'open', doing: 'in_progress', closed: 'closed' };

/** The beads as an edit sees them. It changes them in place. */
interface BeadsDraft {
  beads: Bead[];
  state: State;
  beadOf(item: { line: number }): Bead;
}

/** Answers with the beads as they should be, and with the edits that are left for the state file, which says `file`. */
export function editBeads(stored: Bead[], edits: Edit[], { file, branch }: { file: State; branch?: string }) {
  const beads = stored.map((bead) => ({ ...bead, metadata: { ...bead.metadata } }));
  const forFile = edits.filter((edit) => {
    const state = joinStates(file, { kind: 'listed', beads }, branch);
    const beadOf = ({ line }: { line: number }) => beads.find(({ id }) => id === state.places?.[line]) as Bead;
    const draft = { beads, state, beadOf };
    if (edit.set === 'ticked') return !(tickNamedBead(draft, edit) || (!fileWins(file) && tick(draft, edit)));
    if (fileWins(file) || edit.set === 'aim') return true;
    if (edit.set === 'next') return !setNext(draft, edit);
    apply(draft, edit);
    return edit.set === 'tidy';
  });
  return { beads, forFile };
}

function apply(draft: BeadsDraft, edit: Exclude<Edit, EditOf<'ticked' | 'aim' | 'next'>>): void {
  const { state, beadOf } = draft;
  if (edit.set === 'follow-up') addFollowUp(draft, edit);
  else if (edit.set === 'parked') park(draft);
  else if (edit.set === 'plan') setPlan(draft, edit);
  else if (edit.set === 'tidy') {
    for (const plan of state.plans.filter(({ title }) => edit.plans.includes(title)))
      if (plan.phases.every(({ status }) => status === 'closed')) beadOf(plan).status = 'closed';
  } else if (edit.set === 'status') {
    const { phase } = locatePhase(state, edit);
    if (phase.status !== edit.to) beadOf(phase).status = STATUS_NAMES[edit.to];
    if (edit.to !== 'open') beadOf(phase).metadata.parked = undefined;
  } else {
    const { phase } = locatePhase(state, edit);
    const fault = faultOf(edit.set, String(edit.to));
    if (fault) throw new Refusal(`${fault} ${phase.label} is unchanged.`);
    beadOf(phase).metadata[edit.set] = edit.to;
  }
}

/** Answers whether a bead took it. */
function setNext({ state, beadOf }: BeadsDraft, edit: EditOf<'next'>): boolean {
  const named = edit.phase ? locatePhase(state, { ...edit, phase: edit.phase }).phase : undefined;
  // The NEXT that a closed phase is given is meant for whatever comes after it.
  const holder = named && named.status !== 'closed' ? named : (state.current ?? state.plan);
  if (holder) writeNext(beadOf(holder), requiredLine(edit.to, 'NEXT'), edit.at);
  return holder !== undefined;
}

/** Replaces the first line of the notes if yah wrote it. A person's line moves down. */
function writeNext(bead: Bead, text: string, at?: string): void {
  const isReplaced = [bead.metadata.next, text].includes(firstNote(bead));
  const rest = isReplaced ? bead.notes.replace(/^\s*[^\r\n]*\r?\n?/, '') : bead.notes;
  bead.notes = rest ? `${text}\n${rest}` : text;
  Object.assign(bead.metadata, { next: text, next_at: at });
}

/** Answers whether the task is a bead. */
function tick({ state, beadOf }: BeadsDraft, edit: EditOf<'ticked'>): boolean {
  const phases = state.plans.flatMap((plan) => plan.phases);
  const tasks = new Set([
    ...phases.flatMap(({ subtasks }) => subtasks),
    ...[state.followUps, state.doing, state.openTasks, state.waitingOnYou].flat(),
  ]);
  for (const phase of phases) tasks.delete(phase);
  const task = findTask(state, [...tasks], edit);
  if (!state.places?.[task.line]) return false;
  beadOf(task).status = 'closed';
  return true;
}

/** By its id, as `yah where` lists it. A phase is not closed by a tick, which a run's sessions may make. */
function tickNamedBead({ state, beadOf }: BeadsDraft, { task }: EditOf<'ticked'>): boolean {
  const named = state.waitingOnYou.find((each) => state.places?.[each.line] === task && !('label' in each));
  if (named) beadOf(named).status = 'closed';
  return named !== undefined;
}

function addFollowUp({ beads, state }: BeadsDraft, edit: EditOf<'follow-up'>): void {
  const typed = readTaskTitle(requiredLine(edit.text, 'A follow-up'));
  const title = fitted(requiredLine(typed.title, 'A follow-up'));
  if (state.followUps.some((task) => task.title === title && task.status !== 'closed')) return;
  const labels = [LABELS.followUp, ...(edit.waitsOnYou || typed.waitsOnYou ? [LABELS.human] : [])];
  add(beads, { title, labels, description: title === typed.title ? undefined : typed.title });
}

function park({ state, beadOf }: BeadsDraft): void {
  for (const phase of state.plan?.phases ?? []) {
    if (phase.status !== 'doing' && phase !== state.current) continue;
    const bead = beadOf(phase);
    if (!phase.next) writeNext(bead, `Continue ${phase.label}: ${phase.title}`);
    bead.status = 'open';
    bead.metadata.parked = true;
  }
}

function setPlan(draft: BeadsDraft, { to, revises, at }: EditOf<'plan'>): void {
  const { beads, state, beadOf } = draft;
  const title = wholeTitle(to.title);
  const old = state.plans.find((plan) => (revises ? isPlan(plan, revises) : plan.title === title));
  if (Boolean(old) !== (revises !== undefined)) return;
  const { first, phases } = started(to.phases);
  if (!old && first) park(draft);
  const abandoned = beads.find((bead) => bead.metadata.incomplete && bead.title === title && bead.status !== 'closed');
  const epic = old ? beadOf(old) : (abandoned ?? add(beads, { type: 'epic' }));
  Object.assign(epic, { title, spec: to.file, labels: withLabel(epic.labels, LABELS.plan, true) });
  epic.metadata.incomplete = undefined;

  const left = new Set(old?.phases);
  (old ? to.phases : phases).forEach((phase, index) => {
    const was = [...left].find(({ label }) => label === phase.was);
    const bead = was && left.delete(was) ? beadOf(was) : add(beads, { parent: epic.id });
    describePhase(bead, phase, index);
    setSubtasks(draft, bead, was?.subtasks ?? [], phase);
    if (phase.status === 'closed' || (!old && phase.status === 'doing')) bead.status = STATUS_NAMES[phase.status];
    if (!old && phase.label === first?.label) writeNext(bead, oneLine(`Start ${phase.label}: ${phase.title}`), at);
  });
  for (const phase of left) drop(beadOf(phase));
}

function setSubtasks({ beads, beadOf }: BeadsDraft, parent: Bead, old: Task[], { subtasks = [] }: DraftedPhase): void {
  const listed = subtasks.map((task) => ({ ...task, title: fitted(task.title) }));
  const { added, ticked, removed } = subtaskChanges(old, listed);
  for (const { title, status, waitsOnYou } of added) {
    const labels = waitsOnYou ? [LABELS.human] : [];
    add(beads, { title, parent: parent.id, status: status === 'closed' ? status : 'open', labels });
  }
  for (const task of ticked) beadOf(task).status = 'closed';
  for (const task of removed) drop(beadOf(task));
}

function describePhase(bead: Bead, phase: DraftedPhase, order: number): void {
  const { label, title, branch, base, kind, waitsOnYou } = phase;
  bead.title = wholeTitle(`${label} ${title}`);
  bead.labels = withLabel(withLabel(bead.labels, LABELS.phase, true), LABELS.human, waitsOnYou);
  Object.assign(bead.metadata, { branch, base, kind, order } satisfies Partial<Phase> & { order: number });
  if (phase.losesPull) bead.metadata.pr = undefined;
}

/** yah deletes no bead, since its notes and comments are people's. */
function drop(bead: Bead): void {
  bead.status = 'closed';
  bead.metadata.dropped = true;
}

/** Its id holds until bd gives it one. */
function add(beads: Bead[], fields: Partial<Bead>): Bead {
  const [id, createdAt] = [`new ${beads.length}`, new Date().toISOString()];
  const blank = { type: 'task', title: '', status: 'open', notes: '', labels: [], metadata: {} };
  const bead = { id, createdAt, ...blank, ...fields };
  beads.push(bead);
  return bead;
}

const withLabel = (labels: string[], label: string, has: boolean) => [
  ...labels.filter((each) => each !== label),
  ...(has ? [label] : []),
];

function fitted(title: string): string {
  if (Buffer.byteLength(title) <= TITLE_BYTES) return title;
  const { read } = new TextEncoder().encodeInto(title, new Uint8Array(TITLE_BYTES - Buffer.byteLength('…')));
  return `${title.slice(0, read)}…`;
}

/** Plans and phases are found again by their titles, so these cannot be cut. */
function wholeTitle(text: string): string {
  const title = requiredLine(text, 'A title');
  if (fitted(title) === title) return title;
  throw new Refusal(`bd takes titles of up to ${TITLE_BYTES} bytes. Shorten "${title.slice(0, 40)}…".`);
}
