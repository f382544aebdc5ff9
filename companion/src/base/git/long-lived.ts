// The branches that outlive a plan: the trunks, and those that the config or the pull requests show to be PROD.

import { existsSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { readConfig } from '../config/config.ts';
import { writeCache } from '../files/cache.ts';
import { asRecord, asText } from '../files/json.ts';
import { expandHome } from '../files/paths.ts';
import { readJsonIfSound } from '../files/read.ts';
import { type Checkout, repoData, USUAL_TRUNKS } from './checkout.ts';
import { findTrunk, hasBranch } from './trunk.ts';

/** The config's entry for this repository: the one with its path, else a pathless one with its name. */
function projectOf({ root, mainRoot }: Checkout) {
  const projects = readConfig().projects;
  const isHere = (path: string) => {
    const folder = expandHome(path);
    return existsSync(folder) && [root, mainRoot].includes(realpathSync.native(folder));
  };
  const named = projects[basename(mainRoot)];
  return Object.values(projects).find(({ path }) => path && isHere(path)) ?? (named?.path ? undefined : named);
}

export function trunksOf(checkout: Checkout): string[] {
  return [...new Set(['main', 'master', ...(projectOf(checkout)?.trunks ?? USUAL_TRUNKS)])];
}

/** The branches that the `prod` text names, and the one that pull requests land on. */
function prodBranches(checkout: Checkout): string[] {
  const named = branchesNamedIn(projectOf(checkout)?.prod ?? '', (name) => hasBranch(checkout, name));
  const landing = landingBranch(checkout);
  return landing ? [...named, landing] : named;
}

/** The trunks, origin's default branch and the PROD branches: nothing is ever built on these. */
export async function longLivedBranches(checkout: Checkout): Promise<string[]> {
  return longLivedBeside(checkout, (await findTrunk(checkout))?.name);
}

/** The same, for a caller that has the default branch already. */
export function longLivedBeside(checkout: Checkout, trunk: string | undefined): string[] {
  return [...new Set([...trunksOf(checkout), ...(trunk ? [trunk] : []), ...prodBranches(checkout)])];
}

/** The warning to show as PROD: the configured text, else where PRs land if that is no ordinary trunk. */
export function prodLine(checkout: Checkout): string | undefined {
  const configured = projectOf(checkout)?.prod;
  if (configured) return configured;
  const landing = landingBranch(checkout);
  if (!landing || USUAL_TRUNKS.includes(landing)) return undefined;
  return `PRs land on ${landing}. Never push to it.`;
}

/** Notes the branch that most stacks of open PRs end on. The note outlives those PRs. */
export function rememberLanding(checkout: Checkout, openPulls: { head: string; base: string }[]): void {
  const heads = new Set(openPulls.map(({ head }) => head));
  const bottoms = openPulls.map(({ base }) => base).filter((base) => !heads.has(base));
  const pullsInto = (branch: string) => bottoms.filter((base) => base === branch).length;
  const [landing] = [...new Set(bottoms)].sort((a, b) => pullsInto(b) - pullsInto(a));
  if (landing && landing !== landingBranch(checkout)) writeCache(repoData(checkout, 'landing.json'), { landing });
}

function landingBranch(checkout: Checkout): string | undefined {
  return asText(asRecord(readJsonIfSound(repoData(checkout, 'landing.json')))?.landing);
}

/** Each backticked word, and each other word that is a branch. */
function branchesNamedIn(text: string, exists: (name: string) => boolean): string[] {
  const withoutRemote = (word: string) => word.replace(/^(refs\/heads\/|origin\/)/, '');
  const backticked = [...text.matchAll(/`([^`\s]+)`/g)].map(([, word = '']) => withoutRemote(word));
  const words = text.split(/[\s`"'“”‘’()[\]<>,;:!?*]+/).map((word) => withoutRemote(word).replace(/\.+$/, ''));
  return [...backticked, ...words.flatMap((word) => [word, word.toLowerCase()]).filter(exists)];
}
