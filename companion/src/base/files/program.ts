// On Windows npm installs a program as a batch file. cmd.exe would cut its arguments at a line break or at 8,191
// characters, and take a `|` inside JSON for a pipe. So yah starts what the batch file would.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import which from 'which';

const SHIM_TARGET = /"%~?dp0%?\\([^"]+\.(exe|[cm]?js))"\s+%\*/i;

/** The file and the first arguments that start a program on PATH. */
export function commandOf(program: string): [file: string, ...args: string[]] {
  const found = which.sync(program, { nothrow: true });
  if (!found) return [program];
  const [, target, type] = (/\.cmd$/i.test(found) && readFileSync(found, 'utf8').match(SHIM_TARGET)) || [];
  // By its whole path, since Windows would first look in the folder under review.
  if (!target) return [resolve(found)];
  const path = resolve(dirname(found), ...target.split('\\'));
  return type?.toLowerCase() === 'exe' ? [path] : [process.execPath, path];
}
