import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { pluginPath } from '../config/plugin-root.ts';
import { Refusal } from '../refusal.ts';

export function guideNames(): string[] {
  return readdirSync(pluginPath('guides')).map((file) => basename(file, '.md'));
}

export function readGuide(name: string): string {
  if (!guideNames().includes(name)) throw new Refusal(`There is no guide "${name}". \`yah guide\` lists them.`);
  return readFileSync(pluginPath('guides', `${name}.md`), 'utf8').trim();
}
