// The rules that apply to some files: yah's own guides, and the repository's instructions for agents.
import { type Area, areasOf } from '../areas.ts';
import { folderOf, upwardFrom, within } from '../paths.ts';
import type { Settings } from '../settings.ts';

const AREAS_WITH_RULES: Area[] = ['security', 'database', 'backend', 'frontend'];
const MOST_RULES = 2;
const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'];

export function areasOfFiles(paths: string[], settings: Settings): Area[] {
  return [...new Set(paths.flatMap(areasOf(settings)))];
}

/** Names for `yah guide`, the riskiest first. */
export function rulesFor(areas: Area[]): string[] {
  return AREAS_WITH_RULES.filter((area) => areas.includes(area))
    .slice(0, MOST_RULES)
    .map((area) => `rules-${area}`);
}

/** The instruction files in the folders above `paths`, outermost first. */
export function instructionsFor(paths: string[], exists: (path: string) => boolean): string[] {
  const folders = new Set(paths.flatMap((path) => upwardFrom(folderOf(path)).reverse()));
  return [...folders].flatMap((folder) => INSTRUCTION_FILES.map((name) => within(folder, name))).filter(exists);
}
