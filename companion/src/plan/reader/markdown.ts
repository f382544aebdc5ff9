// Reads a Markdown plan by its structure, whichever planner wrote it.

import type { Outline } from '../markdown/outline.ts';
import { isStruck, readTaskTitle } from '../markdown/phase-line.ts';
import { blocking, type Doubt, type Task, warning } from '../state.ts';
import { namedFiles, plannedFiles } from './files.ts';
import { readOwnFields } from './own-fields.ts';
import { holds, isCheckbox, isHeading, isListItem, type PlanPart, placeOf } from './parts.ts';
import { progressReader } from './progress.ts';
import {
  CONVERT,
  type FoundPhase,
  lineAt,
  noPhases,
  type PhaseProgress,
  type PlanReading,
  textOf,
  tooMany,
} from './reading.ts';
import { choosePhases, isOwnForm, nestedPhases, type PlanDocument, type Series } from './series.ts';
import { keyword, stated, statementsOf } from './statements.ts';
import { isUrgency, ordinalOf, plainNumber, withoutProgress } from './words.ts';

/** The first that a phase has is its done-when. */
const ACCEPTANCE = [
  'done[ -]when',
  'acceptance(?: criteria| tests?| scenarios)?|(?:success|exit|completion|done) criteria|definition of done',
  'independent test(?: criteria)?|verif(?:y|ication)|validation|checkpoint',
].map(keyword);
const GOAL = keyword('goal|outcome');
const FILES = keyword('(?:(?:new|key|affected|modified) )?file(?:s|\\(s\\))?(?: to \\w+(?:/\\w+)?| changed| touched)?');
const NEEDS = keyword('depends(?: on)?|dependenc(?:y|ies)|requires|blocked by|prerequisites?');

export function readMarkdown(document: PlanDocument, outline: Outline): PlanReading {
  const { series, doubts } = choosePhases(document);
  if (!series) return noPhases(...doubts);
  const refused = tooMany(series.members.length);
  if (refused) return refused;
  const notWork = arePriorities(series, document) ?? areStepsOfPlanning(series, document);
  if (notWork) return noPhases(notWork);

  // A roadmap keeps the sections of the phases to come, and only a ticked line for each old one.
  const numbers = new Set(series.members.map(({ ordinal }) => ordinal?.number));
  const listed = (isOwnForm(series) ? [] : series.mentions).filter(
    (part) =>
      isCheckbox(part) &&
      !part.isNested &&
      /^\W*\p{L}+ [\d.]+:/u.test(part.entry.text) &&
      !numbers.has(part.ordinal?.number) &&
      numbers.add(part.ordinal?.number),
  );
  const members = [...series.members, ...listed];
  if (listed.length > 0)
    members.sort((a, b) => (a.ordinal?.number ?? 'z').localeCompare(b.ordinal?.number ?? 'z', 'en', { numeric: true }));
  const progressOf = progressReader(series, document, outline);
  return {
    readAs: series.name,
    phases: members.map((member) => readPhase(member, series, document, progressOf(member), doubts)),
    spans: members,
    areTasks: !members.some(isHeading),
    doubts: [...doubts, ...nestedPhases(series), ...hiddenByCode(series, outline)],
  };
}

function arePriorities({ members }: Series, { title, source }: PlanDocument): Doubt | undefined {
  const [first] = members;
  if (!first || !members.every(({ entry }) => /^\W*p\d/i.test(entry.text))) return undefined;
  if (members.some(({ inside }) => stated(keyword('done[ -]when|branch|check'), inside, source))) return undefined;
  const isBacklog = /^\W*(?:\w+ )?(?:backlog|priorities|to-?do)\W*$/i.test(title?.entry.text ?? '');
  const urgent = members.filter(({ ordinal }) => isUrgency(ordinal?.rest ?? ''));
  // Priorities start at P0. Phases seldom do, and then in a file that calls itself a plan.
  const areRanks =
    /^\W*p0/i.test(first.entry.text) &&
    !/\bplan\b/i.test(title?.entry.text ?? '') &&
    members.length > 1 &&
    members.every(({ inside }) => inside.some(isListItem));
  if (!isBacklog && !areRanks && urgent.length * 2 <= members.length) return undefined;
  return blocking(first.entry.line, 'These headings look like priorities, and priorities are not phases.', CONVERT);
}

/** spec-kit's plan.md has phases too, which are research and design. It is known by a section that its template always has. */
function areStepsOfPlanning(series: Series, { parts }: PlanDocument): Doubt | undefined {
  const section = parts.find((part) => isHeading(part) && /^\P{L}*constitution check\b/iu.test(part.entry.text));
  if (!section || isOwnForm(series)) return undefined;
  const problem = "This is spec-kit's design document, and its phases are steps of planning, not work to build.";
  return blocking(section.entry.line, problem, 'Adopt the tasks.md beside it, which /speckit.tasks writes.');
}

