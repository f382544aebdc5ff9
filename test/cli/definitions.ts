// Every command, as commander defines it.
import { readdirSync } from 'node:fs';
import { rootCommand } from '../../companion/src/cli/top-level.ts';
import { projectPath } from '../rig/project.ts';

const folder = projectPath('companion/src/cli/commands');

export const root = rootCommand().enablePositionalOptions();
for (const file of readdirSync(folder).sort()) root.addCommand((await import(`${folder}/${file}`)).default);

const below = (command, path: string[]) => [
  { path, name: ['yah', ...path].join(' '), command },
  ...command.commands.flatMap((each) => below(each, [...path, each.name()])),
];

export const everyCommand = below(root, []);

export function helpOf(command, { colours = false } = {}): string {
  let text = '';
  command.configureOutput({ writeOut: (more) => (text += more), getOutHasColors: () => colours }).outputHelp();
  return text;
}

export const exampleOf = (command) =>
  helpOf(command)
    .match(/\nExamples?:\n {2}(.+)/s)?.[1]
    .trim();
