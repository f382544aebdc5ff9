import { resolve } from 'node:path';
import { Command } from 'commander';

export interface CommonOptions {
  cwd: string;
  json?: boolean;
}

/** A command with what all of them share: `--cwd`, and an example in its help. */
export function command(name: string, summary: string, example: string): Command {
  return new Command(name)
    .description(summary)
    .option('--cwd <folder>', 'work in this folder', (folder) => resolve(folder), '.')
    .addHelpText('after', `\nExample:\n  ${example}`)
    .showHelpAfterError('Add --help to see the options.');
}

/** A command that reports, and so takes `--json`. */
export function reportingCommand(name: string, summary: string, example: string): Command {
  return command(name, summary, example).option('--json', 'print JSON');
}
