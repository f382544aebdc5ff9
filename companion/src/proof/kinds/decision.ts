// A spike's decision: a brain note on its branch, whose first line opens with go, no-go, pivot or more-info.

import { posix } from 'node:path';
import { clip } from '../../../../action/src/map/escape.ts';
import { decodeText } from '../../base/files/text.ts';
import { readBlobs } from '../../base/git/files.ts';
import { gitRecords } from '../../base/git/git.ts';
import { type Note, parseNote } from '../../brain/note.ts';
import { isSource, SOURCE_FORMS } from '../../brain/upkeep.ts';
import type { StackedPhase } from '../../plan/stack.ts';
import type { Edit, State } from '../../plan/state.ts';
import type { CommitRange } from '../changes.ts';

export interface Decision {
  outcome: string;
  note: Note;
}

const OPENING =
  /^[\s*_`]*(?:decision[\s*_`]*:[\s*_`]*)?(go|no[- ]?go|pivot|more[- ]info)[*_`]*\s*(?:[:—–]|[-.,]\s).*[\p{L}\d]/iu;
/** A list that only starts with the word, such as "Go, Rust and Zig" or "go, no-go or pivot". */
const LIST = /^[\s*_`]*go[*_`]*\s*,/i;

/** Undefined unless the line gives an outcome and then a reason. */
export function outcomeOf(summary: string): string | undefined {
  if (LIST.test(summary)) return undefined;
  return OPENING.exec(summary)?.[1]
    ?.toLowerCase()
    .replace(/^(no|more)[- ]?/, '$1-');
}

/** Only notes that the branch itself wrote count, so an earlier spike's decision is never taken for this one's. */
export async function readDecisions(
  root: string,
  { mergeBase, head }: CommitRange,
  brainDir: string,
): Promise<Decision[]> {
  const listing = ['diff', '--name-only', '--no-renames', '--diff-filter=AM', '-z', mergeBase, head];
  const written = await gitRecords(root, [...listing, '--', `:(literal)${brainDir}`]);
  const paths = written.filter((path) => /(^|\/)(?!_|index\.md|readme\.md)[^/]+\.md$/i.test(path));
  const blobs = await readBlobs(
    root,
    paths.map((path) => `${head}:${path}`),
  );
  return paths.flatMap((path, index) => {
    const note = parseNote(posix.basename(path, '.md'), decodeText(blobs[index] ?? Buffer.alloc(0)));
    const outcome = note.status === 'active' ? outcomeOf(note.summary) : undefined;
    // With no source it would be pending once it is carried to another branch.
    const source = isSource(note.source) ? note.source : `commit ${head}`;
    return outcome ? [{ outcome, note: { ...note, source } }] : [];
  });
}

/** Undefined when the notes give one decision. */
export function whyUndecided(decisions: Decision[]): string | undefined {
  const [first] = decisions;
  if (!first) {
    return `It has no decision. Commit a brain note whose first line is "go: <why>", "no-go: <why>", "pivot: <to what>" or "more-info: <what is missing>". A pending note does not count, so give it a source: ${SOURCE_FORMS}.`;
  }
  if (decisions.every(({ outcome }) => outcome === first.outcome)) return undefined;
  const all = decisions.map(({ outcome, note }) => `${note.slug} says ${outcome}`).join(', ');
  return `Its decisions disagree: ${all}. Supersede those that no longer hold.`;
}

/** The spikes that a phase stands on, however far below, nearest first. */
export function spikesBelow(phases: StackedPhase[], { parent }: StackedPhase): StackedPhase[] {
  const below = phases.find(({ label }) => label === parent);
  return below ? [...(below.kind === 'spike' ? [below] : []), ...spikesBelow(phases, below)] : [];
}

export const holdOpening = ({ label }: StackedPhase) => `Spike ${label} ended`;

/** Anything but a go leaves a follow-up for a person, and what stands on the spike waits until that is ticked. */
export function holdAfter(phases: StackedPhase[], spike: StackedPhase, { outcome, note }: Decision): Edit[] {
  const above = phases.filter(
    (phase) => phase.status !== 'closed' && spikesBelow(phases, phase).some(({ label }) => label === spike.label),
  );
  if (outcome === 'go' || above.length === 0) return [];
  const labels = above.map(({ label }) => label).join(', ');
  const text = `${holdOpening(spike)} with "${clip(note.summary, 200)}". Revise ${labels}, or build as planned`;
  return [{ set: 'follow-up', text, waitsOnYou: true }];
}

/** Why a phase must not be built unattended yet. The run has to finish those in `coming` first anyway. */
export function heldBySpike(
  state: State,
  phases: StackedPhase[],
  phase: StackedPhase,
  coming: string[] = [],
): string | undefined {
  for (const spike of phase.status === 'closed' ? [] : spikesBelow(phases, phase)) {
    if (spike.status !== 'closed' && !coming.includes(spike.label))
      return `${phase.label} stands on the spike ${spike.label}, which has no decision yet. Run ${spike.label} first.`;
    const hold = state.waitingOnYou.find(({ title }) => title.startsWith(holdOpening(spike)));
    if (hold) return `${phase.label} waits on you. ${hold.title}. Then run \`yah plan tick "${holdOpening(spike)}"\`.`;
  }
  return undefined;
}
