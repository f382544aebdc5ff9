// Copies installed packages into a clone. Whatever in them leads to the person's checkout is pointed at the clone, or
// tests there would load the person's code.

import { constants, type Dirent, type Stats } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isWithin, realPathOf } from '../base/files/paths.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { movedInto } from './environment.ts';

/** The files in which installers write absolute paths, by their path inside the copy. */
const HOLDS_PATHS = [
  // pnpm's launchers set NODE_PATH, and it installs afresh if its records name another folder.
  /(^|\/)\.bin\/[^/]+$|^\.(modules\.yaml|pnpm-workspace-state.*)$/,
  // A virtual environment's scripts, and its editable installs.
  /^(bin|Scripts)\/[^/]+$|\/(_+editable[^/]*|[^/]*\.(pth|egg-link))$/,
  // Bundler's settings.
  /^config$/,
];

/** Answers false, and leaves no copy, if files went away meanwhile, as they do when the person installs afresh. */
export async function copyInstalled(checkout: Checkout, clone: Checkout, path: string): Promise<boolean> {
  const [from, to] = [resolve(checkout.root, path), resolve(clone.root, path)];
  const errors: NodeJS.ErrnoException[] = [];
  // Node's own `cp` takes one file at a time and looks at each several times, which makes it about four times slower.
  const copy = async (inner: string, kind: Dirent | Stats): Promise<unknown> => {
    const [source, target] = [join(from, inner), join(to, inner)];
    if (kind.isSymbolicLink()) return symlink(await linkInClone(checkout, clone, source), target);
    if (kind.isFile()) {
      await copyFile(source, target, constants.COPYFILE_FICLONE);
      return HOLDS_PATHS.some((pattern) => pattern.test(inner)) && rewritePaths(checkout, clone, target);
    }
    if (!kind.isDirectory()) return undefined;
    await mkdir(target);
    const copyEntry = (entry: Dirent) => copy(inner ? `${inner}/${entry.name}` : entry.name, entry).catch(noteError);
    return Promise.all((await readdir(source, { withFileTypes: true })).map(copyEntry));
  };
  // Errors wait until every copy has ended, so that nothing is still written while the folder is removed.
  const noteError = (error: NodeJS.ErrnoException) => errors.push(error);

  await rm(to, { recursive: true, force: true });
  await mkdir(dirname(to), { recursive: true });
  await lstat(from)
    .then((kind) => copy('', kind))
    .catch(noteError);
  if (errors.length === 0) return true;
  await rm(to, { recursive: true, force: true });
  const fault = errors.find(({ code }) => code !== 'ENOENT');
  if (fault) throw fault;
  return false;
}

/** A relative link that leaves the checkout, as `npm link` makes, would lead nowhere from the clone's folder. */
async function linkInClone(checkout: Checkout, clone: Checkout, link: string): Promise<string> {
  const written = await readlink(link);
  const target = resolve(dirname(link), written);
  if (isWithin(checkout.root, target))
    return isAbsolute(written) ? movedInto(checkout, clone, target) : relative(dirname(link), target) || '.';
  // It may come back through another link, as after `yarn link`.
  const real = realPathOf(target);
  return isWithin(checkout.root, real) ? movedInto(checkout, clone, real) : target;
}

async function rewritePaths(checkout: Checkout, clone: Checkout, file: string): Promise<void> {
  // As latin1, any bytes come back as they were.
  const asBytes = ({ root }: Checkout) => Buffer.from(root).toString('latin1');
  const text = await readFile(file, 'latin1');
  if (text.includes('\0') || !text.includes(asBytes(checkout))) return;
  // Only the whole name counts, so that `/work/shop-lib` stays as it is beside `/work/shop`.
  const literal = asBytes(checkout).replace(/[^\w/]/g, '\\$&');
  const mention = new RegExp(`(?<![\\w./-])${literal}(?=[/\\\\"':;]|$)`, 'gm');
  const rewritten = text.replace(mention, () => asBytes(clone));
  await writeFile(file, rewritten, 'latin1');
}
