// What a run knows of a phase besides git, GitHub and the plan. Every verdict here names the commit it is about.
import { rmSync } from 'node:fs';
import { writeCache } from '../base/files/cache.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import type { StackedPhase } from '../plan/stack.ts';
import type { Verdict } from '../proof/judge/verdict.ts';

export type SliceKind = 'build' | 'fix-verify' | 'fix-checks' | 'address-review' | 'fix-findings' | 'resolve-conflict';

/** Kept between runs, so that one which was killed is carried on and not paid for twice. */
export interface Progress {
  plan?: string;
  /** A slice that began and gave no result. */
  unfinished?: { kind: SliceKind; from?: string };
  /** The commit on which a slice said `phase-done`. */
  claimed?: string;
  summary?: string;
  /** Why the phase gets no `yah/phase`, however it verifies. */
  withheld?: string;
  /** `proof` is absent where the repository has no check. */
  verified?: { commit: string; proof?: string; tier?: string };
  /** The commit that passed the gate of its kind. `unproven` says why that gate could not tell. */
  gated?: { commit: string; kind: string; unproven?: string };
  /** Settled for a phase whose plan gives none. */
  doneWhen?: string;
  judged?: { commit: string; mergeBase: string; run: string; verdict: Verdict };
  /** Asked by a slice on a closed phase, which has no NEXT to hold it. */
  question?: { text: string; commit?: string };
  answer?: string;
  /** The URL of the reply that it came from. */
  answeredBy?: string;
  /** When each review that a slice has answered was submitted. */
  answeredReviews?: number[];
  /** What slices have committed, to tell it from a person's answer to a review. */
  commits?: string[];
  /** yah opened the pull request as a draft: for a phase still open, or to ask a question there. */
  drafted?: boolean;
  critique?: string;
  /** Why its last step could not go on, for the board. */
  stopped?: string;
}

/** Kept for one run, so that the next one tries afresh. */
export interface Memory {
  slices: number;
  /** The number of the slice under way, which one that meets a limit or an outage keeps for its next try. */
  iteration?: number;
  stalls: number;
  blocks: number;
  /** The last commit that the judge workflow was seen to block. */
  blockedAt?: string;
  failure?: { commit?: string; evidence: string };
  started?: boolean;
  critiqued?: boolean;
  wroteNext?: boolean;
  finished?: boolean;
  sealed?: string;
  publishedAt?: number;
  waiting?: { head?: string; for: string; since: number };
}

/** Only what no file name may hold is escaped: a name in Cyrillic or Chinese would outgrow its 255 bytes. */
const pathOf = (checkout: Checkout, { branch }: StackedPhase) =>
  repoData(checkout, 'phases', `${branch.replace(/[/%"<>|]/g, encodeURIComponent)}.json`);

export function readProgress(checkout: Checkout, plan: string | undefined, phase: StackedPhase): Progress {
  const saved = readJsonIfSound(pathOf(checkout, phase)) as Progress | undefined;
  return saved && saved.plan === plan ? saved : { plan };
}

export function forgetProgress(checkout: Checkout, phase: StackedPhase): void {
  rmSync(pathOf(checkout, phase), { force: true });
}

export function updateProgress(
  checkout: Checkout,
  plan: string | undefined,
  phase: StackedPhase,
  change: Partial<Progress>,
): void {
  writeCache(pathOf(checkout, phase), { ...readProgress(checkout, plan, phase), ...change });
}
