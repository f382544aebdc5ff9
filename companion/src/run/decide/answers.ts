// What a slice's closing message says to reviewers, and of the pull request's description. Pure.
import * as z from 'zod';
import { clip } from '../../../../action/src/map/escape.ts';
import { OUTCOMES, type Outcome, type Request } from '../../../../action/src/rails/requests.ts';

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
export type Answer = z.infer<typeof answerSchema>;

/** The requests that one slice is given, each under the name that its answer must use. */
export function numbered(requests: Request[]): [string, Request][] {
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
    outcome: outcome?.toLowerCase() as Outcome | undefined,
    text: message.slice(index + label.length, labels[place + 1]?.index).trim(),
  }));
}

export function descriptionIn(message: string): string | undefined {
  return labelledParts(message).findLast(({ name }) => name === 'description')?.text || undefined;
}

export interface Work {
  round: string;
  commit: string;
  /** The files that differ from the pull request as its reviewers saw it. */
  changed: string[];
  isDone: boolean;
}

/** A request that the message passes over gets no answer, and so stays open for the next slice. */
export function answersIn(message: string, requests: Request[], { round, commit, changed, isDone }: Work): Answer[] {
  const parts = labelledParts(message);
  const isOneAnswerToAll = isDone && !parts.some(({ outcome }) => outcome);
  return numbered(requests).flatMap(([name, { remarks, thread }]) => {
    const part = parts.findLast((each) => each.name === name);
    if (!part && !isOneAnswerToAll) return [];
    // "Fixed" is a claim. With no change to show for it, it is a person's to accept, as a refusal is.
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
