import { plainLine } from '../../../../action/src/map/escape.ts';
import { counted, someOf } from '../../base/text/wording.ts';
import { labelled } from '../../repo/layout.ts';
import { renderFailures } from '../verify/render.ts';
import type { FileDiff } from './diff.ts';
import type { ChangeReview } from './review.ts';

const NAMED_FILES = 60;

export function renderReview(
  { base, tier, reason, files, checklist, results, notRun }: ChangeReview,
  { withChecks = true } = {},
): string {
  const since = base ? ` since ${base.name} (${base.commit.slice(0, 12)})` : '';
  if (files.length === 0) return `Nothing has changed${since}.`;
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  const named = (status: string) => results.filter((result) => result.status === status).map(({ name }) => name);
  const evidence = Object.entries({
    passed: named('passed'),
    failed: named('failed'),
    'could not run': named('cannot-run'),
    'not run': notRun,
  })
    .filter(([, names]) => names.length > 0)
    .map(([what, names]) => `${what} on this tree: ${someOf(names, 6)}`);
  const unshown = files.filter(({ diff }) => diff === undefined);
  const isPartial = files.some(({ cut, leftOut }) => cut || leftOut === 'over the limit');
  return [
    ...labelled('tier', [`${tier} (${reason})${tier === 'critical' ? '; review it in depth' : ''}`]),
    ...labelled('changed', [`${counted(files.length, 'file')}, +${total('added')} -${total('removed')}${since}`]),
    ...labelled(
      'checks',
      !withChecks ? [] : evidence.length > 0 ? evidence : [tier === 'docs' ? 'none apply' : 'the repository has none'],
    ),
    ...labelled(
      'ask',
      checklist.map(({ topic, ask, paths }) => `${topic} (${someOf(paths)}): ${ask}`),
    ),
    ...labelled(
      'no diff',
      unshown.map((file) => `${heading(file)}: ${file.leftOut ?? 'no line changed'}`),
      NAMED_FILES,
    ),
    ...labelled('the rest', isPartial ? [`git diff ${base?.commit.slice(0, 12) ?? 'HEAD'} -- <path>`] : []),
    ...renderFailures(withChecks ? results : []),
    ...files.flatMap((file) => (file.diff === undefined ? [] : renderFile(file, file.diff))),
  ].join('\n');
}

function heading({ path, from, added, removed }: FileDiff): string {
  return plainLine(`${from ? `${from} -> ` : ''}${path} +${added} -${removed}`);
}

function renderFile(file: FileDiff, diff: string): string[] {
  // Shown as escapes, since a control character could hide a line from the reader.
  const visible = diff.replace(
    /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
  return [`=== ${heading(file)}`, visible, ...(file.cut ? [`… ${counted(file.cut, 'more line')} cut`] : [])];
}
