// A commit's proof as the phase record carries it, and the few lines that say it: on the pull request and in a
// terminal.
import * as z from 'zod';
import { clip, inlineCode, inlineProse } from './escape.ts';
import { counted } from './phase-map.ts';

/** A phase with more changed lines than this is hard to review in one sitting. */
const LARGE = 400;
const MOST_KEPT = 8;
const LONGEST_KEPT = 160;

const texts = z.array(z.string());
const count = z.int().nonnegative();
/** The first few of a list that may be long. */
const some = z.object({ first: texts, count });

export const proofSchema = z.object({
  commit: z.string().regex(/^[0-9a-f]{7,64}$/),
  outcome: z.enum(['proven', 'needs-look', 'accepted', 'unverified']),
  /** The trunk's checks that passed. Absent where the pull request's own checks stand in for them. */
  ran: some.optional(),
  ranNoTest: z.boolean().optional(),
  /** The steps of CI that none of them stands for. */
  notRun: some.optional(),
  /** The phase's own `Check:` commands, all of which pass. */
  checkLines: z.array(z.object({ command: z.string(), passedBefore: z.boolean() })).optional(),
  checkLinesBelow: count.optional(),
  newTests: z.object({ files: some, failBefore: z.boolean() }).optional(),
  /** The tests and settings that the base had and the phase changes. `hold` is absent when they were not run. */
  oldTests: z.object({ planned: some, unplanned: some, hold: z.boolean().optional() }).optional(),
  size: z.object({ files: count, added: count, removed: count }),
  /** Absent when the plan lists no files. */
  unplanned: some.optional(),
  hunks: z
    .object({
      total: count,
      tried: count,
      unnoticed: count,
      first: z.array(z.object({ path: z.string(), from: count, to: count })),
    })
    .optional(),
  pictures: count.optional(),
});

export type ProofRecord = z.infer<typeof proofSchema>;
export type ProofFacts = Omit<ProofRecord, 'commit' | 'outcome'>;
type Some = z.infer<typeof some>;
export type CodePlace = NonNullable<ProofFacts['hunks']>['first'][number];

export function firstOf(all: string[]): Some {
  return { first: all.slice(0, MOST_KEPT).map((text) => clip(text, LONGEST_KEPT)), count: all.length };
}

/** How to write a command or path, and a place in a file. */
interface ProofStyle {
  code(text: string): string;
  place(place: CodePlace): string;
}

const HEADINGS = {
  proven: '✅ Proven',
  'needs-look': '👀 Needs a look',
  accepted: '☑️ Accepted by a person',
  unverified: '❔ Not verified',
};

/** `head` is the pull request's newest commit, which may have come after the proof. */
export function proofAsMarkdown(proof: ProofRecord, head?: string): string {
  const code = (text: string) => inlineCode(clip(text, LONGEST_KEPT));
  // Relative to /owner/repo/pull/<number>, so that it holds on any host.
  const place = (at: CodePlace) =>
    `[${code(placeName(at))}](../blob/${proof.commit}/${urlPath(at.path)}#L${at.from}-L${at.to})`;
  const commit = code(proof.commit.slice(0, 7));
  const isOld = head !== undefined && !head.startsWith(proof.commit);
  const heading = isOld
    ? `### Proof of an earlier commit, ${commit}: ${HEADINGS[proof.outcome].replace(/^\S+ /, '').toLowerCase()}`
    : `### ${HEADINGS[proof.outcome]} at ${commit}`;
  const lines = proofLines(proof, { code, place }).map(([name, text]) => `- **${inlineProse(name)}:** ${text}`);
  return `${heading}\n\n${lines.join('\n')}`;
}

export const placeName = ({ path, from, to }: CodePlace) => `${path}:${from}${to > from ? `-${to}` : ''}`;

