// The board: which column each phase and pull request is in, and what its card says. The terminal, the page and the
// mod's pane all draw this one view. Pure.
import type { Held } from '../../../../action/src/reconcile/report.ts';
import { counted } from '../../base/text/wording.ts';
import { nextFor, questionIn, type State } from '../../plan/state.ts';
import { heldBySpike } from '../../proof/kinds/decision.ts';
import { dollars, type SessionEntry, type Spend, sum } from '../../run/records/spend.ts';
import type { RunStatus } from '../../run/status.ts';
import type { CachedPull } from '../where/pull-cache.ts';
import type { ShownPhase } from '../where/where.ts';

const COLUMNS = ['Planned', 'Building', 'Needs you', 'In review', 'Done'] as const;
type ColumnName = (typeof COLUMNS)[number];

export type Tone = 'good' | 'waiting' | 'bad' | 'plain';
/** In text, so that a tone does not rest on colour alone. */
export const MARKS = { good: '+ ', waiting: '~ ', bad: '! ', plain: '' };

export interface Fact {
  text: string;
  tone: Tone;
}

/** The newest proof of a phase. */
export interface ProofView {
  commit: string;
  headline: Fact;
  /** What the proof objected to, or else what it showed. */
  details: Fact[];
  /** The names of the pictures that its checks left. */
  pictures: string[];
}

/** What runs have recorded of a phase. */
export interface PhaseRecords {
  /** Why its last run gave up. */
  stopped?: string;
  /** Asked by a slice after the phase was closed, when it has no NEXT to hold a question. */
  question?: string;
  proof?: ProofView;
}

export interface Card {
  label: string;
  title: string;
  kind?: string;
  branch?: string;
  here?: boolean;
  /** A phase's place in the plan, from 1. */
  position?: number;
  /** What a run is doing with it now. */
  step?: string;
  proof?: ProofView;
  pull?: { number: number; state: CachedPull['state'] | 'unknown'; url?: string };
  facts: Fact[];
  /** Every gate of the merge. `facts` has those that object. */
  gates: Held['gates'];
  usd: number;
  sessions: number;
}

export interface Board {
  project: string;
  plan?: string;
  columns: { name: ColumnName; cards: Card[] }[];
  spend: Spend & { appetite?: { dollars?: number; hours?: number } };
  /** The first of the notes, when there is a run. */
  run?: Fact;
  /** The logs of the plan's runs, oldest first. */
  logs: string[];
  /** The RUN line, and whatever could not be read. */
  notes: string[];
  at: number;
}

/** What a dry run of the merge rules said. */
export interface GateResults {
  held: Held[];
  mergeable: { number: number; url: string }[];
}

export interface Sources extends GateResults {
  state: State;
  stack: ShownPhase[];
  branch?: string;
  pulls: CachedPull[];
  sessions: SessionEntry[];
  /** By label. */
  records: Map<string, PhaseRecords>;
  run?: RunStatus;
}

/** The driver's steps whose own names say little. */
const STEP_NAMES: Record<string, string> = {
  update: 'catching up with its base',
  triage: 'reading the failed checks',
  critique: 'reviewing the approach',
  prove: 'proving the commit',
  publish: 'pushing',
  close: 'closing the phase',
  reply: 'replying to reviewers',
  judge: 'with the judge',
};
const TONES = { pass: 'good', wait: 'waiting', unknown: 'waiting', refuse: 'bad' } as const;
export const toneOf = (gate: Held['gates'][number]): Tone => TONES[gate.kind];
const fact = (tone: Tone, text?: string | false): Fact[] => (text ? [{ text, tone }] : []);

export function columnsFor(sources: Sources): Board['columns'] {
  const placed = [
    ...sources.stack.map((phase, index) => placePhase(phase, index + 1, sources)),
    ...otherPulls(sources).map((card) => ({ column: 'In review', card })),
    ...tasksForUser(sources.state).map((card) => ({ column: 'Needs you', card })),
  ];
  return COLUMNS.map((name) => ({ name, cards: placed.flatMap(({ column, card }) => (column === name ? card : [])) }));
}

