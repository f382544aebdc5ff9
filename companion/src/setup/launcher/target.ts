import { resolve } from 'node:path';
import { expandHome } from '../../base/files/home.ts';
import { isFolder } from '../../base/files/stat.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { Refusal } from '../../base/refusal.ts';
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
