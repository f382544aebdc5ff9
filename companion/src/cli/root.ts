import type { Command } from 'commander';
import { version } from '../../../package.json';
import { pluginPath } from '../base/plugin-files.ts';
import { cachedAs } from '../setup/launcher/find-plugin.ts';
import { reportingCommand } from './command.ts';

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
