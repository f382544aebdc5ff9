import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Refusal } from './errors.ts';

export const COMMANDS_BUNDLE = 'commands.cjs';

/** A path in the plugin folder that this process runs from. Every entry point is a file in its `dist`. */
export function pluginPath(...names: string[]): string {
  return join(realpathSync(process.argv[1] ?? '.'), '..', '..', ...names);
}

/** Every new build or install changes it. */
export function buildStamp(): string {
  return String(statSync(pluginPath('dist', COMMANDS_BUNDLE), { throwIfNoEntry: false })?.ctimeMs);
}

function guideNames(): string[] {
  const files = readdirSync(pluginPath('guides')).filter((file) => file.endsWith('.md'));
  return files.map((file) => basename(file, '.md')).sort();
}

export function readGuide(name: string): string {
  if (!guideNames().includes(name)) throw new Refusal(`There is no guide "${name}". \`yah guide\` lists them.`);
  return readFileSync(pluginPath('guides', `${name}.md`), 'utf8').trim();
}

/** A skill's steps, for a prompt that would otherwise spend a turn calling the skill. */
export function readSkill(name: string): string {
  const text = readFileSync(pluginPath('skills', name, 'SKILL.md'), 'utf8');
  return text.replace(/^---.*?\n---|Where `yah` is not on PATH.*/gs, '').trim();
}

/** A guide with no heading is the prompt of one of the driver's reviewers. */
export function listGuides(): { name: string; title: string }[] {
  return guideNames().map((name) => ({
    name,
    title: /^# (.+)/.exec(readGuide(name))?.[1] ?? "What one of yah run's reviewers is told",
  }));
}
