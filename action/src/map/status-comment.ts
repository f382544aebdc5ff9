// The one comment that says where a pull request stands: each gate, why it holds and what clears it, then the stack.
import { clip, inlineProse } from './escape.ts';
import { fitMap, shortStack, table } from './markdown.ts';
import { counted } from './phase-map.ts';
import type { PullMap } from './pulls.ts';

const MARKER = '<!-- yah:status -->';
const LONGEST_SENTENCE = 400;
const MOST_NOTES = 10;

/** Every text is plain, and what it has in backticks is shown as code. */
export interface GateStatus {
  name: string;
  kind: 'pass' | 'wait' | 'refuse' | 'unknown';
  reason: string;
  clears?: string;
}

export interface StatusContent {
  headline: string;
  gates: readonly GateStatus[];
  map?: PullMap;
  /** The description has the map, so the comment only names the stack. */
  mapIsInBody?: boolean;
  notes?: readonly string[];
}

/** Worst first. */
const ICONS = { refuse: '⛔', unknown: '❓', wait: '⏳', pass: '✅' };
const KINDS = Object.keys(ICONS);

/** A reply that quotes the status comment does not start with the marker. */
export function isStatusComment(text: string): boolean {
  return text.startsWith(MARKER);
}

/** Holds no time or run id, so an unchanged status is an unchanged comment and costs no write. */
export function statusComment({ headline, gates, map, mapIsInBody, notes = [] }: StatusContent): string {
  const holding = worstFirst(gates).filter(({ kind }) => kind !== 'pass');
  const passing = gates.filter(({ kind }) => kind === 'pass');
  const icon = gates.length > 0 ? `${ICONS[holding[0]?.kind ?? 'pass']} ` : '';
  const passed = `${counted(passing.length, 'gate')} passed`;
  const status = [
    MARKER,
    `### ${icon}${sentence(headline)}`,
    holding.length > 0 && gateTable(holding),
    passing.length > 0 && `<details><summary>${passed}</summary>\n\n${gateTable(passing)}\n\n</details>`,
    ...notes.slice(0, MOST_NOTES).map((note) => `> ${sentence(note)}`),
    map && mapIsInBody && map.nodes.length > 1 && shortStack(map),
  ]
    .filter(Boolean)
    .join('\n\n');
  if (!map || mapIsInBody) return status;
  return fitMap(map, (markdown) => `${status}\n\n${markdown}`) ?? status;
}

function gateTable(gates: readonly GateStatus[]): string {
  const hasRemedies = gates.some(({ clears }) => clears);
  const rows = worstFirst(gates).map(({ name, kind, reason, clears = '' }) => [
    `${ICONS[kind]}&nbsp;${sentence(name)}`,
    sentence(reason),
    ...(hasRemedies ? [sentence(clears)] : []),
  ]);
  return table(['Gate', 'Why', ...(hasRemedies ? ['What clears it'] : [])], rows);
}

function worstFirst(gates: readonly GateStatus[]): GateStatus[] {
  return gates.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

function sentence(text: string): string {
  const markdown = inlineProse(clip(text, LONGEST_SENTENCE));
  // Escaping can make a text five times as long.
  return markdown.length <= LONGEST_SENTENCE * 2 ? markdown : inlineProse(clip(text, LONGEST_SENTENCE / 4));
}
