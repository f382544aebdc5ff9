import { dirname, resolve, sep } from 'node:path';
import { installedPlugins } from '../../base/config/claude-settings.ts';

/** Whether this process runs from a version in Claude Code's plugin cache that an update has replaced. */
export function isOutdated(): boolean {
  // The path as Claude Code spelt it, links and all, which is how its record spells it too.
  const running = resolve(process.argv[1] ?? '.', '..', '..');
  const cacheAt = running.lastIndexOf(`${sep}plugins${sep}cache${sep}`);
  if (cacheAt < 0) return false;
  const folders = installedPlugins(running.slice(0, cacheAt)).map(({ folder }) => resolve(folder));
  return !folders.includes(running) && folders.some((folder) => dirname(folder) === dirname(running));
}
