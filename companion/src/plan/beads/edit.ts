// Beads in, beads out. Nothing is written until every edit has been made here, and none does anything a second time.
import { Refusal } from '../../base/errors.ts';
import { oneLine } from '../../base/text/wording.ts';
import { findTask, locatePhase, requiredLine } from '../locate.ts';
import { faultOf, readTaskTitle } from '../markdown/phase-line.ts';
import { type DraftedPhase, type Edit, isPlan, type Phase, type State, started, subtaskChanges } from '../state.ts';
import { type Bead, LABELS } from './bead.ts';
import { fileWins, joinStates } from './join.ts';
import { firstNote } from './read.ts';

type EditOf<Name> = Extract<Edit, { set: Name }>;

const TITLE_BYTES = 500;
const STATUS_NAMES = { open: 'open', doing: 'in_progress', closed: 'closed' };

export interface Setting {
  /** What the state file alone says. */
  file: State;
  branch?: string;
}

/** The beads as an edit sees them. It changes them in place. */
interface Desk {
  beads: Bead[];
  state: State;
  beadOf(item: { line: number }): Bead;
}

/** Answers with the beads as they should be, and with the edits that are the state file's to make. */
export function editBeads(stored: Bead[], edits: Edit[], setting: Setting): { beads: Bead[]; forFile: Edit[] } {
  const beads = stored.map((bead) => ({ ...bead, metadata: { ...bead.metadata } }));
  const forFile = edits.filter((edit) => {
    const state = joinStates(setting.file, { kind: 'listed', beads }, setting.branch);
    const beadOf = ({ line }: { line: number }) => beads.find(({ id }) => id === state.places?.[line]) as Bead;
    const desk = { beads, state, beadOf };
    if (fileWins(setting.file)) return !(edit.set === 'ticked' && tickNamedBead(desk, edit));
    return apply(desk, edit) === 'for-file';
  });
  return { beads, forFile };
}

function apply(desk: Desk, edit: Edit): 'done' | 'for-file' {
  const { state, beadOf } = desk;
  switch (edit.set) {
    case 'status': {
      const { phase } = locatePhase(state, edit);
      const bead = beadOf(phase);
      bead.status = phase.status === edit.to ? bead.status : STATUS_NAMES[edit.to];
      if (edit.to !== 'open') bead.metadata.parked = undefined;
      return 'done';
    }
    case 'pr':
    case 'base':
    case 'branch':
    case 'kind': {
      const { phase } = locatePhase(state, edit);
      const fault = faultOf(edit.set, String(edit.to));
      if (fault) throw new Refusal(`${fault} ${phase.label} is unchanged.`);
      beadOf(phase).metadata[edit.set] = edit.to;
      return 'done';
    }
    case 'next':
      return setNext(desk, edit);
    case 'aim':
      return 'for-file';
    case 'ticked':
      return tick(desk, edit);
    case 'follow-up':
      addFollowUp(desk, edit);
      return 'done';
    case 'parked':
      park(desk);
      return 'done';
    case 'plan':
      setPlan(desk, edit);
      return 'done';
    case 'tidy':
      for (const plan of state.plans.filter(({ title }) => edit.plans.includes(title))) {
        if (plan.phases.every(({ status }) => status === 'closed')) beadOf(plan).status = 'closed';
      }
      return 'for-file';
  }
}

function setNext({ state, beadOf }: Desk, edit: EditOf<'next'>): 'done' | 'for-file' {
  const named = edit.phase ? locatePhase(state, { ...edit, phase: edit.phase }).phase : undefined;
  // A closed phase's last word is for whatever comes after it.
  const holder = named && named.status !== 'closed' ? named : (state.current ?? state.plan);
  if (holder) writeNext(beadOf(holder), requiredLine(edit.to, 'NEXT'), edit.at);
  return holder ? 'done' : 'for-file';
}

/** Replaces the first line of the notes if yah wrote it. A person's line moves down. */
function writeNext(bead: Bead, text: string, at?: string): void {
  const isReplaced = [bead.metadata.next, text].includes(firstNote(bead));
  const rest = isReplaced ? bead.notes.replace(/^\s*[^\r\n]*\r?\n?/, '') : bead.notes;
  bead.notes = rest ? `${text}\n${rest}` : text;
  Object.assign(bead.metadata, { next: text, next_at: at });
}

