// Everything that does not begin with a command's name: the list of projects, help, a project's name, or a typing mistake.
import { basename } from 'node:path';
import { Command } from 'commander';
import { version } from '../../../package.json';
import { findCheckout } from '../base/git/checkout.ts';
import { pluginPath } from '../base/plugin-files.ts';
import { homeView, isPath, listProjects, lostProjects } from '../session/where/projects.ts';
import { cachedAs } from '../setup/launcher/find-plugin.ts';
import { COMMAND_NAMES, GROUPS, listedCommands, loadCommand } from './catalogue.ts';
import { type CommonOptions, reportingCommand, withPlainErrors } from './command.ts';
import { report } from './output.ts';
import { runProgram } from './program.ts';

/** Words that people know from other tools, or type without their command. The nearest spelling would be a wrong guess. */
const MEANT_BY: Record<string, string[]> = {
  'yah where': ['status', 'next', 'info'],
  'yah tree': ['stack', 'phases', 'graph'],
  'yah --version': ['version'],
  'yah run --plan': ['start', 'build'],
  'yah run --continue': ['continue', 'resume'],
  'yah run --follow': ['follow', 'log', 'logs', 'watch'],
  'yah run --stop': ['stop', 'cancel'],
  'yah run --spend': ['spend', 'cost'],
  'yah plan adopt <file>': ['adopt'],
  'yah plan close <phase>': ['close'],
  'yah pr': ['submit', 'push'],
  'yah restack': ['rebase'],
  'yah verify': ['test', 'check'],
  'yah brain recall': ['recall'],
  'yah setup': ['install', 'config'],
  'yah setup --uninstall': ['uninstall'],
};

const FIRST_STEPS = `
The first time:
  yah setup       once on a machine
  yah init        once in a repository
  yah doctor      checks both

\`yah help all\` lists every command, and \`yah help <command>\` explains one.`;

export async function runTopLevel(word: string, leading: string[], rest: string[]): Promise<void> {
  const [topic] = rest;
  if (word === 'help' && topic === 'all') return showHelp(listedCommands(), '\n`yah help <command>` explains one.');
  if (word === 'help' && topic !== undefined && !topic.startsWith('-')) {
    return COMMAND_NAMES.includes(topic) ? runProgram([loadCommand(topic)], [...rest, '--help']) : refuse(topic);
  }
  if (word === 'help' || leading.some((flag) => flag === '--help' || flag === '-h')) {
    return showHelp(listedCommands(Object.entries(GROUPS).slice(0, 1)), FIRST_STEPS);
  }
  if (word === '') return runProgram([], leading, rootCommand().action(showProjects));

  const open = (project: string) => runProgram([loadCommand('open')], ['open', ...leading, project, ...rest]);
  const projects = [...listProjects(), ...lostProjects()].map(({ name }) => name);
  if (projects.includes(word) || isPath(word)) return open(word);
  // The current repository can be opened by its name even if yah has never seen it.
  const here = findCheckout('.')?.root;
  return here && basename(here) === word ? open(here) : refuse(word, projects);
}

function showHelp(commands: Command[], footer: string): Promise<void> {
  return runProgram(commands, ['--help'], rootCommand().helpCommand(false).addHelpText('after', footer));
}

function refuse(word: string, projects: string[] = []): Promise<void> {
  const meant = Object.keys(MEANT_BY).find((line) => MEANT_BY[line]?.includes(word));
  // Commander suggests the nearest of the names that it knows.
  const known = [...new Set([...COMMAND_NAMES, ...projects])].map((name) => new Command(name));
  const advice = meant
    ? `(Did you mean ${meant}?)`
    : '`yah help all` lists the commands, and `yah` lists the projects. Open a new project by its path, as in `yah .`';
  const program = withPlainErrors(new Command('yah')).showSuggestionAfterError(!meant).showHelpAfterError(advice);
  return runProgram(known, [word], program);
}

function showProjects(_project: undefined, options: CommonOptions): void {
  report(options, { projects: listProjects() }, ({ projects }) => homeView(projects));
}

/** `yah` itself, without its commands. */
export function rootCommand(): Command {
  // Claude Code installs every commit as a version, so the commit is what tells two installs apart.
  const commit = cachedAs(pluginPath())?.version;
  const summary =
    'yah ("you are here") builds a plan that you approved as a stack of small, proven pull requests. With no arguments, it lists your projects.';
  return reportingCommand('yah', summary, 'yah shop add Apple Pay to the payment form')
    .usage('[command | project [task...]]')
    .argument('[project]', 'start Claude Code in this project, as yah open does')
    .version(commit ? `${version}+${commit}` : version, '-v, --version', 'print the version');
}
