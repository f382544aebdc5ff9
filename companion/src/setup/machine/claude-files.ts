// What Claude Code keeps in its own folder.
import { join } from 'node:path';
import { claudeFolder } from '../../base/config/data-folder.ts';
import { asRecord } from '../../base/files/json.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { cachedAs, MARKETPLACE } from '../launcher/find-plugin.ts';

export const settingsPath = () => join(claudeFolder(), 'settings.json');
export const instructionsPath = () => join(claudeFolder(), 'CLAUDE.md');

/** The marketplace that yah was installed from, and its source if Claude Code knows it. */
export function ownMarketplace(): { name: string; source?: unknown } {
  const name = cachedAs(pluginPath())?.marketplace ?? MARKETPLACE;
  const known = asRecord(readJsonIfSound(join(claudeFolder(), 'plugins', 'known_marketplaces.json')));
  return { name, source: asRecord(asRecord(known?.[name])?.source) };
}