function readPhase(
  part: PlanPart,
  series: Series,
  document: PlanDocument,
  said: PhaseProgress | undefined,
  doubts: Doubt[],
): FoundPhase {
  const { source, title: documentTitle } = document;
  const { entry, inside, ordinal } = part;
  const isOwn = isOwnForm(series);
  const written = titleOf(part, source);
  const { fields, doubts: faults } = readOwnFields(part, withoutProgress(written).title, source);
  // Another planner's "Base:" or "Check:" may be prose, and is then no field at all.
  const keepsFields = isOwn || faults.length === 0;
  for (const fault of faults)
    doubts.push(isOwn ? fault : warning(fault.line, `${fault.problem} It is read as prose.`, fault.fix));

  const acceptance = ACCEPTANCE.flatMap((pattern) => statementsOf(pattern, inside, source));
  const criteria = acceptance.flatMap(({ body }) => body);
  const subtasks = subtasksOf(part, new Set(criteria));
  // Some planners tick nothing but a phase's criteria.
  const boxes = criteria.filter(isCheckbox);
  const isAccepted =
    subtasks.length === 0 && boxes.length > 0 && boxes.every(({ entry }) => entry.mark?.status === 'closed');
  const progress = said ?? (isAccepted && !isOwn ? 'closed' : undefined);
  const needs = stated(NEEDS, inside, source);
  const isPutOff = !isOwn && (isStruck(entry.text) || placeOf(part, documentTitle) === 'later');
  return {
    ...(keepsFields ? fields : { title: fields.title, waitsOnYou: fields.waitsOnYou }),
    number: ordinal?.number,
    line: entry.line,
    text: textOf(source, part),
    progress: isPutOff && progress !== 'closed' ? 'dropped' : progress,
    subtasks,
    needs: needs ? numbersIn(needs) : [],
    doneWhen: [...ACCEPTANCE, ...(isOwn ? [] : [GOAL])].map((pattern) => stated(pattern, inside, source)).find(Boolean),
    ...filesOf(part, source, isOwn, subtasks),
  };
}

/** yah's signs where the phase has them; else its list of files; else, for another planner, the paths in its tasks. */
function filesOf(
  { entry, inside, end }: PlanPart,
  source: string,
  isOwn: boolean,
  subtasks: Task[],
): Pick<FoundPhase, 'files' | 'mayRemoveFiles'> {
  const body = source.slice(entry.end, end);
  const { changes: signed, isPlainList } = plannedFiles(body);
  if (signed.length > 0 && (isOwn || /^\W*files\W*^[+~] /im.test(body)))
    return { files: signed, ...(isOwn && isPlainList && { mayRemoveFiles: true }) };
  const listed = statementsOf(FILES, inside, source).flatMap(({ inline, body: lines }) => [
    inline,
    ...lines.map((each) => each.entry.text),
  ]);
  return {
    files: namedFiles(listed.length > 0 || isOwn ? listed : [entry.text, ...subtasks.map(({ title }) => title)]),
  };
}

/** An item may go on to describe itself: "**Harbour list** - names and positions". Its bold start is then the title. */
function titleOf(part: PlanPart, source: string): string {
  const { entry, ordinal } = part;
  const all = ordinal?.rest ?? entry.text.replace(/^\(\d{4}-[^()]*\)\s*/, '');
  if (isHeading(part) || !source.slice(entry.start + entry.lead.length, entry.offsets[0]).includes('**')) return all;
  const from = entry.text.length - all.length;
  const boldEnd = source.indexOf('**', entry.offsets[0]);
  const length = entry.offsets.filter((offset) => offset < boldEnd).length;
  return length > from ? entry.text.slice(from, length).replace(/[:.]\s*$/, '') : all;
}

/** Its outermost checkboxes, less those that say when it is done. With none, its headings such as "Task 2.1". */
function subtasksOf({ inside }: PlanPart, acceptance: Set<PlanPart>): Task[] {
  const outermost = (parts: PlanPart[]) =>
    parts.filter(
      (part) =>
        !parts.some((outer) => holds(outer, part) && (isHeading(outer) || part.entry.indent > outer.entry.indent)),
    );
  const boxes = outermost(inside.filter((part) => isCheckbox(part) && !acceptance.has(part)));
  const tasks = boxes.length > 0 ? boxes : outermost(inside.filter((part) => isHeading(part) && part.ordinal?.word));
  return tasks.map(({ entry }) => {
    const { title, progress } = entry.mark
      ? { title: entry.text, progress: entry.mark.status }
      : withoutProgress(entry.text);
    return { ...readTaskTitle(title), status: progress === 'closed' ? 'closed' : 'open', line: entry.line };
  });
}

/** The numbers in "Phase 1 and 2 (the schema)". What follows them may be about anything. */
function numbersIn(text: string): string[] {
  const [list = ''] =
    text.replace(/\([^()]*\)/g, '').match(/^(?:(?:\p{L}+ ?)?\d+(?:\.\d+)*[a-z]?(?:\s*(?:,|&|\+|and\b)\s*|\b))+/iu) ??
    [];
  const isOfPhases = ordinalOf(`${list.replace(/s(?= \d)/, '').replace(/,.*/, '')} `) !== undefined;
  return isOfPhases ? (list.match(/\d+(?:\.\d+)*[a-z]?/g) ?? []).map(plainNumber) : [];
}

/** A fence inside a fence ends it early, and the next one then swallows real headings. */
function hiddenByCode(series: Series, { source, blocks, end }: Outline): Doubt[] {
  const numbers = series.members.map(({ ordinal }) => ordinal?.number);
  return blocks.flatMap((block) => {
    const text = source.slice(block.start, block.end);
    const isUnclosed = block.start >= end;
    if (!isUnclosed && (block.type !== 'code' || isOwnForm(series))) return [];
    const hidden = [...text.matchAll(/^(#+|[-*+] \[.\]) (.*)/gm)].find(([, lead = '', heading = '']) => {
      const { word, number = '' } = ordinalOf(heading) ?? {};
      if (series.form === 'checkboxes') return isUnclosed && !lead.startsWith('#');
      const follows = numbers.includes(String(Number(number) - 1)) && lead.length === series.members[0]?.entry.depth;
      return word === series.word && !numbers.includes(number) && (isUnclosed || follows);
    });
    if (!hidden) return [];
    const problem = `"${hidden[2]}" may be a phase, but the code or comment that opens on line ${block.line} hides it.`;
    return blocking(lineAt(source, block.start + hidden.index), problem, `Close that block. ${CONVERT}`);
  });
}
