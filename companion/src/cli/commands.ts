import type { Command } from 'commander';
import { runProgram } from './program.ts';

/** The file names in `commands/`, filled in by the bundler. */
declare const COMMAND_NAMES: string[];

async function load(name: string): Promise<Command> {
  return (await import(`./commands/${name}.ts`)).default;
}

const asked = COMMAND_NAMES.filter((name) => name === process.argv[2]);
await runProgram((asked.length > 0 ? asked : COMMAND_NAMES).map(load));
