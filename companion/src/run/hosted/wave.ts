// Which phases get a runner now, and with how much. Pure.
import { type PhaseToSchedule, schedule } from '../decide/schedule.ts';
import { MOST_JOBS } from '../options.ts';
import { dollars, type Spend } from '../records/spend.ts';
import type { LedgerEntry } from './ledger.ts';
import { RUNNER_HOURS } from './names.ts';

export interface WavePhase extends PhaseToSchedule {
  isOpen: boolean;
  head?: string;
  /** Its own, oldest first. */
  entries: LedgerEntry[];
  /** Someone with write access has replied to its last question. */
  isAnswered: boolean;
  /** Its open pull request, if someone without write access opened it. */
  strangersPull?: number;
  byHand: boolean;
}

export interface PlanBudget {
  appetite: { dollars: number; hours?: number };
  spent: Spend;
}

export interface Wave {
  labels: string[];
  share: Spend;
  /** Why each of the other phases gets no runner. */
  passedOver: Map<string, string>;
}

const MOST_TRIES = 3;
/** Less would not pay for a session's first requests. */
const LEAST_SHARE = { usd: 0.25, hours: 0.05 };

export function decideWave(contenders: WavePhase[], { appetite, spent }: PlanBudget): Wave {
  const candidates = contenders.map(
    (each): WavePhase => (isAtRest(each) ? { ...each, step: { do: 'nothing', state: 'ready' } } : each),
  );
  const due = candidates.filter(({ step }) => step.do !== 'nothing');
  const holds = new Map(due.map((each) => [each.label, holdOn(each)]));
  const stuck = new Set(due.map(({ label }) => label).filter((label) => holds.get(label)));

  const left = { usd: appetite.dollars - spent.usd, hours: (appetite.hours ?? Number.POSITIVE_INFINITY) - spent.hours };
  const affordable = left.hours < LEAST_SHARE.hours ? 0 : Math.floor(left.usd / LEAST_SHARE.usd);
  const chosen = schedule(candidates, { busy: new Set(), stuck, jobs: Math.min(MOST_JOBS, affordable) });
  // What is left is shared with the phases of later waves, so that one costly phase cannot use up their money.
  const claimants = due.filter((each) => chosen.includes(each) || (each.isOpen && each.step.do !== 'stop')).length;
  const usd = Math.max(LEAST_SHARE.usd, Math.floor((100 * left.usd) / Math.max(1, claimants) + 1e-6) / 100);

  const used = `${dollars(spent.usd)} of ${dollars(appetite.dollars)} and ${spent.hours.toFixed(2)}h are spent`;
  const whyNot = ({ label, step }: WavePhase) => {
    if (step.do === 'nothing') return step.state === 'landed' ? 'It has landed.' : 'It is built.';
    if (affordable < 1) return `The appetite is reached: ${used}. To go on, raise it under ## Bet in the plan file.`;
    return holds.get(label) ?? 'It waits for a phase below it, or one that changes the same files.';
  };
  return {
    labels: chosen.map(({ label }) => label),
    share: { usd, hours: Math.min(RUNNER_HOURS, left.hours) },
    passedOver: new Map(candidates.filter((each) => !chosen.includes(each)).map((each) => [each.label, whyNot(each)])),
  };
}

const endedAt = (entry: LedgerEntry | undefined, head: string | undefined) => entry?.head === head?.slice(0, 7);
const finishedAt = (entry: LedgerEntry | undefined, head: string | undefined) =>
  entry?.state === 'done' && endedAt(entry, head);

/** A runner finished this very commit. The next would know less than that one did, and only repeat its last steps. */
function isAtRest({ entries, head, step, byHand }: WavePhase): boolean {
  return !byHand && finishedAt(entries.at(-1), head) && !['update', 'slice', 'stop', 'nothing'].includes(step.do);
}

function holdOn({ label, step, head, entries, isAnswered, strangersPull, byHand }: WavePhase): string | undefined {
  if (strangersPull) return `Someone without write access opened #${strangersPull} on its branch. Close that.`;
  if (step.do === 'stop') return step.stop.reason;
  const last = entries.at(-1);
  if (!last || byHand) return undefined;
  const retry = `To try again, run this workflow with retry: ${label}.`;
  if (last.state === 'asks')
    return isAnswered ? undefined : 'It asks a question on its pull request. Reply there, and run this workflow again.';
  if (last.state === 'stuck' && endedAt(last, head)) return `It is stuck: ${last.note} ${retry}`;
  // A runner that is done has answered all that it saw, so these requests are new.
  if (last.state === 'done' && step.do === 'slice' && step.kind === 'address-review') return undefined;
  if (step.do === 'slice' && finishedAt(last, head) && finishedAt(entries.at(-2), head)) {
    return `Its last runner changed nothing, and it still needs a ${step.kind} slice. ${retry}`;
  }
  // Runners that only repeat the last steps spend nothing, so the appetite would never end the chain of waves.
  const idle = entries.slice(-MOST_TRIES).filter((entry) => finishedAt(entry, head) && entry.spent.usd === 0);
  if (idle.length === MOST_TRIES) return `${MOST_TRIES} runners in a row left it on the same commit. ${retry}`;
  const lastByHand = entries.findLastIndex((entry) => entry.byHand);
  const lastSound = entries.findLastIndex(({ state }) => state === 'done' || state === 'asks');
  const failures = entries.length - Math.max(lastByHand, lastSound + 1);
  return failures >= MOST_TRIES ? `${MOST_TRIES} runners in a row did not finish it. ${retry}` : undefined;
}
