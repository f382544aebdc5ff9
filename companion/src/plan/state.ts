// What a plan store holds, whichever store it is. No I/O and no library.

/** `unclear` is a mark such as `[-]`, which is neither open nor closed. */
export type Status = 'open' | 'doing' | 'closed' | 'unclear';

export const BOXES: Record<Status, string> = { open: '[ ]', doing: '[~]', closed: '[x]', unclear: '[?]' };

export const KINDS = ['feature', 'fix', 'spike', 'quick', 'hotfix', 'research', 'docs', 'chore'] as const;
export type Kind = (typeof KINDS)[number];

export interface Task {
  title: string;
  status: Status;
  waitsOnYou: boolean;
  line: number;
}

export interface Next {
  text: string;
  /** The commit that was checked out when it was written. */
  at?: string;
  /** How many more steps follow, when it was written as a list. */
  more: number;
  line: number;
}

/** Opens a NEXT that is a question for the person. */
export const NEEDS_HUMAN = 'NEEDS-HUMAN:';

export const questionIn = (next: string | undefined) =>
  next?.startsWith(NEEDS_HUMAN) ? next.slice(NEEDS_HUMAN.length).trim() : undefined;

export interface Phase extends Task {
  label: string;
  branch?: string;
  base?: string;
  pr?: number;
  kind?: Kind;
  subtasks: Task[];
  /** Its own NEXT, which it has while several phases are under way. `nextFor` gives the one that applies. */
  next?: Next;
  /** What NEXT was when the phase was parked for another plan. */
  parked?: string;
}

export interface Plan {
  title: string;
  /** The plan file, as the heading names it. */
  file?: string;
  phases: Phase[];
  line: number;
}

/** How the NEXT of a phase begins when a revision asks something else of work that it has done. */
export const REVISED = 'The plan was revised.';

/** The line of a doubt that is about the whole store. */
export const NO_LINE = 0;

/** Something in a plan that is wrong or could mean two things. */
export interface Doubt {
  line: number;
  /** The id of the bead that it is about, for a caller that has no `places`. */
  id?: string;
  problem: string;
  fix: string;
  /** It affects which phase runs, or where, so an unattended run must refuse. */
  blocksRun: boolean;
}

type MakeDoubt = (line: number, problem: string, fix: string) => Doubt;
export const blocking: MakeDoubt = (line, problem, fix) => ({ line, problem, fix, blocksRun: true });
export const warning: MakeDoubt = (line, problem, fix) => ({ line, problem, fix, blocksRun: false });

export interface State {
  /** `open` and `done` have a `plan`. `unreadable` has a doubt that says why. */
  kind: 'no-plan' | 'unreadable' | 'open' | 'done';
  /** What messages call the store: `STATE.md`, `NOW.md` or `beads`. */
  name: string;
  /** The state file, which need not exist. Beside beads it still holds the aim, and any tasks written there. */
  file: string;
  /** By line, the ids of the items that are not in the file. */
  places?: Record<number, string>;
  /** The plan under way. With none started, the topmost that has work left. */
  plan?: Plan;
  plans: Plan[];
  /** The phase in progress (of several, the one checked out), else the first open one. */
  current?: Phase;
  /** The newest dated entry's date, and its NEXT. */
  date?: string;
  next?: Next;
  /** The word `none` when the user declined to give one. */
  aim?: string;
  followUps: Task[];
  /** Unfinished `(you)` lines from anywhere, phases included. */
  waitingOnYou: Task[];
  /** Work in progress that is not a phase. */
  doing: Task[];
  /** Open lines that are not phases and do not wait on you. */
  openTasks: Task[];
  doubts: Doubt[];
}

/** Names a phase. Give the plan's title too wherever another plan may have become the one that yah follows. */
export interface PhaseRef {
  phase: string;
  plan?: string;
  /** Counts in place of the label, which a revision may have given to another phase. */
  onBranch?: string;
}

export type PhaseDraft = Pick<Phase, 'label' | 'title' | 'branch' | 'base' | 'kind' | 'waitsOnYou'>;
export interface DraftedPhase extends PhaseDraft {
  /** In a revision, the label of the phase that this one continues. */
  was?: string;
  /** It has moved to a new branch, so its pull request is no longer its own. */
  losesPull?: boolean;
  /** The mark that it gets. One that continues a phase keeps its mark, unless this is `closed`. */
  status?: Status;
  /** Those that the plan file lists. */
  subtasks?: Pick<Task, 'title' | 'status' | 'waitsOnYou'>[];
}

export interface PlanDraft {
  title: string;
  file: string;
  phases: DraftedPhase[];
}

/** A new plan starts at its first phase that is not finished. That one is in progress, unless it is a person's. */
export function started<Drafted extends DraftedPhase>(phases: Drafted[]) {
  const first = phases.find(({ status }) => status !== 'closed');
  const statusOf = (phase: Drafted): Status =>
    phase === first && !phase.waitsOnYou ? 'doing' : (phase.status ?? 'open');
  return { first, phases: phases.map((phase) => ({ ...phase, status: statusOf(phase) })) };
}

