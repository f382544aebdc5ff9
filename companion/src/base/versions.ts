import { Refusal } from './errors.ts';
import { gitLine } from './git/git.ts';

/** Compared by hand, since `localeCompare` takes 8 ms to load its tables. */
export function isOlder(version: string, least: string): boolean {
  const [found, wanted] = [version, least].map((text) => text.match(/\d+/g)?.map(Number));
  const differences = (wanted ?? []).map((number, at) => (found?.[at] ?? 0) - number);
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}

/** Ubuntu 22.04's, and the oldest that yah is tested on. */
export const OLDEST_GIT = '2.34';

export async function checkGit(cwd: string): Promise<void> {
  const version = (await gitLine(cwd, ['--version'])).match(/\d+\.\d+(\.\d+)?/)?.[0];
  if (version && isOlder(version, OLDEST_GIT)) {
    throw new Refusal(`git is ${version}, and yah needs ${OLDEST_GIT} or newer. Update git.`);
  }
}
