// `pip install -e .` into an environment outside the checkout makes Python load the person's code from any folder.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { isWithin } from '../base/files/paths.ts';
import { ifPresent } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';

const LIST_SITE_FOLDERS = 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")';

/** The folders of the checkout, from its top, that the Python on PATH imports from. */
export async function editableFolders({ root }: Checkout): Promise<string[]> {
  if (!['pyproject.toml', 'setup.py'].some((file) => existsSync(join(root, file)))) return [];
  const python = which.sync('python', { nothrow: true }) ?? which.sync('python3', { nothrow: true });
  if (!python) return [];
  const { stdout } = await execa(python, ['-E', '-c', LIST_SITE_FOLDERS], { cwd: dirname(root), reject: false });
  const isInside = (path: string) => isWithin(root, path);
  const sites = (stdout ?? '').split(/\r?\n/).filter((site) => site !== '' && !isInside(site));
  return [...new Set(sites.flatMap(importFolders))].filter(isInside).map((folder) => relative(root, folder));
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
