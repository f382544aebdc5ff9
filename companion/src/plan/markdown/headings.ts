// What a heading of STATE.md opens.
import { unescape as percentDecoded } from 'node:querystring';
import { oneLine } from '../../base/text/wording.ts';
import type { Entry } from './outline.ts';

const PLAN = /^[^\p{L}\p{N}]*plan(?:\s*[:：–—]|\s+--?\s)\s*(.*)$/iu;
const FILE = /\s*\((?:`|\[\[)?((?:[^()`]|\([^()]*\))+\.(?:md|markdown|mdx|txt|json))(?:`|\]\])?\)[^\p{L}\p{N}]*$/iu;

export function planHeading({ text, link }: Entry): { title: string; file?: string } | undefined {
  const named = oneLine(text).match(PLAN)?.[1];
  if (named === undefined) return undefined;
  const linked = link && !/^(?:[a-z]+:\/\/|#)/i.test(link) ? percentDecoded(link.replace(/#.*/, '')) : undefined;
  return { title: named.replace(FILE, ''), file: linked ?? named.match(FILE)?.[1]?.replace(/(?<!^\w:.*)\\/g, '/') };
}

export const isFollowUps = ({ text }: Entry) => /^[^\p{L}\p{N}]*follow[\s\p{Pd}]?ups?\b/iu.test(text);

/** Sorts as text. Only a year-first date has one, since 09/10 is September to some and October to others. */
export function datedHeading({ text }: Entry): { date: string; order: string } | undefined {
  const [, year, month = '', day = '', hour = '', minute = ''] =
    text.match(
      /(?<!\d)(\d{4})[\p{Pd}/.](0?[1-9]|1[0-2])[\p{Pd}/.](0?[1-9]|[12]\d|3[01])(?!\d)(?:[T ,(]+(\d\d?):(\d\d))?/u,
    ) ?? [];
  if (!year) return undefined;
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  return { date, order: `${date} ${hour.padStart(2, '0')}:${minute}` };
}

const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
const OTHER_DATE = new RegExp(
  String.raw`(?<![\d.])\d\d?(?:/\d\d?/\d\d(?:\d\d)?|[.-]\d\d?[.-]\d{4})(?!\d)|\b${MONTH}\.? \d\d?\w*,? \d{4}|\d[a-z]{0,2}[ -]${MONTH},?[ -]\d{4}`,
  'i',
);

export const hasOtherDate = ({ text }: Entry) => OTHER_DATE.test(text);
