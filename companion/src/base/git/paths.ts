// Turns a path on this machine into git's spelling of it.
import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { ifPresent } from '../files/read.ts';
import type { Checkout } from './checkout.ts';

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

function realPathOf(path: string): string {
  const real = ifPresent(() => realpathSync.native(path));
  return real ?? (dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path)));
}
