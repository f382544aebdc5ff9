// The plans that are data and not prose: Task Master's tasks.json, Ralph's prd.json, and the todos in a Cursor plan's front matter.

import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import * as z from 'zod/mini';
import { asNumber, asRecord } from '../../base/files/json.ts';
import { oneLine } from '../../base/text/wording.ts';
import type { Span } from '../markdown/outline.ts';
import { blocking, type Doubt, type Task, warning } from '../state.ts';
import {
  CONVERT,
  type FoundPhase,
  lineAt,
  noPhases,
  type PhaseProgress,
  type PlanReading,
  tooMany,
} from './reading.ts';
import { progressOf } from './words.ts';

const id = z.union([z.string(), z.number()]);
const prose = z.nullish(z.string());
const fields = {
  id: z.nullish(id),
  title: prose,
  content: prose,
  description: prose,
  details: prose,
  status: prose,
  passes: z.optional(z.boolean()),
};
const item = z.object({
  ...fields,
  testStrategy: prose,
  acceptanceCriteria: z.nullish(z.union([z.string(), z.array(z.string())])),
  dependencies: z.nullish(z.array(id)),
  subtasks: z.nullish(z.array(z.object(fields))),
});
type Item = z.infer<typeof item>;

const list = z.looseObject({ tasks: z.optional(z.array(z.unknown())), userStories: z.optional(z.array(z.unknown())) });

/** Ralph takes the story with the lowest number first. */
const priorityOf = (story: unknown) => asNumber(asRecord(story)?.priority) ?? Number.MAX_SAFE_INTEGER;

export function readJsonPlan(source: string): PlanReading {
  const refused = (problem: string, fix: string, line = 1) => noPhases(blocking(line, problem, fix));
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(source.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true });
  if (errors[0]) return refused('The file is not valid JSON here.', 'Correct it.', lineAt(source, errors[0].offset));
  // Task Master keeps one list under each tag, and before it had tags, one at the top.
  const lists = [['', value] as const, ...Object.entries(value ?? {})].flatMap(([tag, each]) => {
    const { tasks, userStories } = list.safeParse(each).data ?? {};
    const items = tasks ?? userStories?.toSorted((a, b) => priorityOf(a) - priorityOf(b));
    return items?.length ? [{ tag, ...readItems(items, source, tag ? `the tasks tagged "${tag}"` : 'the tasks') }] : [];
  });
  const live = lists.filter(({ phases }) =>
    phases.some(({ progress }) => progress !== 'closed' && progress !== 'dropped'),
  );
  const taken = live[0] ?? lists[0];
  if (!taken) return refused('The file has no list of tasks.', CONVERT);
  const tagsOf = (some: typeof lists) => some.map(({ tag }) => `"${tag}"`).join(', ');
  if (live.length > 1)
    return refused(`This file can be read several ways: it has open tasks under the tags ${tagsOf(live)}.`, CONVERT);
  const others = tagsOf(lists.filter((each) => each !== taken));
  if (others) taken.doubts.push(warning(1, `The tasks tagged ${others} are all finished, and are left out.`, ''));
  return { ...taken, title: taken.tag === 'master' ? undefined : taken.tag || undefined };
}

/** `span` is where the front matter stands. */
export function readTodos(todos: unknown[], source: string, span: Span): PlanReading {
  return { ...readItems(todos, source, 'the todos in the front matter'), spans: [span] };
}

function readItems(values: unknown[], source: string, readAs: string): PlanReading {
  const refused = tooMany(values.length);
  if (refused) return refused;
  const doubts: Doubt[] = [];
  let from = 0;
  const lineOf = (title: string) => {
    const start = title.slice(0, 30);
    from = [source.indexOf(start, from), source.indexOf(start)].find((at) => at >= 0) ?? from;
    return lineAt(source, from);
  };
  const phases = values.flatMap((value, index): FoundPhase[] => {
    const task = item.safeParse(value).data;
    const title = task && titleOf(task);
    if (!task || !title) {
      const problem = `Task ${index + 1} of the list has no title, or a field of the wrong type.`;
      doubts.push(blocking(lineAt(source, from), problem, 'Correct it.'));
      return [];
    }
    const line = lineOf(title);
    const steps = (task.subtasks ?? []).filter((each) => titleOf(each) && progressIn(each) !== 'dropped');
    const subtasks = steps.map((each): Task => {
      const status = progressIn(each) === 'closed' ? 'closed' : 'open';
      return { title: titleOf(each), status, waitsOnYou: false, line };
    });
    const doneWhen = [task.acceptanceCriteria ?? task.testStrategy ?? []].flat().map(oneLine).join('; ') || undefined;
    const texts = [
      title,
      task.description,
      task.details,
      ...steps.map(describeStep),
      doneWhen && `Done when: ${doneWhen}`,
    ];
    const text = texts.filter(Boolean).join('\n\n');
    const number = task.id?.toString().toLowerCase();
    const needs = task.dependencies?.map((each) => String(each).toLowerCase());
    return [{ title, line, number, needs, subtasks, doneWhen, progress: progressIn(task), text }];
  });
  return { readAs, phases, spans: [], doubts, areTasks: true };
}

const titleOf = ({ title, content }: Item) => oneLine(title ?? content ?? '');
const describeStep = (step: Item) =>
  [`- ${titleOf(step)}`, step.description, step.details].filter(Boolean).join('\n  ');

function progressIn({ status, passes }: Item): PhaseProgress | undefined {
  if (passes !== undefined) return passes ? 'closed' : 'open';
  return status ? (progressOf(status.normalize('NFKC')) ?? 'unclear') : undefined;
}
