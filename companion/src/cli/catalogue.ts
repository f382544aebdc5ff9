import type { Command } from 'commander';

/** The file names in `commands/`, filled in by the bundler. */
declare const COMMAND_NAMES: string[];

export const commandNames = () => COMMAND_NAMES;

export async function loadCommand(name: string): Promise<Command> {
  return (await import(`./commands/${name}.ts`)).default;
}
