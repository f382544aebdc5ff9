import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { pathFromTop } from '../../base/files/paths.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { listFiles } from '../../base/git/files.ts';
import { isInside, within } from '../paths.ts';

/** The files that a person means: a folder is its files, and a path that does not exist is a file to come. */
export async function namedFiles(checkout: Checkout, cwd: string, typed: string[]): Promise<string[]> {
  const files = (await listFiles(checkout)).map(({ path }) => path);
  const paths = namedPaths(checkout, cwd, typed).flatMap((path) => {
    const held = files.filter((file) => isInside(file, path));
    return held.length > 0 ? held : path;
  });
  return [...new Set(paths)];
}

/** Paths as a person typed them, as seen from the top of the checkout. */
export function namedPaths(checkout: Checkout, cwd: string, typed: string[]): string[] {
  const here = realpathSync.native(cwd);
  const names = typed.flatMap((each) => (existsSync(resolve(here, each)) ? each : each.split(',').filter(Boolean)));
  return names.map((name) => {
    // Paths that yah prints start at the top, and are often pasted from a folder further in.
    const full = [here, checkout.root].map((start) => resolve(start, name)).find(existsSync) ?? resolve(here, name);
    const path = pathFromTop(checkout, full);
    if (path === undefined) throw new Refusal(`${name} is outside ${checkout.root}. Name a path inside it.`);
    return within('.', path);
  });
}
