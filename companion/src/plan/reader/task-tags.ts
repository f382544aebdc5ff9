// GSD's plans, whose tasks are tags in a Markdown file. They hold bare < and &, so no XML parser would take them.
import { oneLine } from '../../base/text/wording.ts';
import type { Outline } from '../markdown/outline.ts';
import { blocking } from '../state.ts';
import { pathsIn } from './files.ts';
import { type FoundPhase, lineAt, type PlanReading, textOf } from './reading.ts';
import { ordinalOf, withoutProgress } from './words.ts';

const inner = (tag: string, text: string) => text.match(new RegExp(`<${tag}>(.*?)</${tag}>`, 's'))?.[1]?.trim();
const listed = (text?: string) =>
  text
    ?.split(/\s*\n\s*(?:[-*] )/)
    .map((each) => oneLine(each.replace(/^[-*] /, '')))
    .join('; ');

/** Undefined unless the file has a `<tasks>` tag, or the `<feature>` of a test-first plan, outside its code samples. */
export function readTaskTags({ source, blocks }: Outline): PlanReading | undefined {
  const opening = /^<(?:tasks|feature)>/m.exec(source);
  const isSample = (at: number) => blocks.some(({ type, start, end }) => type === 'code' && start < at && at < end);
  if (!opening || isSample(opening.index)) return undefined;

  const reading: PlanReading = { readAs: 'the <task> tags', phases: [], spans: [], doubts: [] };
  const starts = [...source.matchAll(/^[ \t]*<(?:task|feature)[ >]/gm)].map(({ index }) => index);
  for (const [index, start] of starts.entries()) {
    const line = lineAt(source, start);
    const [whole] = source.slice(start, starts[index + 1]).match(/^.*?<\/(?:task|feature)>/s) ?? [];
    const span = { start, end: start + (whole?.length ?? 0) };
    const phase = readTask(textOf(source, span), line);
    if (!phase) reading.doubts.push(blocking(line, 'This task is not closed, or has no <name>.', 'Correct it.'));
    else {
      reading.phases.push(phase);
      reading.spans.push(span);
    }
  }
  return reading;
}

function readTask(text: string, line: number): FoundPhase | undefined {
  const name = inner('name', text) ?? inner('decision', text) ?? inner('what-built', text)?.replace(/^/, 'Check: ');
  if (!name) return undefined;
  const ordinal = ordinalOf(name);
  return {
    ...withoutProgress(ordinal?.rest ?? name),
    number: ordinal?.number,
    line,
    text,
    waitsOnYou: /^<task[^>]*type="checkpoint/.test(text),
    doneWhen: listed(inner('done', text) ?? inner('acceptance_criteria', text) ?? inner('verify', text)),
    files: pathsIn(inner('files', text) ?? '', { bare: true }).map((path) => ({ change: '~', path })),
  };
}
