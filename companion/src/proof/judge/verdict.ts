import * as z from 'zod';
import { blockText, clip, inlineCode, inlineProse } from '../../../../action/src/map/escape.ts';

export const findingSchema = z.strictObject({
  file: z.string(),
  line: z.int().describe('0 when it is not about one line.'),
  problem: z.string(),
  proof: z.string().describe('The input or sequence that shows it, from code that you read.'),
});

const answerSchema = z.strictObject({
  done_when_met: z.boolean(),
  findings: z.array(findingSchema),
  summary: z.string().describe('One or two sentences. If the done-when is not met, say what is missing.'),
  verdict: z.enum(['pass', 'block']),
});

/** What the judge is asked to fill in. */
export const ANSWER_SCHEMA = z.toJSONSchema(answerSchema, { target: 'draft-7' });

type JudgeFinding = z.infer<typeof findingSchema>;

export const verdictSchema = z.union([
  z.object({
    kind: z.enum(['pass', 'block']),
    summary: z.string(),
    findings: z.array(findingSchema),
    /** The builder's, which this verdict answers. */
    disputes: z.array(z.string()).optional(),
  }),
  z.object({ kind: z.literal('did-not-run'), summary: z.string() }),
]);
export type Verdict = z.infer<typeof verdictSchema>;

export const FINDINGS_MARKER = '<!-- yah:judge -->';
export const MOST_FINDINGS = 20;

/** A pass needs all three parts of the answer to agree. Undefined when it is not a verdict at all. */
export function readVerdict(answer: unknown): Verdict | undefined {
  const parsed = answerSchema.safeParse(answer).data;
  if (!parsed) return undefined;
  const { verdict, done_when_met, findings } = parsed;
  const summary = done_when_met ? parsed.summary : `The done-when is not met. ${parsed.summary}`;
  return { kind: verdict === 'pass' && done_when_met && findings.length === 0 ? 'pass' : 'block', summary, findings };
}

export function describeVerdict(verdict: Verdict): string {
  if (verdict.kind === 'did-not-run') return `did not run: ${verdict.summary}`;
  return verdict.kind === 'pass' ? 'judge pass' : `judge block ${Math.max(1, verdict.findings.length)}`;
}

/** A block with no finding is about the phase as a whole, and can be disputed like one. */
export function findingsOf({ kind, summary, findings }: Exclude<Verdict, { kind: 'did-not-run' }>): JudgeFinding[] {
  return kind === 'block' && findings.length === 0
    ? [{ file: 'the phase', line: 0, problem: summary, proof: '' }]
    : findings;
}

/** For a terminal, and for the slice that fixes the findings. */
export function verdictAsText(verdict: Verdict): string {
  const findings = verdict.kind === 'did-not-run' ? [] : verdict.findings;
  const lines = findings.map(
    (each, index) => `${index + 1}. ${placeOf(each)}: ${each.problem}\n  Proof: ${each.proof}`,
  );
  return [verdict.summary, ...lines].join('\n');
}

export function verdictAsComment(verdict: Verdict, commit: string, mask: (text: string) => string): string {
  const prose = (text: string) => inlineProse(clip(mask(text), 600));
  const findings = verdict.kind === 'did-not-run' ? [] : verdict.findings;
  const disputes = verdict.kind === 'did-not-run' ? [] : (verdict.disputes ?? []);
  const heading = { pass: 'passes', block: 'blocks', 'did-not-run': 'did not run on' }[verdict.kind];
  return [
    `${FINDINGS_MARKER}\n**The judge ${heading} ${commit.slice(0, 7)}.**`,
    blockText(clip(mask(verdict.summary), 2_000)),
    ...findings
      .slice(0, MOST_FINDINGS)
      .map((each) => `- ${inlineCode(clip(mask(placeOf(each)), 200))}: ${prose(each.problem)}\n  ${prose(each.proof)}`),
    ...(findings.length > MOST_FINDINGS ? [`And ${findings.length - MOST_FINDINGS} more.`] : []),
    ...disputes.slice(0, MOST_FINDINGS).map((dispute) => `**Disputed:** ${prose(dispute)}`),
  ].join('\n\n');
}

export function placeOf({ file, line }: JudgeFinding): string {
  return line > 0 ? `${file}:${line}` : file;
}