function tick(desk: Desk, edit: EditOf<'ticked'>): 'done' | 'for-file' {
  if (tickNamedBead(desk, edit)) return 'done';
  const { state } = desk;
  const phases = state.plans.flatMap((plan) => plan.phases);
  const tasks = new Set([
    ...phases.flatMap(({ subtasks }) => subtasks),
    ...[state.followUps, state.doing, state.openTasks, state.waitingOnYou].flat(),
  ]);
  for (const phase of phases) tasks.delete(phase);
  const task = findTask(state, [...tasks], edit);
  if (!state.places?.[task.line]) return 'for-file';
  desk.beadOf(task).status = 'closed';
  return 'done';
}

/** By its id, as `yah where` lists it. A phase is not closed by a tick, which a run's sessions may make. */
function tickNamedBead({ state, beadOf }: Desk, { task }: EditOf<'ticked'>): boolean {
  const named = state.waitingOnYou.find((each) => state.places?.[each.line] === task && !('label' in each));
  if (named) beadOf(named).status = 'closed';
  return named !== undefined;
}

function addFollowUp({ beads, state }: Desk, edit: EditOf<'follow-up'>): void {
  const typed = readTaskTitle(requiredLine(edit.text, 'A follow-up'));
  const title = fitted(requiredLine(typed.title, 'A follow-up'));
  if (state.followUps.some((task) => task.title === title && task.status !== 'closed')) return;
  const labels = [LABELS.followUp, ...(edit.waitsOnYou || typed.waitsOnYou ? [LABELS.human] : [])];
  add(beads, { title, labels, description: title === typed.title ? undefined : typed.title });
}

function park({ state, beadOf }: Desk): void {
  for (const phase of state.plan?.phases ?? []) {
    if (phase.status !== 'doing' && phase !== state.current) continue;
    const bead = beadOf(phase);
    if (!phase.next) writeNext(bead, `Continue ${phase.label}: ${phase.title}`);
    bead.status = 'open';
    bead.metadata.parked = true;
  }
}

function setPlan(desk: Desk, { to: draft, revises, at }: EditOf<'plan'>): void {
  const { beads, state, beadOf } = desk;
  const title = wholeTitle(draft.title);
  const old = state.plans.find((plan) => (revises ? isPlan(plan, revises) : plan.title === title));
  if (Boolean(old) !== (revises !== undefined)) return;
  const { first, phases } = started(draft.phases);
  if (!old && first) park(desk);
  const abandoned = beads.find((bead) => bead.metadata.incomplete && bead.title === title && bead.status !== 'closed');
  const epic = old ? beadOf(old) : (abandoned ?? add(beads, { type: 'epic' }));
  Object.assign(epic, { title, spec: draft.file, labels: withLabel(epic.labels, LABELS.plan, true) });
  epic.metadata.incomplete = undefined;

  const left = new Set(old?.phases);
  (old ? draft.phases : phases).forEach((phase, index) => {
    const was = [...left].find(({ label }) => label === phase.was);
    const bead = was && left.delete(was) ? beadOf(was) : add(beads, { parent: epic.id });
    describePhase(bead, phase, index);
    setSubtasks(desk, bead, was?.subtasks ?? [], phase);
    if (phase.status === 'closed' || (!old && phase.status === 'doing')) bead.status = STATUS_NAMES[phase.status];
    if (!old && phase.label === first?.label) writeNext(bead, oneLine(`Start ${phase.label}: ${phase.title}`), at);
  });
  for (const phase of left) drop(beadOf(phase));
}

function setSubtasks(
  { beads, beadOf }: Desk,
  parent: Bead,
  old: Phase['subtasks'],
  { subtasks = [] }: DraftedPhase,
): void {
  const { added, ticked, removed } = subtaskChanges(
    old,
    subtasks.map((task) => ({ ...task, title: fitted(task.title) })),
  );
  for (const { title, status, waitsOnYou } of added) {
    add(beads, {
      title,
      parent: parent.id,
      status: status === 'closed' ? status : 'open',
      labels: waitsOnYou ? [LABELS.human] : [],
    });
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
  const bead = {
    id,
    createdAt,
    type: 'task',
    title: '',
    status: 'open',
    notes: '',
    labels: [],
    metadata: {},
    ...fields,
  };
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
