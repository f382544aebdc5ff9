import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { pluginPath } from '../config/plugin-root.ts';
import { Refusal } from '../refusal.ts';

function guideNames(): string[] {
  const files = readdirSync(pluginPath('guides')).filter((file) => file.endsWith('.md'));
  return files.map((file) => basename(file, '.md')).sort();
}

export function readGuide(name: string): string {
  if (!guideNames().includes(name)) throw new Refusal(`There is no guide "${name}". \`yah guide\` lists them.`);
  return readFileSync(pluginPath('guides', `${name}.md`), 'utf8').trim();
}

/** A guide with no heading is the prompt of one of the driver's reviewers. */
export function listGuides(): { name: string; title: string }[] {
  return guideNames().map((name) => ({
    name,
    title: /^# (.+)/.exec(readGuide(name))?.[1] ?? "What one of yah run's reviewers is told",
  }));
}
