import { clip, plainLine } from '../../../action/src/map/escape.ts';
import type { Config } from '../base/config/config.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { counted } from '../base/text/wording.ts';
import { readPlanSummary } from '../plan/summary.ts';
import { type Brain, brainOf, hasFolder, INDEX_FILE, PENDING_FILE } from './folder.ts';
import { coverageOf } from './globs.ts';
import { type Note, SUMMARY_LIMIT } from './note.ts';
import { type NoteMatch, rank, type Searchable, TOP_NOTES } from './rank.ts';
import { readPending, readSearchable } from './read.ts';

export interface RecallRequest {
  query: string;
  /** The current phase's title and NEXT. */
  focus?: string;
  /** The branch that this one builds on, where that is not a trunk. */
  base?: string;
}

interface RecalledNote extends Pick<Note, 'slug' | 'title' | 'summary' | 'tags' | 'paths' | 'source'> {
  score: number;
  /** The files under its `paths` that changed after it was written. */
  changedSince: string[];
}

export interface Recall {
  /** The block for a model. Empty when there is nothing to tell. */
  text: string;
  notes: RecalledNote[];
  /** The slugs of the next best. */
  more: string[];
  matching: number;
  active: number;
  pending: number;
  warnings: string[];
}

const MORE_SLUGS = 10;

/** The notes that bear on a request, or undefined in a repository without a brain. */
export async function recall(
  checkout: Checkout,
  config: Pick<Config, 'brain_dir' | 'recall_max_chars'>,
  request: RecallRequest,
): Promise<Recall | undefined> {
  const brain = brainOf(checkout, config);
  if (!hasFolder(brain)) return undefined;
  const all = readSearchable(brain);
  const active = all.filter(({ status }) => status === 'active');
  const { matches, changed } = await findMatches(brain, active, request);
  const found = {
    notes: matches.slice(0, TOP_NOTES).map(({ note, score }) => {
      const { slug, title, summary, tags, paths, source } = note;
      return { slug, title, summary, tags, paths, source, score, changedSince: changed?.get(slug) ?? [] };
    }),
    more: matches.slice(TOP_NOTES, TOP_NOTES + MORE_SLUGS).map(({ note }) => note.slug),
    matching: matches.length,
    active: active.length,
    pending: readPending(brain).length,
    warnings: all
      .filter(({ doubts }) => doubts.length > 0)
      .flatMap(({ slug, doubts }) => doubts.map((doubt) => `${slug}: ${doubt}`)),
  };
  return { text: renderBlock(found, brain.dir, request.query, config.recall_max_chars), ...found };
}

/** One note on one line. */
export function noteLine({ slug, title, summary, source }: Pick<Note, 'slug' | 'title' | 'summary' | 'source'>) {
  return plainLine(`- ${slug}: ${clip(summary || title, SUMMARY_LIMIT)} (${clip(source, 120) || 'no source'})`);
}

async function findMatches(
  brain: Brain,
  notes: Searchable[],
  request: RecallRequest,
): Promise<{ matches: NoteMatch[]; changed?: Map<string, string[]> }> {
  if (notes.every(({ paths }) => paths.length === 0)) return { matches: rank(notes, request) };
  // Loaded late, since being able to start git costs more than reading a hundred notes.
  const { changedSinceWritten, readChanges } = await import('./changes.ts');
  const changes = readChanges(brain, request.base);
  const covered = coverageOf([...changes.uncommitted, ...changes.committed]);
  const matches = rank(notes, { ...request, coverChanges: (paths) => covered(paths).length > 0 });
  const top = matches.slice(0, TOP_NOTES).map(({ note }) => note);
  return { matches, changed: changedSinceWritten(brain, top, changes) };
}

function renderBlock(found: Omit<Recall, 'text'>, dir: string, query: string, maxChars: number): string {
  const { notes, more, matching, active, pending } = found;
  if (matching === 0 && pending === 0) return '';
  const asked = clip(plainLine(query.slice(0, 400)), 80);
  const lines = [
    `[yah] brain: ${matching} of ${active} notes match "${asked}" (${dir}, full list in ${INDEX_FILE})`,
    ...notes.map((note) => noteLine(note) + staleFlag(note.changedSince)),
    ...(more.length > 0 ? [plainLine(`Also: ${more.join(', ')}`)] : []),
    ...(pending > 0 ? [`${counted(pending, 'unreviewed note')} in ${dir}/${PENDING_FILE}`] : []),
  ];
  // Only whole lines are dropped, since a fact that is cut short can say the opposite.
  while (lines.join('\n').length > maxChars) lines.pop();
  return lines.join('\n');
}

function staleFlag([first, ...others]: string[]): string {
  if (first === undefined) return '';
  const files = others.length > 0 ? `${first} and ${others.length} more` : first;
  return ` [may be stale: ${plainLine(files)} changed since it was written]`;
}

/** What the plan adds to a recall, from its saved summary: parsing STATE.md would cost more than the recall. */
export function focusOf(checkout: Checkout): Omit<RecallRequest, 'query'> {
  const summary = readPlanSummary(checkout);
  return { focus: `${summary?.phase?.title ?? ''} ${summary?.next ?? ''}`, base: summary?.phase?.base };
}
