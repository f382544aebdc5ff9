import { Command } from 'commander';
import { messageOf, Refusal } from '../refusal.ts';
import { notify } from './output.ts';

export async function runProgram(
  commands: (Command | Promise<Command>)[],
  args = process.argv.slice(2),
  program = new Command('yah'),
): Promise<void> {
  // A reader that stops early, such as `head`, is not a failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  // Past `ulimit -f` the write fails and says so. Unheard, the signal would also make signal-exit kill the process.
  process.on('SIGXFSZ', () => {});

  try {
    program.enablePositionalOptions();
    for (const command of await Promise.all(commands)) program.addCommand(command);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    notify(`yah: ${messageOf(error)}`);
    process.exitCode = error instanceof Refusal ? error.exitCode : 1;
  }
}
