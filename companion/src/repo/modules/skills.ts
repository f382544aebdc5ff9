import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { splitFrontMatter, textField } from '../../brain/front-matter.ts';
import { claudeFolder } from '../../config/data-folder.ts';
import { asRecord, asText } from '../../files/json.ts';
import { readJsonIfSound } from '../../files/read.ts';
import { skimTextIfPresent } from '../../files/text.ts';
import type { Checkout } from '../../git/checkout.ts';

/** The skills of the repository, the user and their plugins, and for each whether a model may start it. */
export function installedSkills({ root }: Checkout): Map<string, boolean> {
  const homes = [...pluginFolders(), claudeFolder(), join(root, '.claude')].map((folder) => join(folder, 'skills'));
  const folders = homes.filter(existsSync).flatMap((home) => readdirSync(home).map((name) => join(home, name)));
  const skills = new Map<string, boolean>();
  for (const folder of folders) {
    const text = skimTextIfPresent(join(folder, 'SKILL.md'));
    if (text === undefined) continue;
    const { fields } = splitFrontMatter(text.replaceAll('\r\n', '\n'));
    skills.set(textField(fields, 'name') || basename(folder), textField(fields, 'disable-model-invocation') !== 'true');
  }
  return skills;
}

/** The plugin cache also holds old versions and whole marketplaces, so only the list of installs is believed. */
function pluginFolders(): string[] {
  const installed = asRecord(readJsonIfSound(join(claudeFolder(), 'plugins', 'installed_plugins.json')));
  return Object.values(asRecord(installed?.plugins) ?? {})
    .flat()
    .flatMap((install) => asText(asRecord(install)?.installPath) ?? []);
}
