// A Python project often has no lockfile, so the copy of its virtual environment is brought up to date with pip.

import { join, posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { quietly } from '../base/errors.ts';
import { asRecord, asText } from '../base/files/json.ts';
import { readIfPresent } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';

const REQUIREMENTS_FILE = /^requirements\/?[^/]*\.txt$/;

/**
 * The arguments for `pip install` that add what the clone's project in `folder` asks for and the person's does not.
 * The rest is left alone, since only they know which of the extras they use.
 */
export function newRequirements(checkout: Checkout, clone: Checkout, folder: string, tracked: string[]): string[] {
  const read = ({ root }: Checkout, file: string) => readIfPresent(join(root, folder, file)) ?? '';
  const files = tracked
    .filter((path) => path.endsWith('.txt'))
    .map((path) => posix.relative(folder, path))
    .filter((file) => REQUIREMENTS_FILE.test(file) && read(clone, file) !== read(checkout, file));
  const theirs = requirementsIn(read(checkout, 'pyproject.toml'));
  const ours = requirementsIn(read(clone, 'pyproject.toml'));
  return [
    ...files.flatMap((file) => ['-r', file]),
    ...(theirs && ours ? ours.filter((each) => !theirs.includes(each)) : []),
  ];
}

/** Undefined for a file that cannot be parsed, as while the person is typing in it. */
function requirementsIn(pyproject: string): string[] | undefined {
  const manifest = quietly(() => parseToml(pyproject));
  if (!manifest) return undefined;
  const project = asRecord(manifest.project);
  const groups = [project?.['optional-dependencies'], manifest['dependency-groups']].flatMap((each) =>
    Object.values(asRecord(each) ?? {}),
  );
  return [project?.dependencies, ...groups].flat().flatMap((each) => asText(each) ?? []);
}
