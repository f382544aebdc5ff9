// The map of a plan file, for the approval view: every phase with its files, under `## Map` at the file's end.
import { codeBlock } from '../../../../action/src/map/escape.ts';
import { fileLines, mapAsText } from '../../../../action/src/map/text.ts';
import { encodeLike } from '../../base/files/text.ts';
import { writeAtomically } from '../../base/files/write.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { outline } from '../../plan/markdown/outline.ts';
import { applySplices, sectionAt } from '../../plan/markdown/splice.ts';
import { findPlanFile } from '../../plan/paths.ts';
import type { PlanFile } from '../../plan/plan-file.ts';
import { mapOf } from './tree.ts';
import type { ShownPhase } from './where.ts';

export function wholeMap(stack: ShownPhase[], title: string): string {
  const trees = stack.flatMap((phase) => {
    const files = fileLines(mapOf(stack, phase));
    return files.length > 0 ? ['', `${phase.label} files:`, ...files] : [];
  });
  return [mapAsText(mapOf(stack, undefined, title)), ...trees].join('\n');
}

export function writeMap(checkout: Checkout, { path, text }: PlanFile, map: string): void {
  const file = findPlanFile(checkout, path);
  const updated = withMap(text, map);
  if (file && updated !== text) writeAtomically(file.path, encodeLike(file.bytes, updated, path));
}

/** Only the code block under the heading is yah's. */
function withMap(source: string, map: string): string {
  const { entries, blocks } = outline(source);
  const drawing = codeBlock(map, 'text');
  const heading = entries.findLast(({ depth, text }) => depth > 0 && /^map$/i.test(text.trim()));
  if (!heading) return applySplices(source, [sectionAt(source, source.length, ['## Map', '', drawing])]);
  const old = blocks.find(
    ({ type, start }) => type === 'code' && start > heading.end && source.slice(heading.end, start).trim() === '',
  );
  return applySplices(source, [
    old ? { ...old, text: drawing } : { start: heading.end, end: heading.end, text: `\n\n${drawing}` },
  ]);
}
