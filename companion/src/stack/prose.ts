// What a phase's description says in words, in named parts that people may edit too. yah replaces its own lines
// there, and keeps any that a person added or changed.
import { digestOf, digestsOf, type ProsePart, partsOf, printPart } from '../../../action/src/description/parts.ts';
import { asWritten, blockText, clip, inlineProse } from '../../../action/src/map/escape.ts';
import { newlineOf } from '../../../action/src/map/markers.ts';
import { type Heading, headingsOf, insertedAt, keyOf, mainHeadingOf } from './template.ts';

export interface Prose {
  /** What its author says it does, perhaps under the template's headings. When absent, what is there stays. */
  summary?: string;
  doneWhen?: string;
  /** What its sessions chose by themselves. */
  decided?: string[];
  /** Its sessions' questions, each with a person's answer. */
  answered?: string[];
  /** What a slice has just changed at a reviewer's request. */
  reviewed?: string[];
}

const SUMMARY_CHARACTERS = 3_000;
const ITEM_CHARACTERS = 400;
const SUMMARY = 'summary';
/** These stand together, in this order. */
const MAIN_PARTS = [SUMMARY, 'done-when', 'answered', 'decided', 'reviewed'];

const isSummary = ({ name }: { name: string }) => name.startsWith(SUMMARY);
const nameUnder = (heading: Heading) => `${SUMMARY} ${keyOf(heading)}`;
const item = (text: string) => `- ${inlineProse(clip(text.replace(/\s+/g, ' '), ITEM_CHARACTERS))}`;
const listed = (title: string, items: string[]) => (items.length > 0 ? `**${title}:**\n\n${items.join('\n')}` : '');

/** `body` is the template, or nothing, while the pull request `isNew`. */
export function withProse(
  body: string,
  { summary, doneWhen, answered = [], decided, reviewed = [] }: Prose,
  isNew: boolean,
): string {
  const parts = partsOf(body);
  // A description that a person wrote, or the first release, gets only what has not been said before.
  const isOurs = isNew || parts.length > 0;
  const earlier = parts.find(({ name }) => name === 'reviewed')?.own.match(/^- .*/gm) ?? [];
  const texts = new Map<string, string>([
    ...(summary
      ? [...parts.filter(isSummary).map(({ name }) => [name, ''] as const), ...sectionsOf(summary, body)]
      : []),
  ]);
  if (isOurs && doneWhen) texts.set('done-when', `**Done when:** ${inlineProse(clip(doneWhen, SUMMARY_CHARACTERS))}`);
  if (isOurs && answered.length > 0) texts.set('answered', listed('Asked and answered', answered.map(item)));
  if (isOurs && decided) texts.set('decided', listed('Decided on the way', decided.map(item)));
  if (reviewed.length > 0)
    texts.set('reviewed', listed('Changed in review', [...new Set([...earlier, ...reviewed.map(item)])]));
  return [...texts].reduce((text, [name, part]) => withPart(text, name, part), body);
}

/** yah's own summary as the description has it, for the slice that may have to rewrite it. */
export function summaryIn(body: string): string {
  const headings = headingsOf(body);
  const texts = partsOf(body).flatMap((part) => {
    const heading = headings.find((each) => nameUnder(each) === part.name);
    return isSummary(part) && part.own ? `${heading ? `## ${heading.title}\n` : ''}${part.own}` : [];
  });
  return asWritten(texts.join('\n\n'));
}

/** Text under a heading that the description has goes there, and the rest under its main heading. */
function sectionsOf(summary: string, body: string): [string, string][] {
  const main = mainHeadingOf(body);
  const known = headingsOf(body).map(keyOf);
  const headings = headingsOf(summary).filter((heading) => known.includes(keyOf(heading)));
  const sections = new Map([[SUMMARY, summary.slice(0, headings[0]?.start)]]);
  for (const [index, heading] of headings.entries()) {
    const name = main && keyOf(main) === keyOf(heading) ? SUMMARY : nameUnder(heading);
    sections.set(name, `${sections.get(name) ?? ''}\n${summary.slice(heading.textStart, headings[index + 1]?.start)}`);
  }
  return [...sections].map(([name, text]) => [name, blockText(clip(text.trim(), SUMMARY_CHARACTERS))]);
}

function withPart(body: string, name: string, text: string): string {
  const parts = partsOf(body);
  const part = parts.find((each) => each.name === name);
  if (part) return rewritten(body, part, text);
  // The first release wrote these same lines with no markers.
  const [opening = ''] = text.split('\n');
  if (text === '' || (!isSummary({ name }) && body.includes(opening))) return body;
  const rank = MAIN_PARTS.indexOf(name);
  const main = rank < 0 ? [] : parts.filter((each) => MAIN_PARTS.includes(each.name));
  const before = main.findLast((each) => MAIN_PARTS.indexOf(each.name) < rank);
  const heading = rank < 0 ? headingsOf(body).find((each) => nameUnder(each) === name) : mainHeadingOf(body);
  // The reasons for a look stay on top.
  const top = /^<!-- yah:look -->[\s\S]*?<!-- \/yah:look -->/.exec(body)?.[0].length ?? 0;
  return insertedAt(body, before?.end ?? main[0]?.start ?? heading?.end ?? top, printPart(name, text));
}

/** A line that a person has changed or deleted does not come back. */
function rewritten(body: string, part: ProsePart, text: string): string {
  if (digestsOf(text).join() === part.digests.join()) return body;
  const isTakenOut = (digest: string) => part.digests.includes(digest) && !digestsOf(part.own).includes(digest);
  const own = text.split('\n').filter((line) => !isTakenOut(digestOf(line)));
  const shown = [own.join('\n').trim(), part.theirs].filter(Boolean).join('\n\n');
  const printed = printPart(part.name, text, shown).replaceAll('\n', newlineOf(body));
  return body.slice(0, part.start) + printed + body.slice(part.end);
}
