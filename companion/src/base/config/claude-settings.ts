// What Claude Code keeps on disk: its settings, and its record of installed plugins.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { quietly } from '../errors.ts';
import { asRecord, asText, type JsonObject, parseJson } from '../files/json.ts';
import { readJsonIfSound } from '../files/read.ts';
import { skimTextIfPresent } from '../files/text.ts';
import { claudeFolder } from './data-folder.ts';

const read = (path: string) => asRecord(parseJson(quietly(() => skimTextIfPresent(path, Infinity)) ?? '')) ?? {};

/** `.claude.json`, in which Claude Code keeps what it knows of the user and of each project. */
export const readClaudeJson = () => read(join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'));

/** The user's settings and those of these projects. Later ones outrank earlier ones. */
export function readClaudeSettings(...projects: string[]): JsonObject[] {
  const names = ['settings.json', 'settings.local.json'];
  const ofProjects = projects.flatMap((root) => names.map((name) => join(root, '.claude', name)));
  return [join(claudeFolder(), 'settings.json'), ...ofProjects].map(read);
}

/** The variables under `env` in Claude Code's settings for these projects. It lays them over its own environment. */
export function envInClaudeSettings(...projects: string[]): Record<string, string> {
  const all = [readClaudeJson(), ...readClaudeSettings(...projects)];
  const entries = all.flatMap(({ env }) => Object.entries(asRecord(env) ?? {}));
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

export interface Install {
  /** `<plugin>@<marketplace>` */
  id: string;
  folder: string;
  /** An ISO time, which sorts as text. */
  updatedAt: string;
}

/** One for each scope that a plugin is installed in. Claude Code's cache also holds old versions, so it is not read. */
export function installedPlugins(claudeFolder: string): Install[] {
  const record = asRecord(readJsonIfSound(join(claudeFolder, 'plugins', 'installed_plugins.json')));
  return Object.entries(asRecord(record?.plugins) ?? {}).flatMap(([id, installs]) =>
    [installs].flat().flatMap((install) => {
      const { installPath, lastUpdated } = asRecord(install) ?? {};
      const folder = asText(installPath);
      return folder ? { id, folder, updatedAt: asText(lastUpdated) ?? '' } : [];
    }),
  );
}