/** Each line's name and text. A question that had no answer gets no line. */
export function proofLines(facts: ProofFacts, style: ProofStyle): [name: string, text: string][] {
  const list = ({ first, count }: Some, shown = 4) => {
    const named = first.slice(0, shown).map(style.code);
    return `${named.join(', ')}${count > named.length ? ` and ${count - named.length} more` : ''}`;
  };
  const { checkLines = [], newTests, notRun } = facts;
  const commands = (passedBefore: boolean) =>
    firstOf(checkLines.filter((line) => line.passedBefore === passedBefore).map(({ command }) => command));
  const shownBy = (failBefore: boolean) =>
    [commands(!failBefore), ...(newTests?.failBefore === failBefore ? [newTests.files] : [])]
      .filter(({ count }) => count > 0)
      .map((each) => list(each))
      .join(', ');
  const lines = {
    Passed: passed(facts, list),
    'Not run': notRun?.count ? `${list(notRun)} from CI` : '',
    'Failed before, passes now': shownBy(true),
    'Passed before too, so proves nothing': shownBy(false),
    'Old tests': oldTests(facts, list),
    Scope: scope(facts, list),
    'Read first': readFirst(facts, style),
  };
  return Object.entries(lines).filter(([, text]) => text !== '');
}

type ShortList = (some: Some, shown?: number) => string;

function passed({ ran, ranNoTest, checkLinesBelow, pictures }: ProofFacts, list: ShortList): string {
  return [
    !ran && "the pull request's own checks",
    ran?.count && `${list(ran, MOST_KEPT)}${ranNoTest ? ' (no test ran)' : ''}`,
    checkLinesBelow && `${counted(checkLinesBelow, 'check')} of the phases below`,
    pictures && `${counted(pictures, 'picture')} kept`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function oldTests({ oldTests }: ProofFacts, list: ShortList): string {
  if (!oldTests) return 'none changed';
  const { planned, unplanned, hold } = oldTests;
  const changes = [
    unplanned.count > 0 && `${list(unplanned)} changed`,
    planned.count > 0 && `${list(planned)} changed as planned`,
  ];
  const result = hold === undefined ? 'were not run' : hold ? 'still pass on the new code' : 'fail on the new code';
  return `${changes.filter(Boolean).join('; ') || 'none changed'}. The old versions ${result}`;
}

function scope({ size: { files, added, removed }, unplanned }: ProofFacts, list: ShortList): string {
  const size = `+${added} −${removed} in ${counted(files, 'file')}${added + removed > LARGE ? ', which is large' : ''}`;
  if (!unplanned) return size;
  return `${size} · ${unplanned.count > 0 ? `not in the plan: ${list(unplanned)}` : 'all in the plan'}`;
}

function readFirst({ hunks }: ProofFacts, { place }: ProofStyle): string {
  if (!hunks?.tried) return '';
  const { total, tried, unnoticed, first } = hunks;
  const undone = tried < total ? `${tried} of ${counted(total, 'hunk')}` : counted(total, 'hunk');
  if (unnoticed === 0) return `nothing stands out. Undoing any one hunk fails a test (${undone} tried)`;
  const places = first.slice(0, 5).map(place);
  const more = unnoticed > places.length ? ` and ${unnoticed - places.length} more` : '';
  return `${places.join(', ')}${more}. No test fails without ${unnoticed === 1 ? 'it' : 'them'} (${undone} tried)`;
}

/** Also escapes what `encodeURIComponent` leaves and Markdown reads, and dots that would climb out of the commit. */
function urlPath(path: string): string {
  const encoded = (part: string) =>
    [...new TextEncoder().encode(part)]
      .map((byte) =>
        /[\w.-]/.test(String.fromCharCode(byte)) ? String.fromCharCode(byte) : `%${byte.toString(16).padStart(2, '0')}`,
      )
      .join('');
  return clip(path, 400)
    .split('/')
    .filter((part) => part !== '..')
    .map(encoded)
    .join('/');
}
