// Reads a slice's closing message: how it says the work went, its answers to reviewers, and a new description for the
// pull request. All of that is a claim, which the driver goes on to check. Pure.
import * as z from 'zod';
import { clip } from '../../../../action/src/map/escape.ts';
import { OUTCOMES, type ReplyOutcome, type ReviewRequest } from '../../../../action/src/rails/requests.ts';

export type SliceResult = { summary: string } & (
  | { kind: 'progress' | 'phase-done' }
  | { kind: 'needs-human' | 'blocked'; detail: string }
);

const RESULT_LINE = /^YAH-RESULT:[\s*`]*(?:(progress|phase-done)\.?|(needs-human|blocked)\b[\s:*`—-]*(.*))$/;

/** Only the very last line counts, so a result that the session quotes or reads somewhere is not its own. */
export function readSliceResult(finalMessage: string): SliceResult | undefined {
  // The skill shows the line in a code fence, and a model may copy that too.
  const lines = finalMessage
    .trim()
    .replace(/```\w*\s+(\S(?:.*\S)?)\s+```$/, '$1')
    .split(/\r?\n/);
  const last = (lines.pop() ?? '')
    .trim()
    .replace(/^([*`]{1,6})(.*?)\1$/, '$2')
    .replace(/^\*\*(?=YAH)/, '');
  const [, plain, explained, detail] = last.match(RESULT_LINE) ?? [];
  const summary = lines.join('\n').trim();
  if (plain === 'progress' || plain === 'phase-done') return { kind: plain, summary };
  if (explained !== 'needs-human' && explained !== 'blocked') return undefined;
  return { kind: explained, detail: detail?.trim() || summary || 'It gave no reason.', summary };
}

const ANSWER_CHARACTERS = 4_000;
/** The rest go to the next slice. */
const REQUESTS_OF_A_SLICE = 20;

export const answerSchema = z.object({
  to: z.array(z.string()),
  outcome: z.enum(OUTCOMES),
  round: z.string(),
  text: z.string(),
  /** Where the slice left the branch. */
  commit: z.string(),
});
export type ReviewAnswer = z.infer<typeof answerSchema>;

/** The requests that one slice is given, each under the name that its answer must use. */
export function numbered(requests: ReviewRequest[]): [string, ReviewRequest][] {
  return requests.slice(0, REQUESTS_OF_A_SLICE).map((request, index) => [`R${index + 1}`, request]);
}

// A model may make a list of these lines, or put their labels in bold.
const LABEL =
  /^[ \t>*`#-]*(?:(R\d+)[ \t:*`(—–-]+(fixed|declined|answered)|description)[*`)]*[ \t]*[:.—–][*`]*(?!\S)/gim;

/** Each label's text runs to the next label. */
function labelledParts(message: string) {
  const labels = [...message.matchAll(LABEL)];
  return labels.map(({ 0: label, 1: name, 2: outcome, index }, place) => ({
    name: name?.toUpperCase() ?? 'description',
    outcome: outcome?.toLowerCase() as ReplyOutcome | undefined,
    text: message.slice(index + label.length, labels[place + 1]?.index).trim(),
  }));
}

export function descriptionIn(message: string): string | undefined {
  return labelledParts(message).findLast(({ name }) => name === 'description')?.text || undefined;
}

export interface SliceWork {
  round: string;
  commit: string;
  /** The files that differ from the pull request as its reviewers saw it. */
  changed: string[];
  isDone: boolean;
}

/** A request that the message passes over gets no answer, and so stays open for the next slice. */
export function answersIn(
  message: string,
  requests: ReviewRequest[],
  { round, commit, changed, isDone }: SliceWork,
): ReviewAnswer[] {
  const parts = labelledParts(message);
  const isOneAnswerToAll = isDone && !parts.some(({ outcome }) => outcome);
  return numbered(requests).flatMap(([name, { remarks, thread }]) => {
    const part = parts.findLast((each) => each.name === name);
    if (!part && !isOneAnswerToAll) return [];
    // "Fixed" with no changed file counts as declined, so that a person has to accept it.
    const isShown = part
      ? changed.length > 0 || thread?.isOutdated
      : changed.some((path) => path === (thread?.path ?? path));
    const claimed = part?.outcome ?? 'fixed';
    const outcome = claimed === 'fixed' && !isShown ? 'declined' : claimed;
    const text = clip(part?.text ?? message.split(LABEL)[0]?.trim() ?? '', ANSWER_CHARACTERS);
    if (outcome === 'answered' && text === '') return [];
    return { to: remarks.map(({ id }) => id), outcome, round, text, commit };
  });
}
