// What runs know of a phase besides git, GitHub and the plan. It is kept between them, so that one which was killed is
// carried on and not paid for twice. Every verdict here names the commit it is about.
import { rmSync } from 'node:fs';
import * as z from 'zod';
import { AGENTS } from '../../base/config/settings.ts';
import { writeCache } from '../../base/files/cache.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import type { StackedPhase } from '../../plan/stack.ts';
import { verdictSchema } from '../../proof/judge/verdict.ts';
import { proofSummarySchema } from '../../stack/proof-summary.ts';
import { answerSchema } from '../decide/closing-message.ts';

const SLICE_KINDS = [
  'build',
  'fix-verify',
  'fix-checks',
  'address-review',
  'fix-findings',
  'resolve-conflict',
] as const;
export type SliceKind = (typeof SLICE_KINDS)[number];

/** A damaged field counts as unknown, which at worst repeats a step. */
const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const text = maybe(z.string());

const progressSchema = z.object({
  plan: text,
  /** A slice that began and gave no result. */
  unfinished: maybe(z.object({ kind: z.enum(SLICE_KINDS), from: text })),
  /** The commit on which a slice said `phase-done`. */
  claimed: text,
  /** The plan's done-when as the last slice was given it. */
  builtToward: text,
  summary: text,
  /** The pull request does not have that summary yet. */
  isSummaryNew: maybe(z.boolean()),
  /** Who ran its last build slice, so that the other family judges. */
  builtBy: maybe(z.enum(AGENTS)),
  /** The latest proof that did not fail, and what the plan asked of the phase then. */
  proved: maybe(z.object({ ...proofSummarySchema.shape, terms: z.number() })),
  /** Settled for a phase whose plan gives none. */
  doneWhen: text,
  judged: maybe(z.object({ commit: z.string(), mergeBase: z.string(), run: z.string(), verdict: verdictSchema })),
  /** The commit on which the builder disputes a finding that the judge has not heard about yet. */
  disputed: text,
  /** Asked by a slice on a closed phase, which has no NEXT to hold it. */
  question: maybe(z.object({ text: z.string(), commit: text })),
  answer: text,
  /** The URL of the reply that it came from. */
  answeredBy: text,
  /** To reviewers, until the commit is pushed and they are posted. */
  answers: maybe(z.array(answerSchema)),
  /** yah opened the pull request as a draft: for a phase still open, or to ask a question there. */
  drafted: maybe(z.boolean()),
  critique: text,
  /** Why its last step could not go on, for the board. */
  stopped: text,
});

export type Progress = z.infer<typeof progressSchema>;
type Named = Pick<StackedPhase, 'branch'>;

/** Only what no file name may hold is escaped: a name in Cyrillic or Chinese would outgrow its 255 bytes. */
const pathOf = (checkout: Checkout, { branch }: Named) =>
  repoData(checkout, 'phases', `${branch.replace(/[/%"<>|]/g, encodeURIComponent)}.json`);

export function readProgress(checkout: Checkout, plan: string | undefined, phase: Named): Progress {
  const saved = progressSchema.safeParse(readJsonIfSound(pathOf(checkout, phase))).data;
  return saved && saved.plan === plan ? saved : { plan };
}

export function saveProgress(checkout: Checkout, plan: string | undefined, phase: Named, progress: Progress): void {
  writeCache(pathOf(checkout, phase), { ...progress, plan });
}

/** For the commands that a person runs. A run changes its progress by events. */
export function updateProgress(checkout: Checkout, plan: string | undefined, phase: Named, change: Progress): void {
  saveProgress(checkout, plan, phase, { ...readProgress(checkout, plan, phase), ...change });
}

export function forgetProgress(checkout: Checkout, phase: Named): void {
  rmSync(pathOf(checkout, phase), { force: true });
}
