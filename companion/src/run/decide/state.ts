// All that a run remembers, and the one function that changes it. Pure.
import { type Ending, type Interruption, isInterruption } from '../../agents/agent.ts';
import type { AgentName } from '../../base/config/settings.ts';
import type { Progress } from '../records/progress.ts';
import { isReview } from '../records/spend.ts';
import type { Stop } from '../stop.ts';
import { descriptionIn } from './closing-message.ts';
import type { RunEvent, SliceEnded, Triage } from './events.ts';
import type { LastSlice } from './resume.ts';
import { stopAfter } from './stops.ts';

/** Kept for one run, so that the next one tries afresh. */
export interface Memory {
  slices: number;
  /** The number of the slice under way, which one that meets a limit or an outage keeps for its next try. */
  sliceNumber?: number;
  stalls: number;
  /** The commits that the judge blocked, and that a slice then worked on. */
  blocked: string[];
  failure?: { commit?: string; evidence: string };
  /** The limit or outage that its last session met. */
  interruption?: { ending: Interruption; agent: AgentName; at: number; outagesBefore: number };
  lastSlice?: LastSlice;
  /** How often each step has been started, by its `attempt`. */
  tries?: Record<string, number>;
  started?: boolean;
  critiqued?: boolean;
  wroteNext?: boolean;
  isReady?: boolean;
  statusPostedOn?: string;
  /** The ids of the remarks that it has replied to, since GitHub may not show a reply at once. */
  answered?: string[];
  isProofShown?: boolean;
  publishedAt?: number;
  triage?: Triage;
  waiting?: { head?: string; for: string; since: number };
}

export interface PhaseState {
  progress: Progress;
  memory: Memory;
}

export interface RunState {
  /** By branch, since a revision of the plan may change the labels. */
  phases: Record<string, PhaseState>;
  /** The highest number that a slice has been given. */
  slicesStarted: number;
  slices: { count: number; usd: number };
  reviews: RunState['slices'];
  /** The labels of the phases that this run has closed. */
  closed: string[];
  /** Sessions in a row that met an outage. */
  outages: number;
  /** Time spent waiting out limits and outages, which does not use up the appetite's hours. */
  slept: { ms: number; until: number };
  codexDown: boolean;
  /** The models that a review asked for, and that the account does not have. */
  modelsLacking?: string[];
  /** When the last limit that Claude met resets. */
  claudeLimitedUntil?: number;
  catchingUp: boolean;
  /** What has stopped. One that ends the run is first. */
  stops: (Stop & { label: string })[];
}

/** The phase that an event is about. */
export interface EventPhase {
  label: string;
  branch: string;
  /** Of its pull request. */
  url?: string;
}

const FRESH: Memory = { slices: 0, stalls: 0, blocked: [] };

export function initialState(progress: Record<string, Progress> = {}): RunState {
  const phases = Object.entries(progress).map(([branch, each]) => [branch, { progress: each, memory: FRESH }]);
  const none = { count: 0, usd: 0 };
  return {
    phases: Object.fromEntries(phases),
    slicesStarted: 0,
    slices: none,
    reviews: none,
    closed: [],
    outages: 0,
    slept: { ms: 0, until: 0 },
    codexDown: false,
    catchingUp: false,
    stops: [],
  };
}

/**
 * `--watch` goes on in a new run each time that it wakes, and slow checks would give every fix a run of its own. So
 * what counts toward a built phase's caps is carried over, until a reviewer has had an answer.
 */
export function withCountsOf(earlier: RunState, state: RunState, built: string[]): RunState {
  const carried = built.map((branch) => {
    const { slices, stalls, blocked, answered } = phaseState(earlier, branch).memory;
    return [branch, { ...phaseState(state, branch), memory: answered ? FRESH : { slices, stalls, blocked } }];
  });
  return { ...state, phases: { ...state.phases, ...Object.fromEntries(carried) } };
}

export const phaseState = ({ phases }: RunState, branch: string): PhaseState =>
  Object.hasOwn(phases, branch) ? (phases[branch] as PhaseState) : { progress: {}, memory: FRESH };

