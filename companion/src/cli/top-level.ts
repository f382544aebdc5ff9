// Everything that does not begin with a command's name: the home view, help, a project, or a slip.
import { basename } from 'node:path';
import { Command } from 'commander';
import { findCheckout } from '../base/git/checkout.ts';
import { homeView, listProjects, lostProjects } from '../session/where/projects.ts';
import { isPath } from '../setup/launcher/target.ts';
import { commandNames, loadCommand } from './catalogue.ts';
import { type CommonOptions, withPlainErrors } from './command.ts';
import { grouped } from './groups.ts';
import { outlineCommands } from './outline.ts';
import { report } from './output.ts';
import { runProgram } from './program.ts';
import { rootCommand } from './root.ts';

/** What other tools call these. The nearest spelling would be the wrong guess. */
const KNOWN_AS = new Map([
  ['status', 'yah where'],
  ['version', 'yah --version'],
  ['stop', 'yah run --stop'],
  ['install', 'yah setup'],
  ['uninstall', 'yah setup --uninstall'],
]);

export async function runTopLevel(word: string, leading: string[], rest: string[]): Promise<void> {
  const [topic] = rest;
  if (word === 'help' && topic !== undefined && !topic.startsWith('-')) {
    return commandNames().includes(topic) ? runProgram([loadCommand(topic)], [...rest, '--help']) : refuse(topic);
  }
  if (word === 'help' || leading.some((flag) => flag === '--help' || flag === '-h')) {
    return runProgram(grouped(await outlineCommands()), ['--help'], rootCommand().helpCommand(false));
  }
  if (word === '') return runProgram([], leading, rootCommand().action(showHome));

  const open = (project: string) => runProgram([loadCommand('open')], ['open', ...leading, project, ...rest]);
  const projects = [...listProjects(), ...lostProjects()].map(({ name }) => name);
  if (projects.includes(word) || isPath(word)) return open(word);
  // The repository that you are in has its name before yah has ever seen it.
  const here = findCheckout('.')?.root;
  return here && basename(here) === word ? open(here) : refuse(word, projects);
}

function refuse(word: string, projects: string[] = []): Promise<void> {
  const meant = KNOWN_AS.get(word);
  // Commander suggests the nearest of the names that it knows.
  const known = [...new Set([...commandNames(), ...projects])].map((name) => new Command(name));
  const advice = meant
    ? `(Did you mean ${meant}?)`
    : 'No project has that name either. `yah --help` lists the commands, and `yah` the projects.\nFor a new project, give its path, as in `yah .`';
  const program = withPlainErrors(new Command('yah')).showSuggestionAfterError(!meant).showHelpAfterError(advice);
  return runProgram(known, [word], program);
}

function showHome(_project: undefined, options: CommonOptions): void {
  report(options, { projects: listProjects() }, ({ projects }) => homeView(projects));
}
