import { Command } from 'commander';
import { messageOf, Refusal } from '../base/errors.ts';
import { withPlainErrors } from './command.ts';
import { notify } from './output.ts';

export async function runProgram(
  commands: (Command | Promise<Command>)[],
  args = process.argv.slice(2),
  program = withPlainErrors(new Command('yah')),
): Promise<void> {
  // A reader that stops early, such as `head`, is not a failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    notify(`yah: ${messageOf(Object.assign(error, { path: 'the output' }))}`);
    process.exit(1);
  });
  // An error on stderr cannot be reported anywhere, and the exit code must stay the command's own.
  process.stderr.on('error', () => {});
  // A write past `ulimit -f` fails with an error that is reported. Without a listener, this signal would kill the process first.
  process.on('SIGXFSZ', () => {});

  try {
    program.enablePositionalOptions();
    for (const command of await Promise.all(commands)) program.addCommand(command);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    fail(error);
  }
}

export function fail(error: unknown): void {
  notify(`yah: ${messageOf(error)}`);
  process.exitCode = error instanceof Refusal ? error.exitCode : 1;
}