export function fold(state: RunState, subject: EventPhase, event: RunEvent): RunState {
  const before = phaseState(state, subject.branch);
  const { progress, memory } = changesToPhase(before, event, state);
  const stop = stopAfter(subject.label, event);
  const isShown = event.type === 'asked' || (event.type === 'stopped' && event.isShownInPlan);
  const stopped = stop && !stop.endsRun && !isShown ? { stopped: stop.reason } : undefined;
  const after = {
    progress: progress || stopped ? { ...before.progress, ...progress, ...stopped } : before.progress,
    memory: { ...before.memory, ...memory },
  };
  return {
    ...state,
    ...changesToRun(state, subject, event),
    phases: { ...state.phases, [subject.branch]: after },
    stops: stop ? withStop(state.stops, subject, stop) : state.stops,
  };
}

function withStop(stops: RunState['stops'], { label, url }: EventPhase, stop: Stop): RunState['stops'] {
  if (stop.endsRun) return [{ ...stop, label }, ...stops];
  const reason = url && !stop.reason.includes(url) ? `${stop.reason}\n${label}: ${url}` : stop.reason;
  return [...stops, { ...stop, reason, label }];
}

function changesToRun(state: RunState, { label, branch }: EventPhase, event: RunEvent): Partial<RunState> {
  switch (event.type) {
    case 'slice-started':
      return { slicesStarted: state.slicesStarted + (phaseState(state, branch).memory.sliceNumber ? 0 : 1) };
    case 'session-ended': {
      const tally = isReview(event) ? 'reviews' : 'slices';
      const counts = !isInterruption(event.ending);
      return {
        [tally]: { count: state[tally].count + (counts ? 1 : 0), usd: state[tally].usd + event.usd },
        outages: counts ? 0 : state.outages + (hasReset(event) ? 0 : 1),
        catchingUp: event.isCatchingUp,
        ...afterLimit(event),
      };
    }
    case 'slept':
      // Parallel slices sleep through the same minutes.
      return {
        slept: { ms: state.slept.ms + event.until - Math.max(event.from, state.slept.until), until: event.until },
      };
    case 'closed':
      return { closed: [...state.closed, label] };
    case 'reviewed':
      return {
        codexDown: state.codexDown || event.codexDown,
        modelsLacking: event.modelsLacking ?? state.modelsLacking,
      };
    default:
      return {};
  }
}

/** A limit that names no reset is tried again after this. */
const UNKNOWN_RESET_MS = 30 * 60_000;

function afterLimit({ agent, ending, at }: Extract<RunEvent, { type: 'session-ended' }>): Partial<RunState> {
  if (agent === 'codex') return isInterruption(ending) ? { codexDown: true } : {};
  if (ending.kind !== 'limited') return {};
  return { claudeLimitedUntil: ending.resetsAt ? ending.resetsAt * 1000 : at + UNKNOWN_RESET_MS };
}

const hasReset = ({ ending, at }: { ending: Ending; at: number }) =>
  ending.kind === 'limited' && (ending.resetsAt ?? 0) * 1000 > at;

type PhaseChanges = { progress?: Progress; memory?: Partial<Memory> };

