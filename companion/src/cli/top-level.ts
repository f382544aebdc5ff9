// Everything that does not begin with a command's name: the home view, help, a project, or a slip.
import { Command } from 'commander';
import { isPath } from '../launcher/target.ts';
import { homeView, listProjects } from '../where/projects.ts';
import { commandNames, loadCommand } from './catalogue.ts';
import type { CommonOptions } from './command.ts';
import { outlineCommands } from './outline.ts';
import { report } from './output.ts';
import { runProgram } from './program.ts';
import { rootCommand } from './root.ts';

export async function runTopLevel(word: string, leading: string[], rest: string[]): Promise<void> {
  const [topic = ''] = rest;
  if (word === 'help' && commandNames().includes(topic)) return runProgram([loadCommand(topic)], [...rest, '--help']);
  if (word === 'help' || leading.some((flag) => flag === '--help' || flag === '-h')) {
    return runProgram(await outlineCommands(), ['--help'], rootCommand());
  }
  if (word === '') return runProgram([], leading, rootCommand().action(showHome));

  const projects = listProjects().map(({ name }) => name);
  if (projects.includes(word) || isPath(word))
    return runProgram([loadCommand('open')], ['open', ...leading, word, ...rest]);

  // Commander suggests the nearest of the names that it knows.
  const known = [...new Set([...commandNames(), ...projects])].map((name) => new Command(name));
  const advice = 'No project has that name either. `yah --help` lists the commands, and `yah` the projects.';
  return runProgram(known, [word], new Command('yah').showHelpAfterError(advice));
}

function showHome(_project: undefined, options: CommonOptions): void {
  report(options, { projects: listProjects() }, ({ projects }) => homeView(projects));
}