function placePhase(phase: ShownPhase, position: number, sources: Sources): { column: ColumnName; card: Card } {
  const { label, title, kind, branch, subtasks, pull, pr, status } = phase;
  const next = nextFor(sources.state, phase)?.text;
  const step = sources.run?.state === 'running' ? sources.run.steps?.[label] : undefined;
  const { proof } = sources.records.get(label) ?? {};
  const need = needOf(phase, next, step, sources);
  const column = columnOf(phase, need !== undefined, step !== undefined);
  const sessions = sources.sessions.filter((session) => session.phase === label);
  const ticked = subtasks.filter((task) => task.status === 'closed').length;
  const ofPull = pullPart(pull ?? pr, sources);
  const facts = [
    ...fact('plain', column !== 'Done' && `${branch} on ${pull?.base ?? baseOf(phase, sources.stack)}`),
    ...fact('plain', subtasks.length > 0 && status !== 'closed' && `${ticked} of ${counted(subtasks.length, 'task')}`),
    ...fact('waiting', step && `Now: ${STEP_NAMES[step] ?? step}`),
    ...fact('plain', column === 'Building' && next && `Next: ${next}`),
    ...fact('bad', need),
    ...(proof && column !== 'Done' ? [proof.headline] : []),
    ...ofPull.facts,
    ...fact('plain', column === 'In review' && !ofPull.pull && 'built, with no pull request'),
  ];
  const spent = { usd: sum(sessions.map(({ usd }) => usd)), sessions: sessions.length };
  const here = branch === sources.branch;
  return { column, card: { label, title, kind, branch, here, position, step, proof, ...ofPull, facts, ...spent } };
}

/** The plan's base, unless the phase below has merged or was a spike: then that phase's own base. */
function baseOf({ base, parent }: ShownPhase, stack: ShownPhase[]): string {
  const below = stack.find(({ label }) => label === parent);
  return below && (below.kind === 'spike' || below.pull?.state === 'merged') ? baseOf(below, stack) : base;
}

function needOf(
  phase: ShownPhase,
  next: string | undefined,
  step: string | undefined,
  { state, stack, records }: Sources,
): string | undefined {
  const { stopped, question } = records.get(phase.label) ?? {};
  if (phase.pull?.state === 'closed' && phase.kind !== 'spike') return 'Its pull request was closed.';
  if (phase.status === 'closed') return question;
  if (phase.waitsOnYou) return 'It is yours to do.';
  if (questionIn(next) !== undefined) return questionIn(next);
  // Only the phase right on the spike, so that the column does not fill with all those above it.
  const isOnSpike = stack.some(
    ({ label, kind, status }) => label === phase.parent && kind === 'spike' && status === 'closed',
  );
  if (isOnSpike && heldBySpike(state, stack, phase)) return `The spike ${phase.parent} did not end in a go.`;
  const why = step ? undefined : stopped?.split('\n', 1)[0];
  return why && `Its last run stopped: ${why}`;
}

function columnOf({ status, pull, pr, kind, ahead }: ShownPhase, needsYou: boolean, hasStep: boolean): ColumnName {
  if (pull?.state === 'merged') return 'Done';
  if (needsYou) return 'Needs you';
  if (status !== 'closed') return status === 'doing' || pull || hasStep ? 'Building' : 'Planned';
  // With no word from GitHub, a branch that is gone or has nothing of its own has landed.
  return kind !== 'spike' && (pull || ahead || (pr && ahead === undefined)) ? 'In review' : 'Done';
}

