// What a person has answered while a plan was built. Every later session of the plan gets it. The answers are kept in
// the repository's git folder, and travel to runners and other machines in the pull requests' phase records.
import * as z from 'zod';
import type { TrackedPull } from '../../../action/src/github/pulls.ts';
import { recordsOfWriters } from '../../../action/src/github/recorded-pulls.ts';
import { clip } from '../../../action/src/map/escape.ts';
import { answerSchema, type RecordedAnswer } from '../../../action/src/map/record.ts';
import { writeCache } from '../base/files/cache.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { type Checkout, repoData } from '../base/git/checkout.ts';
import { counted } from '../base/text/wording.ts';
import type { Project } from './project.ts';

const QUESTION_CHARACTERS = 400;
const ANSWER_CHARACTERS = 2_000;
const ALL_CHARACTERS = 6_000;

/** One with no answer is a question that is still open. */
const entrySchema = answerSchema.extend({ plan: z.string(), answer: z.string().optional() });
type Exchange = z.infer<typeof entrySchema>;
type Asked = Pick<Exchange, 'plan' | 'phase'>;

const pathOf = (checkout: Checkout) => repoData(checkout, 'answers.json');
const readEntries = (checkout: Checkout) =>
  z
    .array(entrySchema)
    .catch([])
    .parse(readJsonIfSound(pathOf(checkout)));
const isOpenFor = (asked: Asked) => (entry: Exchange) =>
  entry.answer === undefined && entry.plan === asked.plan && entry.phase === asked.phase;

/** Takes the place of the phase's open question. An answer is known by its time, so the same one is kept once. */
export function noteExchange(
  checkout: Checkout,
  { at = Date.now(), ...given }: Omit<Exchange, 'at'> & { at?: number },
) {
  const others = readEntries(checkout).filter(
    (entry) =>
      !isOpenFor(given)(entry) && !(entry.plan === given.plan && entry.phase === given.phase && entry.at === at),
  );
  writeCache(pathOf(checkout), [...others, { ...given, at }]);
}

/** What a slice was told with `yah steer` is kept as an answer to no question, so that a judge on any machine gets it. */
export function noteSteering(checkout: Checkout, asked: Asked, texts: string[]): void {
  if (texts.length === 0) return;
  const entry = { ...asked, question: '', answer: texts.join('\n\n'), at: Date.now() };
  writeCache(pathOf(checkout), [...readEntries(checkout), entry]);
}

export const isSteering = ({ question }: RecordedAnswer) => question === '';

/** For a question that was answered by editing NEXT in the state file. */
export function answerOpenQuestion(checkout: Checkout, asked: Asked, answer: string): void {
  const open = readEntries(checkout).find(isOpenFor(asked));
  if (open) noteExchange(checkout, { ...open, answer });
}

/** The plan's answers, oldest first: those given here, and those in writers' records on these pull requests. */
export async function gatherAnswers(
  { checkout, github }: Project,
  plan: string | undefined,
  pulls: (TrackedPull | undefined)[],
): Promise<RecordedAnswer[]> {
  if (plan === undefined) return [];
  const known = () =>
    readEntries(checkout)
      .flatMap(({ plan: title, answer, ...entry }) => (title === plan && answer ? { ...entry, answer } : []))
      .sort((a, b) => a.at - b.at);
  const before = known();
  const isNew = ({ phase, at }: RecordedAnswer) => !before.some((each) => each.phase === phase && each.at === at);
  // Who wrote a record costs a request, so it is asked only of one that adds something.
  const adding = pulls.flatMap((pull) => (pull?.record?.plan === plan && pull.record.answers?.some(isNew) ? pull : []));
  if (!github || adding.length === 0) return before;
  for (const { record } of await recordsOfWriters(github, adding))
    for (const answer of record.answers?.filter(isNew) ?? []) noteExchange(checkout, { ...answer, plan });
  return known();
}

/** The newest that fit, since they overrule the rest. Masked first, since half a secret is not recognised. */
export function newestAnswers(answers: RecordedAnswer[], mask: (text: string) => string): RecordedAnswer[] {
  const kept: RecordedAnswer[] = [];
  let room = ALL_CHARACTERS;
  for (const { question, answer, ...rest } of answers.toReversed()) {
    const short = {
      ...rest,
      question: clip(mask(question), QUESTION_CHARACTERS),
      answer: clip(mask(answer), ANSWER_CHARACTERS),
    };
    room -= asText(short).length;
    if (room < 0) break;
    kept.unshift(short);
  }
  return kept;
}

const asText = ({ phase, question, answer }: RecordedAnswer) =>
  question ? `${phase} asked: ${question}\nAnswer: ${answer}\n` : `The user told a slice of ${phase}: ${answer}\n`;

export function describeAnswers(checkout: Checkout, answers: RecordedAnswer[], mask: (text: string) => string): string {
  const kept = newestAnswers(answers, mask);
  const older = answers.length - kept.length;
  const isCut = older > 0 || answers.some(({ answer }) => answer.length > ANSWER_CHARACTERS);
  const rest = `[Shortened${older > 0 ? `, and without ${counted(older, 'older answer')}` : ''}. All are in ${pathOf(checkout)}.]`;
  return [...kept.map(asText), ...(isCut ? [rest] : [])].join('\n').trim();
}
