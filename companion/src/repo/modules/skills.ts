import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { installedPlugins } from '../../base/config/claude-settings.ts';
import { claudeFolder } from '../../base/config/data-folder.ts';
import { skimTextIfPresent } from '../../base/files/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { splitFrontMatter, textField } from '../../base/text/front-matter.ts';

/** The skills of the repository, the user and their plugins, and for each whether a model may start it. */
export function installedSkills({ root }: Checkout): Map<string, boolean> {
  const plugins = installedPlugins(claudeFolder()).map(({ folder }) => folder);
  const homes = [...plugins, claudeFolder(), join(root, '.claude')].map((folder) => join(folder, 'skills'));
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