/** What a plan file's sub-tasks change. A tick is never taken back, and an open task leaves with the file's line for it. */
export function subtaskChanges<Old extends Task>(old: Old[], listed: DraftedPhase['subtasks'] = []) {
  const wordsOf = ({ title }: { title: string }) =>
    title
      .normalize()
      .replace(/[^\p{L}\p{N}]/gu, '')
      .toLowerCase();
  const unmatched = new Set(old);
  const ticked: Old[] = [];
  const added = listed.filter((task) => {
    const same = [...unmatched].find((each) => wordsOf(each) === wordsOf(task));
    if (same && unmatched.delete(same) && task.status === 'closed' && same.status !== 'closed') ticked.push(same);
    return !same;
  });
  const removed = [...unmatched].filter(
    ({ status, waitsOnYou }) => listed.length > 0 && status !== 'closed' && !waitsOnYou,
  );
  return { added, ticked, removed };
}

/** Edits are data, so that one caller can make them in either store. */
export type Edit =
  | ({ set: 'status'; to: Exclude<Status, 'unclear'> } & PhaseRef)
  | ({ set: 'pr'; to: number } & PhaseRef)
  | ({ set: 'base' | 'branch' | 'kind'; to: string } & PhaseRef)
  | ({ set: 'next'; to: string; at?: string; date?: string } & Partial<PhaseRef>)
  | { set: 'aim'; to: string }
  /** Ticks the sub-task or follow-up with this title, or the only one whose title contains it. */
  | ({ set: 'ticked'; task: string } & Partial<PhaseRef>)
  | { set: 'follow-up'; text: string; waitsOnYou?: boolean }
  /** Reopens the phases in progress, keeping each one's NEXT under it. Setting one to `doing` brings that back. */
  | { set: 'parked' }
  /** Adds a plan and parks the one under way, or revises the one named. */
  | { set: 'plan'; to: PlanDraft; revises?: Pick<Plan, 'title' | 'file'>; at?: string; date?: string }
  /** Removes finished follow-ups, and the finished plans named. */
  | { set: 'tidy'; plans: string[] };

export type EditOf<Name> = Extract<Edit, { set: Name }>;

/** A function decides on them from the state as it is under the lock. */
export type Edits = Edit | Edit[] | ((state: State) => Edit[]);

export const editsFor = (edits: Edits, state: State) => (typeof edits === 'function' ? edits(state) : [edits].flat());

export function emptyState(name: string): State {
  const lists = { plans: [], followUps: [], waitingOnYou: [], doing: [], openTasks: [], doubts: [] };
  return { kind: 'no-plan', name, file: name, ...lists };
}

/** Unreadable, and with no plan in it that could still be edited. */
export const isWhollyUnreadable = ({ kind, plans }: State) => kind === 'unreadable' && plans.length === 0;

/** The NEXT that applies to a phase: its own, else the dated one if the phase is under way or about to be. */
export function nextFor(state: State, phase: Phase | undefined): Next | undefined {
  if (!phase) return state.next;
  if (phase.status === 'closed') return undefined;
  if (phase.parked && !phase.next) return { text: phase.parked, more: 0, line: phase.line };
  return phase.next ?? (phase.status === 'doing' || phase === state.current ? state.next : undefined);
}

/** The plan with this title: the one that yah follows, where two share it. */
export function planOf(state: State, title: string | undefined): Plan | undefined {
  return [state.plan, ...state.plans].find((plan) => plan?.title === title);
}

export const isPlan = (plan: Plan, named: Pick<Plan, 'title' | 'file'> | undefined) =>
  plan.title === named?.title && plan.file === named.file;

/** `p2`, `2` and `P02` all name P2. */
export function findPhase(plan: Plan | undefined, label: string): Phase | undefined {
  const wanted = `P${label.trim().replace(/^p?0*(?=\d)/i, '')}`.toLowerCase();
  return plan?.phases.find((phase) => phase.label.toLowerCase() === wanted);
}

type StoreNames = Pick<State, 'name'> & Partial<Pick<State, 'file' | 'places'>>;

/** How a person names an item: `STATE.md:5`, or a bead's id. */
export const placeOf = ({ name, file = name, places }: StoreNames, line: number) => places?.[line] ?? `${file}:${line}`;

/** Whether the plan and its NEXT are the state file's, so that its last commit says when NEXT was written. */
export const isInFile = ({ name, file }: State) => name === file;

export function describeDoubt(store: StoreNames, { line, id, problem, fix }: Doubt): string {
  const place = line === NO_LINE ? '' : `${id ?? placeOf(store, line)}: `;
  return `${place}${problem} ${fix}`.trimEnd();
}
