import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { Checkout } from '../git/checkout.ts';

/** A path as a person writes it, where a leading `~` is the home folder. */
export const expandHome = (path: string) => path.replace(/^~(?=$|[\\/])/, homedir);

/**
 * An absolute path from the top of the working tree, with forward slashes, or undefined when it lies outside.
 * The file need not exist, and the way to the checkout may pass through a link, as /tmp is on macOS.
 */
export function pathFromTop({ root }: Checkout, path: string): string | undefined {
  return below(root, path) ?? below(root, realPathOf(path));
}

function below(folder: string, path: string): string | undefined {
  const inner = relative(folder, path);
  // On Windows no relative path leads to another drive.
  return isAbsolute(inner) || inner.split(sep)[0] === '..' ? undefined : inner.replaceAll(sep, '/') || '.';
}

/** Whether an absolute path is the folder, or lies below it. */
export const isWithin = (folder: string, path: string) => `${path}${sep}`.startsWith(join(folder, sep));

/** With every link followed, as far as the path exists. */
export function realPathOf(path: string): string {
  const real = existsSync(path) ? realpathSync.native(path) : undefined;
  return real ?? (dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path)));
}
