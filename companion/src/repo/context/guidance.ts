// What to know besides the files: yah's guides, the repository's instructions for agents, and its documents.

import type { Checkout } from '../../base/git/checkout.ts';
import { topicsFor } from '../../base/guide-topics.ts';
import { type Area, areasOf } from '../areas.ts';
import type { Switches } from '../modules/modules.ts';
import { folderOf, upwardFrom, within } from '../paths.ts';
import type { AdviceSettings } from '../settings.ts';
import type { FileRecord } from './index/record.ts';
import type { Ranking } from './rank/rank.ts';
import type { ChosenFile } from './slots.ts';

const AREAS_WITH_RULES: Area[] = ['security', 'database', 'backend', 'frontend'];
const MOST_RULES = 2;
const MOST_DOCUMENTS = 2;
/** How well a document must match, against the best source file. */
const DOCUMENT_BAR = 0.75;
const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'];

export function areasOfFiles(paths: string[], settings: AdviceSettings): Area[] {
  return [...new Set(paths.flatMap(areasOf(settings)))];
}

/** Names for `yah guide`: the areas' rules, the riskiest first, then the domains of the task and the paths it touches. */
export function rulesFor(areas: Area[], task: string, touched: string[]): string[] {
  const ruled = AREAS_WITH_RULES.filter((area) => areas.includes(area)).slice(0, MOST_RULES);
  return [...ruled.map((area) => `rules-${area}`), ...topicsFor(task, touched)];
}

/** The instruction files in the folders above `paths`, outermost first. */
export function instructionsFor(paths: string[], exists: (path: string) => boolean): string[] {
  const folders = new Set(paths.flatMap((path) => upwardFrom(folderOf(path)).reverse()));
  return [...folders].flatMap((folder) => INSTRUCTION_FILES.map((name) => within(folder, name))).filter(exists);
}

/** The folders of the nearest manifests above `paths`. The map knows more, and costs a second git process. */
export function packageFolders(paths: string[], records: FileRecord[]): string[] {
  const folders = new Set(records.filter(({ isManifest }) => isManifest).map(({ path }) => folderOf(path)));
  return [...new Set(paths.flatMap((path) => upwardFrom(folderOf(path)).find((each) => folders.has(each)) ?? []))];
}

/** The documents that are about the task by their names, and not only in passing. */
export function documentsFor({ others, sources }: Ranking, chosen: ChosenFile[]): string[] {
  const bar = DOCUMENT_BAR * (sources[0]?.match.words ?? 0);
  return others
    .filter((match) => match.path > 0 && match.words >= bar && match.record.isKnowledge)
    .filter((match) => !chosen.some((choice) => choice.match === match))
    .slice(0, MOST_DOCUMENTS)
    .map(({ record }) => record.path);
}

/** The providers of the modules that are on and bear on the work. */
export async function moduleAdvice(
  checkout: Checkout,
  settings: AdviceSettings,
  switches: Switches,
  areas: Area[],
): Promise<string[]> {
  const wanted = (['workflow', 'benchmark', 'taste-formatting'] as const).filter(
    (name) => switches[name].isOn && (name !== 'taste-formatting' || areas.includes('frontend')),
  );
  // Said in place, since fetching a guide would cost more than it saves.
  const concise = switches['concise-output'].isOn
    ? ['concise-output: keep answers short, with no preamble or recap']
    : [];
  if (wanted.length === 0) return concise;
  const { describeModules, howToUse, installedSkills } = await import('../modules/providers.ts');
  const advice = describeModules(switches, settings, installedSkills(checkout))
    .modules.filter(({ name }) => wanted.some((each) => each === name))
    .map(({ name, provider }) => `${name}: ${howToUse(provider)}`);
  return [...concise, ...advice];
}
