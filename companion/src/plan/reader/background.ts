// All of a plan that stands outside its phases: context, non-goals, verification, decisions and the bet.
import type { Outline, Span } from '../markdown/outline.ts';
import { lineAt, textOf } from './reading.ts';

export interface Passage {
  line: number;
  text: string;
}

/** Sections that limit the work get three times as much room as those that only explain it. */
const BINDING = /^.*\b(?:decisions?|decided|non-?goals?|scope|constraints?|verif\w+|validation|acceptance|bet)\b/i;
const BINDING_SHARE = 3;
/** Less than this of a passage says nothing. */
const LEAST_CHARACTERS = 80;

/** The text around `taken`, parted at each heading. */
export function passagesOutside({ source, entries }: Pick<Outline, 'source' | 'entries'>, taken: Span[]): Passage[] {
  const headings = entries.filter(({ depth }) => depth > 0).map(({ start }) => start);
  const cuts = [...new Set([0, ...headings, ...taken.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return cuts.flatMap((start, index) => {
    if (taken.some((span) => span.start <= start && start < span.end)) return [];
    const span = { start, end: cuts[index + 1] ?? source.length };
    const text = textOf(source, span);
    const first = start + source.slice(start, span.end).search(/\S/);
    return /[\p{L}\p{N}]/u.test(text.replace(/^#+ .*|^<\/?\w+>$/gm, '')) ? { line: lineAt(source, first), text } : [];
  });
}

/**
 * The background for a builder or a judge, in the file's order and in at most `most` characters.
 * Short passages stay whole, long ones share the rest, and each cut says where the remainder is.
 */
export function planBackground({ path, background }: { path: string; background: Passage[] }, most = 12_000): string {
  const whole = background.map(({ text }) => text).join('\n\n');
  if (whole.length <= most) return whole;
  const ending = `[Shortened. The whole plan is in ${path}.]`;
  const shareOf = ({ text }: Passage) => (BINDING.test(text) ? BINDING_SHARE : 1);
  const kept = new Map<Passage, string>();
  let room = most - ending.length;
  let shares = background.reduce((sum, passage) => sum + shareOf(passage), 0);
  for (const passage of background.toSorted((a, b) => a.text.length / shareOf(a) - b.text.length / shareOf(b))) {
    const text = shortened(passage, Math.floor((room * shareOf(passage)) / shares) - 2);
    shares -= shareOf(passage);
    if (!text) continue;
    kept.set(passage, text);
    room -= text.length + 2;
  }
  return [...background.flatMap((passage) => kept.get(passage) ?? []), ending].join('\n\n').slice(0, most);
}

/** Cuts before a paragraph or a list item where it can, so that a decision that wraps is whole or absent. */
function shortened({ text, line }: Passage, most: number): string | undefined {
  if (text.length <= most) return text;
  const note = (at: number) => `\n[More from line ${at}.]`;
  const start = text.slice(0, Math.max(most - note(line + text.length).length, 0));
  if (start.length < LEAST_CHARACTERS) return undefined;
  const breaks = [...start.matchAll(/\n(?=\n|(?:[-*+]|\d+[.)]) |decided:)/gi)].map(({ index }) => index);
  const end = breaks.findLast((at) => at > start.indexOf('\n')) ?? start.lastIndexOf(' ');
  return `${start.slice(0, end).trimEnd()}${note(line + lineAt(text, end + 1) - 1)}`;
}
