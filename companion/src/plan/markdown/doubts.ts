// Text that could mean two things. yah names the line and does not guess.

import { stackDoubts } from '../stack.ts';
import type { Doubt } from '../state.ts';
import { blocking, warning } from '../state.ts';
import { datedNext, type PlacedPhase, type PlacedPlan, type StateDocument } from './document.ts';
import { type Block, isUnclosed, type Section } from './outline.ts';
import { faultsOf, isStruck, labelOf, strayParts } from './phase-line.ts';

const PHASE_FORM = '"- [ ] P1 Title"';
const CONVERT = `Write one ${PHASE_FORM} line a phase, or have /yah:phases convert it.`;
const CHECKBOX = /^\s*(?:[-*+]|\d+[.)])\s+\[.?\]/m;

export function mergeConflict(source: string): Doubt | undefined {
  const line = source.split(/\r\n?|\n/).findIndex((text) => /^\uFEFF?(?:<{7}|>{7}) \S/.test(text)) + 1;
  return line > 0
    ? blocking(line, 'The file has a merge conflict.', 'Keep one version and remove the markers.')
    : undefined;
}

/** Why the phases of a plan section cannot be told, if they cannot. */
export function hiddenPhases(document: StateDocument, { heading, phases, sections }: PlacedPlan): Doubt | undefined {
  const labels = new Set(phases.map(({ phase }) => phase.label));
  for (const { heading: subheading } of sections.slice(1)) {
    const label = subheading && labelOf(subheading.text);
    if (label && !labels.has(label))
      return blocking(subheading.line, `The phase ${label} is written as a heading.`, CONVERT);
  }
  for (const block of blocksIn(document, sections)) {
    const text = document.source.slice(block.start, block.end);
    if (!CHECKBOX.test(text)) continue;
    if (isUnclosed(text))
      return blocking(block.line, 'This is never closed, and hides the lines below it.', 'Close it.');
    if (block.type === 'html' && !text.trimStart().startsWith('<!--')) {
      return blocking(block.line, 'This HTML hides the checkboxes below it.', 'Put a blank line after the tag.');
    }
  }
  const unmarked = sections[0]?.entries.find((entry) => {
    const label = !entry.mark && entry.lead.trim() !== '' && labelOf(entry.text);
    return label && !labels.has(label) && entry.indent <= (phases[0]?.entry.indent ?? 0);
  });
  if (unmarked) return blocking(unmarked.line, 'This phase has no checkbox.', `Write it as ${PHASE_FORM}.`);
  if (phases.length > 0 || tableIn(document, sections)) return undefined;
  return blocking(heading.line, 'This plan has no phases that yah can read.', CONVERT);
}

/** For a file with no plan: the tables and lists that look like one, and that yah will not run. */
export function nearPlans(document: StateDocument): Doubt[] {
  const tables = document.plans.flatMap(({ sections }) => tableIn(document, sections) ?? []);
  const roadmaps = document.sections.filter(({ entries }) =>
    entries.some((entry) => entry.mark && labelOf(entry.text)),
  );
  return [
    ...tables.map(({ line }) => blocking(line, 'A status table is no plan: its words have no fixed meaning.', CONVERT)),
    ...roadmaps.map(({ heading }) =>
      blocking(
        heading?.line ?? 1,
        'These phases are under no "Plan:" heading, so yah will not run them.',
        'If they are approved, head them "## Plan: <title>", or adopt them with /yah:phases.',
      ),
    ),
  ];
}

export function planDoubts({ plan, phases }: PlacedPlan, source: string): Doubt[] {
  return [...phases.flatMap((placed) => phaseDoubts(placed, source)), ...stackDoubts(plan)];
}

export function nextDoubts(document: StateDocument): Doubt[] {
  const undated = document.dated.length > 1 ? document.dated.filter((entry) => !entry.date && entry.next) : [];
  const unordered = 'Only year-first dates order entries, so NEXT may not be the newest.';
  const doubts = undated.map(({ heading }) => warning(heading.line, unordered, 'Write it as YYYY-MM-DD.'));
  const next = datedNext(document)?.next;
  const { undatedNext, plans, dated } = document;
  if (!next && undatedNext && plans.length + dated.length > 0) {
    const fix = 'Move it under one such as "## 2026-09-23", or run yah plan next.';
    doubts.push(warning(undatedNext.next.line, 'This NEXT is under no dated heading, so it is not shown.', fix));
  }
  if (next?.more) {
    doubts.push(
      warning(next.line, `NEXT is a list of ${next.more + 1}; the first is shown.`, 'Write one "- Next:" line.'),
    );
  }
  return doubts;
}

const HEDGE = /(?:\(|[-–—,] )((?:partial(?:ly)?|partly|mostly|incomplete|wip|in progress|not done)\b[^()]*)\)?$/i;

function phaseDoubts({ phase, entry, syntax, body }: PlacedPhase, source: string): Doubt[] {
  const { label, line, status, title } = phase;
  const doubts: Doubt[] = [];
  const refuse = (problem: string, fix: string) => doubts.push(blocking(line, problem, fix));
  const warn = (problem: string, fix: string) => doubts.push(warning(line, problem, fix));
  const mark = source.slice(entry.mark?.start, entry.mark?.end);
  if (status === 'unclear')
    refuse(`The mark ${mark} leaves ${label} neither open nor closed.`, 'Use [ ], [~] or [x], or remove the line.');
  if (status !== 'closed' && isStruck(entry.text))
    refuse(`${label} is struck out but not ticked.`, 'Tick it, or remove the line or the ~~.');
  const hedge = status === 'closed' && title.match(HEDGE)?.[1];
  if (hedge)
    warn(
      `${label} is ticked but says "${hedge}"; the mark wins.`,
      'Compare with its PR, then reopen it or drop the words.',
    );
  for (const fault of faultsOf(entry.text, syntax)) refuse(fault, 'Correct the field.');
  for (const stray of strayParts(entry.text, syntax)) {
    const asPull = `If it is its pull request, write "PR #${stray.match(/\d+/)?.[0] ?? 12}".`;
    if (phase.pr === undefined && /#\d|^(?:pr|pull request)\b/i.test(stray))
      warn(`"${stray}" is not read as ${label}'s pull request.`, asPull);
    else if (status !== 'closed')
      warn(`"${stray}" is not a field, and is ignored.`, 'The fields are branch, base, kind and PR.');
  }
  for (const below of body.filter(({ text, mark }) => !mark && /^(?:branch|base|kind)\s*:\s*\S+\s*$/i.test(text)))
    doubts.push(blocking(below.line, `This field is not on ${label}'s line.`, 'Move it there, after a "|".'));
  return doubts;
}

function blocksIn({ blocks }: StateDocument, sections: Section[]): Block[] {
  const [start, end] = [sections[0]?.heading?.start ?? 0, sections.at(-1)?.end ?? 0];
  return blocks.filter((block) => block.start >= start && block.start < end);
}

const tableIn = (document: StateDocument, sections: Section[]) =>
  blocksIn(document, sections).find(({ type }) => type === 'table');
