// What a phase says under a keyword such as "Done when:" or "Depends on:".
import { oneLine } from '../../base/text/wording.ts';
import { valueAfter } from '../markdown/outline.ts';
import { ALNUM, anyCase } from '../markdown/patterns.ts';
import { isHeading, isListItem, type PlanPart } from './parts.ts';

/** Matches a keyword as a line's label or as a heading, with any remark in brackets before its colon. */
export const keyword = (words: string) => anyCase`^[^${ALNUM}\x60]*(?:${words})(?:\s*\([^()]*\))?\s*(?:[:：]|$)`;

export interface Statement {
  /** The part that has the keyword. */
  opener: PlanPart;
  /** The parts after it that belong to it. */
  body: PlanPart[];
  /** What follows the keyword on its own line, as it was typed. */
  inline: string;
}

const LABEL = /^[\p{L} /&-]{2,30}(?:\([^()]*\))?[:：]/u;

export function statementsOf(pattern: RegExp, parts: PlanPart[], source: string): Statement[] {
  return parts.flatMap((opener, index) => {
    if (!pattern.test(opener.entry.text)) return [];
    const inline = valueAfter(pattern, { ...opener.entry, depth: 0 }, source)?.text ?? '';
    if (isHeading(opener) || isListItem(opener)) return { opener, inline, body: opener.inside };
    const following = inline ? [] : parts.slice(index + 1);
    const isList = following[0] && isListItem(following[0]);
    const belongs = (part: PlanPart) =>
      !isHeading(part) && (isList ? isListItem(part) || part.isNested : !LABEL.test(part.entry.text));
    const count = following.findIndex((part) => !belongs(part));
    return { opener, inline, body: following.slice(0, count < 0 ? undefined : count) };
  });
}

/** The text after the first such keyword, or else of all that stands under it. */
export function stated(pattern: RegExp, parts: PlanPart[], source: string): string | undefined {
  const texts = statementsOf(pattern, parts, source).map(
    ({ inline, body }) =>
      inline ||
      body
        .map(({ entry }) => oneLine(entry.text))
        .join('; ')
        .replaceAll(':; ', ': '),
  );
  return texts.find(Boolean);
}
