import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { messageOf, quietly, Refusal } from '../base/errors.ts';

export interface CommonOptions {
  cwd: string;
  json?: boolean;
}

/** A command with what all of them share: `--cwd`, and an example in its help. */
export function command(name: string, summary: string, example: string): Command {
  return withPlainErrors(new Command(name))
    .description(summary)
    .configureHelp({
      subcommandTerm: (member) =>
        `${member.name()} ${member.usage().replace('[options]', '')}`.replace(/ +/g, ' ').trim(),
    })
    .helpOption('-h, --help', 'show this help')
    .option('--cwd <folder>', 'work in this folder', existingFolder, '.')
    .addHelpText('after', `\nExample:\n  ${example}`)
    .showHelpAfterError(`For example: ${example}\nAdd --help to see the options.`);
}

/** Commander's errors then start as yah's own do, so that a script's log shows where they came from. */
export function withPlainErrors(target: Command): Command {
  return target.configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'yah:')) });
}

/** A command that reports, and so takes `--json`. */
export function reportingCommand(name: string, summary: string, example: string): Command {
  return command(name, summary, example).option('--json', 'print JSON');
}

/** A command that only holds others. Its `--cwd` is theirs. */
export function commandGroup(name: string, summary: string, example: string, members: Command[]): Command {
  const group = command(name, summary, example)
    .enablePositionalOptions()
    .hook('preSubcommand', (parent, member) => void member.setOptionValue('cwd', parent.opts().cwd));
  for (const member of members) group.addCommand(member);
  return group;
}

/** Parses an option's value. */
export function existingFolder(path: string): string {
  if (quietly(() => statSync(path))?.isDirectory()) return resolve(path);
  throw new InvalidArgumentError('There is no such folder.');
}

/** Parses an option's value. `expected` says what `fits` accepts. */
export function numberWhere(expected: string, fits: (value: number) => boolean): (text: string) => number {
  return (text) => {
    if (text.trim() !== '' && Number.isFinite(Number(text)) && fits(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Give ${expected}.`);
  };
}

export function wholeNumber(least: number): (text: string) => number {
  const expected = `a whole number${least > 0 ? ` above ${least - 1}` : ''}`;
  return numberWhere(expected, (value) => Number.isSafeInteger(value) && value >= least);
}

/** Parses `12` or `#12`. */
export function pullNumber(text: string): number {
  const number = Number(text.match(/^#?(\d{1,9})$/)?.[1]);
  if (number > 0) return number;
  throw new Refusal(`"${text}" is not a pull request's number. Give one such as 12.`);
}

/** Parses an option that may be given several times. */
export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

/** For a command whose exit code 1 is an answer, such as "failed": any error exits with `exitCode` instead. */
export const exitingWith = (exitCode: number) => (error: unknown) => {
  throw new Refusal(messageOf(error), exitCode);
};
