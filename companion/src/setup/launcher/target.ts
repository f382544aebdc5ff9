import { resolve } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { expandHome } from '../../base/files/paths.ts';
import { isFolder } from '../../base/files/read.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { findProject } from '../../session/where/projects.ts';

export const isPath = (word: string) => /^\.\.?$|[\\/]/.test(word);

/** The folder for a project's name, or for a path inside its repository. */
export function folderOf(project: string, cwd: string): string {
  if (!isPath(project)) return findProject(project).path;
  const path = resolve(cwd, expandHome(project));
  // `yah docs/plan.md` is a command left out, and no wish for a session.
  if (isFolder(path)) return requireCheckout(path).root;
  throw new Refusal(`${path} is not a folder. \`yah --help\` lists the commands, and \`yah\` the projects.`);
}
