// Which pull request the judge workflow hears, and what it may post of the answer. Pure.
import * as z from 'zod';
import type { TrackedPull } from '../../../../action/src/github/pulls.ts';
import { clip } from '../../../../action/src/map/escape.ts';
import { parseJudgeDescription } from '../../../../action/src/rails/statuses.ts';
import { parseJson } from '../../base/files/json.ts';
import { findingSchema, MOST_FINDINGS, type Verdict } from '../../proof/judge/verdict.ts';

const commitId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

export const subjectSchema = z.object({ pull: z.int().positive(), commit: commitId, mergeBase: commitId });
export type Subject = z.infer<typeof subjectSchema>;

const hearingSchema = z.object({
  commit: commitId,
  mergeBase: commitId,
  usd: z.number().nonnegative(),
  verdict: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('pass'), summary: z.string(), findings: z.array(findingSchema).length(0) }),
    z.object({ kind: z.literal('block'), summary: z.string(), findings: z.array(findingSchema) }),
    z.object({ kind: z.literal('did-not-run'), summary: z.string() }),
  ]),
});

export interface Hearing {
  commit: string;
  mergeBase: string;
  usd: number;
  verdict: Verdict;
}

export interface Petition {
  pull: Pick<TrackedPull, 'state' | 'fork' | 'record' | 'phase'>;
  isAuthorTrusted: boolean;
  /** Someone with write access started the workflow for it. */
  byHand: boolean;
}

/** Why no model may see it. Anyone can open a pull request between two branches, and write its title and record. */
export function refuseHearing({ pull, isAuthorTrusted, byHand }: Petition): string | undefined {
  if (pull.state !== 'open') return 'it is not open';
  if (pull.fork) return 'it comes from a fork';
  if (!isAuthorTrusted) return 'its author has no write access';
  if (byHand) return undefined;
  if (!pull.record) return 'it is not a phase of a plan';
  return pull.phase?.state === 'success' ? undefined : 'its head has no yah/phase from someone with write access';
}

/** A verdict stands, so asking again can never turn a block into a pass. */
export function hasVerdict({ judge }: Pick<TrackedPull, 'judge'>, mergeBase: string): boolean {
  const isVerdict = judge?.state === 'success' || judge?.state === 'failure';
  return isVerdict && parseJudgeDescription(judge.description)?.mergeBase === mergeBase;
}

/** Small enough for a job's output, which GitHub drops whole if it holds a secret. */
export function fitForOutput(verdict: Verdict, mask: (text: string) => string): Verdict {
  const short = (text: string, most: number) => clip(mask(text), most);
  const summary = short(verdict.summary, 2_000);
  if (verdict.kind === 'did-not-run') return { kind: verdict.kind, summary };
  const findings = verdict.findings.slice(0, MOST_FINDINGS).map(({ file, line, problem, proof }) => ({
    file: short(file, 200),
    line,
    problem: short(problem, 600),
    proof: short(proof, 600),
  }));
  return { kind: verdict.kind, summary, findings };
}

/** The judging job read untrusted text, so its output counts only if it is sound and about what was asked. */
export function readHearing(output: string, subject: Subject): Pick<Hearing, 'usd' | 'verdict'> {
  const none = (summary: string, usd = 0) => ({ usd, verdict: { kind: 'did-not-run' as const, summary } });
  if (output.trim() === '') return none('Its job failed, was cancelled or said nothing.');
  const hearing = hearingSchema.safeParse(parseJson(output)).data;
  if (!hearing) return none('Its job answered with something that is no verdict.');
  const { commit, mergeBase, usd, verdict } = hearing;
  if (commit === subject.commit && mergeBase === subject.mergeBase) return { usd, verdict };
  return none('It judged another commit or merge base than it was asked to.', usd);
}