function changesToPhase({ progress, memory }: PhaseState, event: RunEvent, state: RunState): PhaseChanges {
  switch (event.type) {
    case 'step-started':
      return {
        memory: { waiting: undefined, tries: { ...memory.tries, [event.attempt]: event.tries } },
        progress: progress.stopped ? { stopped: undefined } : undefined,
      };
    case 'waiting': {
      const since = memory.waiting && memory.waiting.head === event.head ? memory.waiting.since : event.at;
      return { memory: { waiting: { head: event.head, for: event.for, since } } };
    }
    case 'ready':
      return { memory: { isReady: true } };
    case 'phase-started':
      return { memory: { started: true } };
    case 'slice-started': {
      const { kind, from } = event;
      const blocked = kind === 'fix-findings' ? [...new Set([...memory.blocked, from])] : memory.blocked;
      return {
        progress: { unfinished: { kind, from }, builtToward: event.doneWhen, claimed: undefined },
        memory: { sliceNumber: memory.sliceNumber ?? state.slicesStarted + 1, blocked },
      };
    }
    case 'session-ended': {
      const { kind, agent, ending, at } = event;
      if (isInterruption(ending))
        return { memory: { interruption: { ending, agent, at, outagesBefore: state.outages } } };
      return { memory: { interruption: undefined }, progress: kind === 'build' ? { builtBy: agent } : undefined };
    }
    case 'session-kept':
      return { memory: { lastSlice: event.lastSlice } };
    case 'slice-ended':
      return afterSlice({ progress, memory }, event);
    case 'slept':
      return { memory: { interruption: undefined, tries: undefined } };
    case 'moved':
      return progress.claimed && progress.claimed === event.from ? { progress: { claimed: event.head } } : {};
    case 'described':
      return { progress: event.notes };
    case 'conflicted':
      return { progress: { unfinished: { kind: 'resolve-conflict', from: event.from } } };
    case 'failed':
      return { memory: { failure: { commit: event.commit, evidence: event.evidence } } };
    case 'changed-nothing':
      return { progress: { claimed: undefined } };
    case 'proved':
      // A spike is proved at its cap, also when its last slice was cut off.
      return { progress: { proved: event.proved, unfinished: undefined }, memory: { isProofShown: false } };
    case 'replied':
      return {
        progress: { answers: undefined },
        memory: { answered: [...(memory.answered ?? []), ...(progress.answers ?? []).flatMap(({ to }) => to)] },
      };
    case 'drafted':
      return { progress: { drafted: event.isDraft || undefined } };
    case 'published':
      return {
        memory: { publishedAt: event.at ?? memory.publishedAt, isProofShown: event.hasProof || memory.isProofShown },
        progress: event.hasSummary ? { isSummaryNew: undefined } : undefined,
      };
    case 'closed':
      return { progress: { claimed: undefined } };
    case 'status-posted':
      return { memory: { statusPostedOn: event.commit } };
    case 'triaged':
      return { memory: { triage: event.triage } };
    case 'critiqued':
      return { memory: { critiqued: true }, progress: event.text ? { critique: event.text } : undefined };
    case 'judged':
      return event.judged.verdict.kind === 'did-not-run'
        ? {}
        : { progress: { judged: event.judged, disputed: undefined } };
    case 'question-kept':
      return { progress: { question: { text: event.question, commit: event.commit } } };
    case 'answered':
      return { progress: { question: undefined, answer: event.answer, answeredBy: event.url ?? progress.answeredBy } };
    default:
      return {};
  }
}

/** A slice stays unfinished until it gives a result that stands, so that one of the same kind takes it up again. */
function afterSlice({ progress, memory }: PhaseState, slice: SliceEnded): PhaseChanges {
  const { kind, result, head, answers = [] } = slice;
  if (isInterruption(slice.ending)) return {};
  const counted = {
    slices: memory.slices + 1,
    sliceNumber: undefined,
    stalls: slice.moved || slice.disputes || answers.length > 0 ? 0 : memory.stalls + 1,
    wroteNext: slice.wroteNext,
  };
  // An answer may take days. With its work committed, the phase can take in what has changed below before it goes on.
  if (kind === 'build' && result?.kind === 'needs-human' && !slice.uncommitted && !slice.leftBranch)
    return { memory: counted, progress: { unfinished: undefined } };
  if (!result || result.kind === 'needs-human' || stopAfter('', slice)) return { memory: counted };
  if (slice.uncommitted) return { memory: { ...counted, failure: { commit: head, evidence: slice.uncommitted } } };

  const isDone = result.kind === 'phase-done';
  const summary = kind === 'build' ? isDone && result.summary : descriptionIn(result.summary);
  return {
    // The failure is forgotten even if no file changed, since the slice may have installed what was missing.
    memory: { ...counted, failure: undefined },
    progress: {
      unfinished: undefined,
      answer: undefined,
      ...(slice.disputes && { disputed: head }),
      // Settling a conflict finishes a phase only if the phase was finished before the conflict.
      claimed: isDone && (kind !== 'resolve-conflict' || slice.wasClaimed) ? head : undefined,
      ...(summary && { summary, isSummaryNew: true }),
      ...(answers.length > 0 && { answers: [...(progress.answers ?? []), ...answers] }),
    },
  };
}
