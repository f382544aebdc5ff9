// Where yah is now. Claude Code keeps each version of a plugin in a folder of its own, and deletes the old ones.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asRecord, asText } from '../files/json.ts';
import { readJsonIfSound } from '../files/read.ts';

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
  const clone = () => join(claudeFolder, 'plugins', 'marketplaces', cached?.marketplace ?? 'you-are-here', 'plugin');
  return firstIn(cached ? [] : [origin]) ?? firstIn(installed(claudeFolder)) ?? firstIn([clone(), origin]);
}

/** The latest first. */
export function installed(claudeFolder: string): string[] {
  const record = asRecord(readJsonIfSound(join(claudeFolder, 'plugins', 'installed_plugins.json')));
  return Object.entries(asRecord(record?.plugins) ?? {})
    .flatMap(([id, installs]) => (id.startsWith('yah@') ? installs : []))
    .map(asRecord)
    .sort((a, b) => (String(a?.lastUpdated) < String(b?.lastUpdated) ? 1 : -1))
    .flatMap((install) => asText(install?.installPath) ?? []);
}
