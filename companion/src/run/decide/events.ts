// What a step reports. An event states what happened; `state.ts` and `stops.ts` decide what follows from it.
import type { Ending } from '../../agents/agent.ts';
import type { AgentName } from '../../base/config/settings.ts';
import type { Progress, SliceKind } from '../records/progress.ts';
import type { Cause } from '../records/setbacks.ts';
import type { Stop } from '../stop.ts';
import type { ReviewAnswer, SliceResult } from './closing-message.ts';
import type { LastSlice } from './resume.ts';

export type SessionKind = SliceKind | 'critique' | 'judge';

export interface SliceEnded {
  type: 'slice-ended';
  kind: SliceKind;
  ending: Ending;
  /** Absent when the session's last line was no result. */
  result?: SliceResult;
  head: string;
  /** It changed a file or ticked a sub-task. */
  moved: boolean;
  wroteNext: boolean;
  /** It disputes a finding that may still be disputed. */
  disputes?: boolean;
  /** Why what it left could not be committed. */
  uncommitted?: string;
  /** The first tool call that was denied. */
  denial?: string;
  /** The branch that it should be on, if it left that. */
  leftBranch?: string;
  /** An earlier slice had said that the phase was done. */
  wasClaimed: boolean;
  /** To the requests that it was given. */
  answers?: ReviewAnswer[];
  /** The run's time ran out while it worked. */
  lateStop?: Stop;
  /** It is a spike's, and was cut off at the cap. The spike's proof decides what that means. */
  isAtCap: boolean;
}

/** What is known of the checks that failed on a commit. */
export interface Triage {
  head?: string;
  /** The failures that were looked at. */
  seen: string[];
  trunk: string;
  /** The checks that fail there too, and those that were cancelled with them. */
  onTrunk: string[];
  cutShort: string[];
  isRerun: boolean;
}

export type RunEvent =
  /** `attempt` names the step and all that it starts from. `tries` counts this one. */
  | { type: 'step-started'; step: string; attempt: string; tries: number }
  | { type: 'waiting'; for: string; head?: string; at: number }
  /** Nothing is left to do for the phase but merge it. */
  | { type: 'ready' }
  | { type: 'phase-started' }
  | { type: 'slice-started'; kind: SliceKind; from: string; doneWhen?: string }
  | {
      type: 'session-ended';
      kind: SessionKind;
      agent: AgentName;
      usd: number;
      ending: Ending;
      at: number;
      isCatchingUp: boolean;
    }
  | { type: 'session-kept'; lastSlice?: LastSlice }
  | SliceEnded
  | { type: 'slept'; from: number; until: number }
  /** The driver made a commit of its own, such as a merge. */
  | { type: 'moved'; from?: string; head: string }
  /** What a slice has settled about the phase, or what was known of it on the branch that this one replaces. */
  | { type: 'described'; notes?: Pick<Progress, 'summary' | 'doneWhen'> }
  | { type: 'conflicted'; from?: string }
  /** The commit goes back to a slice. */
  | { type: 'failed'; commit: string; evidence: string; cause?: Cause }
  /** For `yah retro`. */
  | { type: 'set-back'; cause: Cause }
  | { type: 'changed-nothing' }
  | { type: 'proved'; proved: NonNullable<Progress['proved']> }
  /** The proof or git could give no answer, and another slice would not help. */
  | { type: 'undecided'; reason: string }
  | { type: 'spike-undecided'; cap: string }
  | { type: 'push-denied'; by: string; reason: string }
  | { type: 'command-failed'; reason: string }
  | { type: 'drafted'; isDraft: boolean }
  /** `at` is given if a commit was pushed or a pull request opened. The rest says what the description now has. */
  | { type: 'published'; at?: number; hasProof: boolean; hasSummary: boolean }
  /** The answers to reviewers are posted. */
  | { type: 'replied' }
  | { type: 'closed' }
  | { type: 'status-posted'; commit?: string }
  | { type: 'triaged'; triage: Triage }
  | { type: 'critiqued'; text?: string }
  | { type: 'judged'; judged: NonNullable<Progress['judged']> }
  /** Which reviewers turned out not to be there. */
  | { type: 'reviewed'; codexDown: boolean; modelsLacking?: string[] }
  | { type: 'question-kept'; question: string; commit: string }
  | { type: 'answered'; answer: string; url?: string }
  /** `where` is how to answer it. */
  | { type: 'asked'; question: string; where?: string }
  /** The decision was to stop, or the step threw. */
  | { type: 'stopped'; stop: Stop; isShownInPlan?: boolean };

/** A step yields each event when it happens, so that a kill loses none. It is ended at one that stops its phase. */
export type StepEvents<Result = void> = AsyncGenerator<RunEvent, Result>;
