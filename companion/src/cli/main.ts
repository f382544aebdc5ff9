#!/usr/bin/env node
import { Command } from 'commander';
import { messageOf, Refusal } from '../refusal.ts';
import { notify } from './output.ts';

/** The file names in `commands/`, filled in by the bundler. */
declare const COMMAND_NAMES: string[];

async function load(name: string): Promise<Command> {
  return (await import(`./commands/${name}.ts`)).default;
}

// A reader that stops early, such as `head`, is not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  const program = new Command('yah').description('You are here: from an approved plan to a stack of pull requests.');
  const asked = COMMAND_NAMES.filter((name) => name === process.argv[2]);
  for (const command of await Promise.all((asked.length > 0 ? asked : COMMAND_NAMES).map(load))) {
    program.addCommand(command);
  }
  await program.parseAsync();
} catch (error) {
  notify(`yah: ${messageOf(error)}`);
  process.exitCode = error instanceof Refusal ? error.exitCode : 1;
}
