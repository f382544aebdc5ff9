// The kanban: which column each phase and pull request is in, and what its card says. Pure.
import type { Held } from '../../../../action/src/reconcile/report.ts';
import { counted } from '../../base/text/wording.ts';
import { NEEDS_HUMAN, nextFor, type State } from '../../plan/state.ts';
import { heldBySpike } from '../../proof/kinds/decision.ts';
import { dollars, type SessionEntry, type Spend, sum } from '../../run/records/spend.ts';
import type { CachedPull } from '../where/pull-cache.ts';
import type { ShownPhase } from '../where/where.ts';

const COLUMNS = ['Planned', 'Building', 'Needs you', 'In review', 'Done'] as const;
type ColumnName = (typeof COLUMNS)[number];

export type Tone = 'good' | 'waiting' | 'bad' | 'plain';
interface Fact {
  text: string;
  tone: Tone;
}

export interface Card {
  label: string;
  title: string;
  kind?: string;
  branch?: string;
  here?: boolean;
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
  /** The RUN line, and whatever could not be read. */
  notes: string[];
  at: number;
}

/** What a dry run of the merge rules said. */
export interface Standing {
  held: Held[];
  mergeable: { number: number; url: string }[];
}

export interface Sources extends Standing {
  state: State;
  stack: ShownPhase[];
  branch?: string;
  pulls: CachedPull[];
  sessions: SessionEntry[];
  /** By label, why a run gave up on a phase. */
  stopped: Map<string, string | undefined>;
}

const TONES = { pass: 'good', wait: 'waiting', unknown: 'waiting', refuse: 'bad' } as const;
export const toneOf = (gate: Held['gates'][number]): Tone => TONES[gate.kind];
const fact = (tone: Tone, text?: string | false): Fact[] => (text ? [{ text, tone }] : []);

export function columnsFor(sources: Sources): Board['columns'] {
  const placed = [
    ...sources.stack.map((phase) => placePhase(phase, sources)),
    ...otherPulls(sources).map((card) => ({ column: 'In review', card })),
    ...errands(sources.state).map((card) => ({ column: 'Needs you', card })),
  ];
  return COLUMNS.map((name) => ({ name, cards: placed.flatMap(({ column, card }) => (column === name ? card : [])) }));
}

function placePhase(phase: ShownPhase, sources: Sources): { column: ColumnName; card: Card } {
  const { label, title, kind, branch, subtasks, pull, pr, status } = phase;
  const next = nextFor(sources.state, phase)?.text;
  const need = needOf(phase, next, sources);
  const column = columnOf(phase, need !== undefined);
  const sessions = sources.sessions.filter((session) => session.phase === label);
  const ticked = subtasks.filter((task) => task.status === 'closed').length;
  const ofPull = pullPart(pull ?? pr, sources);
  const facts = [
    ...fact('plain', column !== 'Done' && `${branch} on ${pull?.base ?? baseOf(phase, sources.stack)}`),
    ...fact('plain', subtasks.length > 0 && status !== 'closed' && `${ticked} of ${counted(subtasks.length, 'task')}`),
    ...fact('plain', column === 'Building' && next && `Next: ${next}`),
    ...fact('bad', need),
    ...ofPull.facts,
    ...fact('plain', column === 'In review' && !ofPull.pull && 'built, with no pull request'),
  ];
  const spent = { usd: sum(sessions.map(({ usd }) => usd)), sessions: sessions.length };
  return { column, card: { label, title, kind, branch, here: branch === sources.branch, ...ofPull, facts, ...spent } };
}

/** Lower than the plan's, once the phase below has merged or was a spike. */
function baseOf({ base, parent }: ShownPhase, stack: ShownPhase[]): string {
  const below = stack.find(({ label }) => label === parent);
  return below && (below.kind === 'spike' || below.pull?.state === 'merged') ? baseOf(below, stack) : base;
}

function needOf(phase: ShownPhase, next: string | undefined, { state, stack, stopped }: Sources): string | undefined {
  if (phase.pull?.state === 'closed' && phase.kind !== 'spike') return 'Its pull request was closed.';
  if (phase.status === 'closed') return undefined;
  if (phase.waitsOnYou) return 'It is yours to do.';
  if (next?.startsWith(NEEDS_HUMAN)) return next.slice(NEEDS_HUMAN.length).trim();
  // Only the phase right on the spike, so that the column does not fill with all those above it.
  const isOnSpike = stack.some(
    ({ label, kind, status }) => label === phase.parent && kind === 'spike' && status === 'closed',
  );
  if (isOnSpike && heldBySpike(state, stack, phase)) return `The spike ${phase.parent} did not end in a go.`;
  const why = stopped.get(phase.label)?.split('\n', 1)[0];
  return why && `Its last run stopped: ${why}`;
}

function columnOf({ status, pull, pr, kind, ahead }: ShownPhase, needsYou: boolean): ColumnName {
  if (pull?.state === 'merged') return 'Done';
  if (needsYou) return 'Needs you';
  if (status !== 'closed') return status === 'doing' || pull ? 'Building' : 'Planned';
  // With no word from GitHub, a branch that is gone or has nothing of its own has landed.
  return kind !== 'spike' && (pull || ahead || (pr && ahead === undefined)) ? 'In review' : 'Done';
}

function pullPart(known: CachedPull | number | undefined, sources: Standing): Pick<Card, 'pull' | 'facts' | 'gates'> {
  if (known === undefined) return { facts: [], gates: [] };
  const [number, cached] = typeof known === 'number' ? [known, undefined] : [known.number, known];
  const [held, due] = [
    sources.held.find((each) => each.number === number),
    sources.mergeable.find((each) => each.number === number),
  ];
  const pull = { number, state: cached?.state ?? 'unknown', url: (held ?? due)?.url } as const;
  if (due) return { pull, facts: fact('good', 'every gate passes'), gates: [] };
  if (!held) return { pull, facts: cached?.state === 'open' ? lastHeard(cached) : [], gates: [] };
  const facts = held.gates.flatMap((gate) =>
    fact(toneOf(gate), gate.kind !== 'pass' && `${gate.name}: ${gate.reason}`),
  );
  return { pull, facts, gates: held.gates };
}

function lastHeard({ draft, checks, failed, review, conflicts }: CachedPull): Fact[] {
  return [
    ...fact('waiting', draft && 'draft'),
    ...fact('good', checks === 'pass' && 'checks pass'),
    ...fact('waiting', checks === 'pending' && 'checks pending'),
    ...fact('bad', checks === 'fail' && `checks fail: ${failed.join(', ')}`),
    ...fact(review === 'approved' ? 'good' : 'bad', review?.replace('-', ' ')),
    ...fact('bad', conflicts && 'conflicts'),
  ];
}

/** Those that yah supervises, and that are no phase of this plan. */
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

function errands({ waitingOnYou, plans }: State): Card[] {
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

export const costOf = ({ usd, sessions }: Card) =>
  sessions > 0 ? `${dollars(usd)} in ${counted(sessions, 'session')}` : '';
export const pullOf = ({ pull }: Card) =>
  pull ? `#${pull.number}${pull.state === 'unknown' ? '' : ` ${pull.state}`}` : '';
