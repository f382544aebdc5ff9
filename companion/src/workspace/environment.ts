// The person's environment may lead to their checkout. In a clone it has to lead to the clone's copy instead.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { isWithin } from '../base/files/paths.ts';
import { ifPresent } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';

/** These name the person's logins, settings and task database, or yah's own files, even where they lie inside the checkout. */
const STAYS_AS_IT_IS = /^(HOME$|USERPROFILE$|CLAUDE_CONFIG_DIR$|(XDG|CODEX|GH|GITHUB|GIT|BEADS|YAH)_)/;
const PYTHON_PROJECT = /(^|\/)(pyproject\.toml|setup\.py)$/;
const LIST_SITE_FOLDERS = 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")';

export function movedInto({ root }: Checkout, clone: Checkout, path: string): string {
  return isWithin(root, path) ? clone.root + path.slice(root.length) : path;
}

/** `env`, and each variable that names something in the checkout of which the clone has a copy, pointed at that copy. */
export function environmentIn(clone: Checkout, checkout: Checkout, env: NodeJS.ProcessEnv, editable: string[]) {
  const moved = (path: string) =>
    existsSync(movedInto(checkout, clone, path)) ? movedInto(checkout, clone, path) : path;
  const all = { ...process.env, ...env };
  const inClone = { ...env };
  for (const [name, value] of Object.entries(all)) {
    if (value?.includes(checkout.root) && !STAYS_AS_IT_IS.test(name))
      inClone[name] = value.split(delimiter).map(moved).join(delimiter);
  }
  const sources = editable.map((folder) => join(clone.root, folder));
  if (sources.length > 0)
    inClone.PYTHONPATH = sources.concat(inClone.PYTHONPATH || all.PYTHONPATH || []).join(delimiter);
  // Poetry and Pipenv install into an active environment, and would point the person's own at the clone.
  if (!isWithin(clone.root, inClone.VIRTUAL_ENV ?? '')) inClone.VIRTUAL_ENV = undefined;
  return inClone;
}

/**
 * The folders of the checkout, from its top, that the Python on PATH imports from. After `pip install -e .` into an
 * environment that a clone has no copy of, it would load the person's code from any folder.
 */
export async function editableFolders({ root }: Checkout, tracked: string[]): Promise<string[]> {
  if (!tracked.some((path) => PYTHON_PROJECT.test(path))) return [];
  const python = which.sync('python', { nothrow: true }) ?? which.sync('python3', { nothrow: true });
  if (!python) return [];
  const { stdout } = await execa(python, ['-E', '-c', LIST_SITE_FOLDERS], { cwd: dirname(root), reject: false });
  const folders = new Set((stdout?.match(/.+/g) ?? []).flatMap(importFolders));
  return [...folders].filter((folder) => isWithin(root, folder)).map((folder) => relative(root, folder));
}

function importFolders(site: string): string[] {
  return (ifPresent(() => readdirSync(site)) ?? []).flatMap((name) => {
    const read = () => readFileSync(join(site, name), 'utf8');
    if (name.endsWith('.pth')) return read().split(/\r?\n/);
    if (!/^__editable__.*_finder\.py$/.test(name)) return [];
    // Setuptools maps each package's name to its folder.
    const mapping = /^MAPPING\b.*/m.exec(read())?.[0] ?? '';
    return [...mapping.matchAll(/: '([^']+)'/g)].map(([, folder = '']) => dirname(folder));
  });
}