function pullPart(
  known: CachedPull | number | undefined,
  sources: GateResults,
): Pick<Card, 'pull' | 'facts' | 'gates'> {
  if (known === undefined) return { facts: [], gates: [] };
  const [number, cached] = typeof known === 'number' ? [known, undefined] : [known.number, known];
  const [held, due] = [
    sources.held.find((each) => each.number === number),
    sources.mergeable.find((each) => each.number === number),
  ];
  const pull = { number, state: cached?.state ?? 'unknown', url: (held ?? due)?.url } as const;
  if (due) return { pull, facts: fact('good', 'every gate passes'), gates: [] };
  if (!held) return { pull, facts: cached?.state === 'open' ? factsOfCachedPull(cached) : [], gates: [] };
  const facts = held.gates.flatMap((gate) =>
    fact(toneOf(gate), gate.kind !== 'pass' && `${gate.name}: ${gate.reason}`),
  );
  return { pull, facts, gates: held.gates };
}

function factsOfCachedPull({ draft, checks, failed, review, conflicts }: CachedPull): Fact[] {
  return [
    ...fact('waiting', draft && 'draft'),
    ...fact('good', checks === 'pass' && 'checks pass'),
    ...fact('waiting', checks === 'pending' && 'checks pending'),
    ...fact('bad', checks === 'fail' && `checks fail: ${failed.join(', ')}`),
    ...fact(review === 'approved' ? 'good' : 'bad', review?.replace('-', ' ')),
    ...fact('bad', conflicts && 'conflicts'),
  ];
}

/** The pull requests that yah supervises and that are not phases of this plan. */
function otherPulls(sources: Sources): Card[] {
  const own = sources.stack.map(({ pull, pr }) => pull?.number ?? pr);
  const numbers = [...sources.held, ...sources.mergeable].map(({ number }) => number);
  return numbers
    .filter((number) => !own.includes(number))
    .map((number) => {
      const pull = sources.pulls.find((each) => each.number === number);
      const title = pull?.title ?? 'Pull request';
      return { label: '', title, branch: pull?.head, ...pullPart(pull ?? number, sources), usd: 0, sessions: 0 };
    });
}

function tasksForUser({ waitingOnYou, plans }: State): Card[] {
  const phaseLines = plans.flatMap(({ phases }) => phases.map(({ line }) => line));
  return waitingOnYou
    .filter(({ line }) => !phaseLines.includes(line))
    .map(({ title }) => ({ label: '', title, facts: [], gates: [], usd: 0, sessions: 0 }));
}

export function describeSpend({ usd, hours, appetite }: Board['spend']): string {
  const money = appetite?.dollars === undefined ? '' : ` of ${dollars(appetite.dollars)}`;
  const time = appetite?.hours === undefined ? '' : ` of ${+appetite.hours.toFixed(2)}h`;
  return `${dollars(usd)}${money} and ${hours.toFixed(1)}h${time} spent`;
}

export const cardsOf = ({ columns }: Board) => columns.flatMap(({ cards }) => cards);

/** The keys of a board that hold text to show, and the places in a list of such text. */
const SHOWN_KEYS = /^(project|plan|title|branch|text|reason|clears|\d+)$/;

/** `value` with secrets masked in all that it shows. Most values have none, and one look at all of the text tells. */
export function withMask<T>(value: T, mask: (text: string) => string): T {
  const mapText = (change: (text: string) => string) =>
    JSON.stringify(value, (key, each) => (typeof each === 'string' && SHOWN_KEYS.test(key) ? change(each) : each));
  let all = '';
  mapText((text) => {
    all += `${text}\n`;
    return '';
  });
  return mask(all) === all ? value : JSON.parse(mapText(mask));
}

/** The notes besides the RUN line. */
export const otherNotes = ({ notes, run }: Board) => notes.slice(run ? 1 : 0);

export const costOf = ({ usd, sessions }: Card) =>
  sessions > 0 ? `${dollars(usd)} in ${counted(sessions, 'session')}` : '';
export const pullOf = ({ pull }: Card) =>
  pull ? `#${pull.number}${pull.state === 'unknown' ? '' : ` ${pull.state}`}` : '';
