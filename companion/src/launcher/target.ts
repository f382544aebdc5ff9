import { resolve } from 'node:path';
import { requireCheckout } from '../git/checkout.ts';
import { findProject } from '../where/projects.ts';

export const isPath = (word: string) => /^\.\.?$|[\\/]/.test(word);

/** The folder for a project's name, or for a path inside its repository. */
export function folderOf(project: string, cwd: string): string {
  return isPath(project) ? requireCheckout(resolve(cwd, project)).root : findProject(project).path;
}
