// Where yah is now. Claude Code keeps each version of a plugin in a folder of its own, and deletes the old ones.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installedPlugins } from '../../base/config/claude-settings.ts';

export const MARKETPLACE = 'you-are-here';

/** Undefined for a plugin folder that is not one version in Claude Code's cache. */
export function cachedAs(plugin: string): { marketplace: string; version: string } | undefined {
  const [, marketplace, version] =
    plugin.match(/[\\/]plugins[\\/]cache[\\/]([^\\/]+)[\\/][^\\/]+[\\/]([^\\/]+)$/) ?? [];
  return marketplace && version ? { marketplace, version } : undefined;
}

/** The path of `entry` in the plugin's `dist`. `origin` is the plugin folder that setup ran from. */
export function findEntry(entry: string, origin: string, claudeFolder: string): string | undefined {
  const firstIn = (plugins: string[]) => plugins.map((plugin) => join(plugin, 'dist', entry)).find(existsSync);
  const cached = cachedAs(origin);
  const clone = () => join(claudeFolder, 'plugins', 'marketplaces', cached?.marketplace ?? MARKETPLACE, 'plugin');
  return firstIn(cached ? [] : [origin]) ?? firstIn(installed(claudeFolder)) ?? firstIn([clone(), origin]);
}

/** The latest first. */
export function installed(claudeFolder: string): string[] {
  return installedPlugins(claudeFolder)
    .filter(({ id }) => id.startsWith('yah@'))
    .sort((a, b) => (a.updatedAt < b.updatedAt ? 1 : -1))
    .map(({ folder }) => folder);
}
