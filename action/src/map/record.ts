// The phase record: all that the Action knows of the plan, in a comment in the pull request's body.
import * as z from 'zod';
import { clip, commentJson } from './escape.ts';
import { addBlock, findMarkers, jsonOf, replaceSpans } from './markers.ts';
import { proofSchema } from './proof.ts';

/** Leaves most of a body's 65,536 characters to its author and the map. */
const RECORD_BUDGET = 20_000;

const fileSchema = z.object({
  change: z.enum(['+', '~', '-', '>']),
  path: z.string(),
  from: z.string().optional(),
  note: z.string().optional(),
});

const phaseSchema = z.object({
  label: z.string().min(1),
  title: z.string(),
  branch: z.string().optional(),
  base: z.string().optional(),
  pr: z.int32().positive().optional(),
  doneWhen: z.string().optional(),
  after: z.string().optional(),
  files: z.array(fileSchema).optional(),
  kind: z.string().optional(),
  waitsOnYou: z.boolean().optional(),
  /** Given only for a phase that was finished without a pull request. */
  closed: z.boolean().optional(),
  tier: z.string().optional(),
  verified: z.string().optional(),
});

/** `at` is when it was given, in epoch milliseconds. */
export const answerSchema = z.object({ phase: z.string(), question: z.string(), answer: z.string(), at: z.number() });

// Unknown keys are dropped, so that a newer companion works with an older Action.
const recordSchema = z
  .object({
    v: z.literal(1),
    plan: z.string(),
    phase: z.string(),
    phases: z.array(phaseSchema),
    /** The pull requests whose place this one took when the plan was revised. A request there holds this one. */
    replaces: z.array(z.int32().positive()).optional(),
    // These two are for a companion on another machine, and no gate reads them.
    file: z.string().optional().catch(undefined),
    answers: z.array(answerSchema).optional().catch(undefined),
    // A proof is only shown, so one that cannot be read is left out and holds nothing.
    proof: proofSchema.optional().catch(undefined),
  })
  .refine(({ phase, phases }) => phases.some(({ label }) => label === phase), {
    path: ['phase'],
    error: 'it names none of the phases',
  });

export type PhaseRecord = z.infer<typeof recordSchema>;
export type RecordedAnswer = z.infer<typeof answerSchema>;
export type RecordPhase = z.infer<typeof phaseSchema>;

/** A body's record, or why the one it has cannot be used. Neither when it has none. */
export function readRecord(body: string): { record?: PhaseRecord; problem?: string } {
  const values = recordMarkers(body).map(jsonOf);
  if (values.length === 0) return {};
  if (new Set(values.map((value) => JSON.stringify(value))).size > 1) {
    return { problem: 'the description holds more than one phase record' };
  }
  if (values[0] === undefined) return { problem: 'the phase record is not valid JSON' };
  const parsed = recordSchema.safeParse(values[0]);
  if (parsed.success) return { record: parsed.data };
  const [issue] = parsed.error.issues;
  return { problem: `the phase record is damaged at ${issue?.path.join('.') || 'its top'}: ${issue?.message}` };
}

/** The record as a comment. A large plan loses detail, that of the other phases first. */
export function printRecord(record: PhaseRecord): string {
  const withoutFiles = (phase: RecordPhase) => ({ ...phase, files: undefined });
  const bare = ({ label, title, branch, base, pr, kind, waitsOnYou, closed }: RecordPhase) => ({
    label,
    title: clip(title, 80),
    branch,
    base,
    pr,
    kind,
    waitsOnYou,
    closed,
  });
  const whole = (phase: RecordPhase) => phase;
  const print = (own: typeof whole, other: typeof whole, more = {}) => {
    const phases = record.phases.map((phase) => (phase.label === record.phase ? own(phase) : other(phase)));
    return `<!-- yah:phase ${commentJson({ ...record, phases, ...more })} -->`;
  };
  const fuller = [
    print(whole, whole),
    print(whole, withoutFiles),
    print(whole, bare),
    print(withoutFiles, bare),
    print(bare, bare),
  ];
  return (
    fuller.find((comment) => comment.length <= RECORD_BUDGET) ??
    print(bare, bare, { proof: undefined, answers: undefined })
  );
}

/** The body with this as its one record, and every other byte kept. */
export function withRecord(body: string, record: PhaseRecord): string {
  const markers = recordMarkers(body);
  const comment = printRecord(record);
  if (markers.length === 0) return addBlock(body, comment);
  return replaceSpans(body, markers, (index) => (index === 0 ? comment : ''));
}

/** A record that lost its ending runs on into the author's text, which is not yah's to replace. */
function recordMarkers(body: string) {
  return findMarkers(body).filter(
    (marker) => marker.name === 'phase' && (!marker.payload.includes('\n') || jsonOf(marker) !== undefined),
  );
}
