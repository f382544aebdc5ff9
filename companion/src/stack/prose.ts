// What a phase's description says in words, in named parts that people may edit too. Each part's marker has a digest
// of every line that yah wrote there. So yah can replace its own lines, and keep any that a person added or changed.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import { blockText, clip, commentJson, inlineProse } from '../../../action/src/map/escape.ts';
import { findMarkers, jsonOf, newlineOf } from '../../../action/src/map/markers.ts';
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

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '<code>': '`', '</code>': '`' };

/** Undoes `blockText`. A model that is shown the escapes copies them, and they would then be escaped again. */
export const asWritten = (markdown: string) =>
  markdown
    .replace(/\\(.)|`[^`\n]+`|&(?:amp|lt|gt);|<\/?code>/g, (found, escaped) => escaped ?? ENTITIES[found] ?? found)
    .replaceAll('\u200b', '');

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

// Not `/yah:text`: a squash commit's message leaves out whatever stands in such a pair.
const END = '<!-- yah:text-end -->';
const openingSchema = z.object({ name: z.string(), lines: z.array(z.string()) });

const digestOf = (line: string) => createHash('sha1').update(line.trim()).digest('hex').slice(0, 6);
const linesOf = (text: string) => text.split(/\r?\n/);
const digestsOf = (text: string) => linesOf(text).flatMap((line) => (line.trim() ? digestOf(line) : []));

interface ProsePart {
  name: string;
  /** The lines that are still as yah wrote them. */
  own: string;
  theirs: string;
  /** Of all that yah last wrote. */
  digests: string[];
  start: number;
  end: number;
}

function partsOf(body: string): ProsePart[] {
  return findMarkers(body).flatMap((opening, index, markers) => {
    const closing = markers[index + 1];
    const isPair = opening.name === 'text' && closing?.name === 'text-end';
    const known = isPair ? openingSchema.safeParse(jsonOf(opening)).data : undefined;
    if (!known || !closing) return [];
    const lines = linesOf(body.slice(opening.end, closing.start));
    const isOwn = (line: string) => known.lines.includes(digestOf(line));
    const joined = (some: string[]) => some.join('\n').replace(/^\n+/, '').trimEnd();
    const own = joined(lines.filter((line) => isOwn(line) || line.trim() === ''));
    const theirs = joined(lines.filter((line) => !isOwn(line)));
    return { name: known.name, own, theirs, digests: known.lines, start: opening.start, end: closing.end };
  });
}

function printPart(name: string, text: string, shown = text): string {
  return [`<!-- yah:text ${commentJson({ name, lines: digestsOf(text) })} -->`, shown, END].filter(Boolean).join('\n');
}

/** A line that a person has changed or deleted does not come back. */
function rewritten(body: string, part: ProsePart, text: string): string {
  if (digestsOf(text).join() === part.digests.join()) return body;
  const isTakenOut = (digest: string) => part.digests.includes(digest) && !digestsOf(part.own).includes(digest);
  const own = linesOf(text).filter((line) => !isTakenOut(digestOf(line)));
  const shown = [own.join('\n').trim(), part.theirs].filter(Boolean).join('\n\n');
  const printed = printPart(part.name, text, shown).replaceAll('\n', newlineOf(body));
  return body.slice(0, part.start) + printed + body.slice(part.end);
}
