// How far a phase has come, from wherever its file says so. The nearest statement counts.
import { oneLine } from '../../base/text/wording.ts';
import type { Outline, Span } from '../markdown/outline.ts';
import { holds, isHeading, isListItem, type PlanPart } from './parts.ts';
import { type PhaseProgress, textOf } from './reading.ts';
import type { PlanDocument, Series } from './series.ts';
import { keyword, stated } from './statements.ts';
import { headsFinishedWork, ordinalOf, progressOf, saysFinished, withoutProgress } from './words.ts';

const STATUS = keyword('status');
const FINISHED_ON = keyword('(?:completed|finished|shipped|merged)(?: on| at)?');
/** In a quote, a table's row, or a line of several fields. */
const STATUS_AMONG_OTHERS = /(?:^>|[|·])[ *_]*status[ *_]*[:|][ *_]*([^|·\r\n]+)/im;
const STATUS_COLUMN = /^(?:status|state|progress|done\??|completed?)$/i;

export function progressReader({ mentions }: Series, { source, title }: PlanDocument, outline: Outline) {
  const rows = tableRows(outline);
  const folded = finishedFolds(outline);
  const isUnderFinished = ({ section }: PlanPart): boolean =>
    section !== undefined && section !== title && (headsFinishedWork(section.entry.text) || isUnderFinished(section));
  return (part: PlanPart): PhaseProgress | undefined =>
    ownProgress(part, source) ??
    listedProgress(part, mentions, rows) ??
    (isUnderFinished(part) || folded.some((fold) => holds(fold, part)) ? 'closed' : undefined);
}

/** From its mark, its title, a "Status:" or "Completed:" line, or a first line such as "Done". */
function ownProgress(part: PlanPart, source: string): PhaseProgress | undefined {
  const { entry, inside } = part;
  // Kiro, which ends each task with its requirements, writes [-] for one that is under way.
  if (entry.mark)
    return entry.mark.status === 'unclear' && /_Requirements?:/.test(source) ? 'doing' : entry.mark.status;
  const ownLines = inside.filter((each) => each.section === (isHeading(part) ? part : part.section) && !each.isNested);
  const [opening = ''] = source.slice(entry.end, part.end).split(/^ *(?:#|```|~~~|[-*+] \[)/m, 1);
  const status = stated(STATUS, ownLines, source) ?? opening.match(STATUS_AMONG_OTHERS)?.[1] ?? '';
  const [first] = ownLines;
  const isSignedOff = first && !isHeading(first) && !isListItem(first) && saysFinished(first.entry.text);
  return (
    withoutProgress(entry.text).progress ??
    progressOf(status.replace(/^100 ?%/, 'done')) ??
    (isSignedOff || /^\d{4}-\d\d-\d\d/.test(stated(FINISHED_ON, ownLines, source) ?? '') ? 'closed' : undefined)
  );
}

/** From a checklist or a table of the phases. */
function listedProgress({ ordinal }: PlanPart, mentions: PlanPart[], rows: string[][]): PhaseProgress | undefined {
  if (!ordinal) return undefined;
  const said = mentions
    .filter((each) => each.ordinal?.number === ordinal.number)
    .flatMap((each) => each.entry.mark?.status ?? withoutProgress(each.entry.text).progress ?? []);
  if (said.length > 0) return said.find((each) => each !== 'closed') ?? 'closed';
  const row = rows.find(([first = '']) => {
    const named = ordinalOf(`${first} `);
    return named?.number === ordinal.number && named.word === ordinal.word;
  });
  return row && progressOf(row[1] ?? '');
}

/** Of each table with a status column, each row's name and status. Under the header "Phase", "2. Loans" is "Phase 2. Loans". */
function tableRows({ source, blocks }: Outline): string[][] {
  return blocks.flatMap((block) => {
    if (block.type !== 'table') return [];
    const [header = [], , ...rows] = textOf(source, block)
      .split('\n')
      .map((line) =>
        line
          .replace(/^\s*\||[*_]/g, '')
          .split('|')
          .map(oneLine),
      );
    // A roadmap may have both "Status" and the date on which each was "Completed".
    const named = header.findIndex((cell) => /^status$/i.test(cell));
    const status = named < 0 ? header.findIndex((cell) => STATUS_COLUMN.test(cell)) : named;
    const word = header.find((cell) => !/^(?:#|no\.?|id|)$/i.test(cell));
    const nameOf = ([first = '']: string[]) => (/^\d/.test(first) ? `${word} ${first}` : first);
    return status < 0 ? [] : rows.map((row) => [nameOf(row), row[status] ?? '']);
  });
}

/** GSD folds a shipped milestone's phases into `<details>`, and says so only in its summary. */
function finishedFolds({ source, blocks }: Outline): Span[] {
  return blocks.flatMap(({ type, start, end }) => {
    const summary = type === 'html' && source.slice(start, end).match(/<summary>(.*)<\/summary>/)?.[1];
    if (!summary || !headsFinishedWork(summary.replace(/<[^<>]*>/g, ''))) return [];
    return { start, end: source.indexOf('</details>', start) };
  });
}
