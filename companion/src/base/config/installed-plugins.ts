// Claude Code's record of its plugins. Its cache also holds old versions and whole marketplaces, so only this is believed.
import { join } from 'node:path';
import { asRecord, asText } from '../files/json.ts';
import { readJsonIfSound } from '../files/read.ts';

export interface Install {
  /** `<plugin>@<marketplace>` */
  id: string;
  folder: string;
  /** An ISO time, which sorts as text. */
  updatedAt: string;
}

/** One for each scope that a plugin is installed in. */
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
