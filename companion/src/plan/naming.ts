// A plan is known by its file. Branches, progress and pull requests go by its title, so no two files may get the same one.

import { basename, dirname, extname } from 'node:path/posix';
import { asTyped } from '../base/text/wording.ts';
import { slug } from './stack.ts';

/** Titles and file names that planners give to every plan, and so tell none apart. */
const COMMON =
  /^(?:(?:implementation|execution|project) )?(?:plan|tasks?|task list|to-?dos?|roadmap|epics|prd|readme|index)$/i;
const COMMON_FOLDER = /^(?:\.|~|[_.].*|docs?|specs?|plans?|planning.*|tasks?|)$/i;

/** What the path calls the plan: `export`, for both `docs/export.md` and `specs/export/tasks.md`. */
function nameInPath(file: string): string | undefined {
  const path = file.replaceAll('\\', '/');
  const [name, folder] = [basename(path, extname(path)), basename(dirname(path))];
  if (!COMMON.test(name)) return name;
  return COMMON_FOLDER.test(folder) ? undefined : folder;
}

const nameOfFile = (file: string) => basename(file.replaceAll('\\', '/'), extname(file));

/** The file's own title where that tells it apart. The name goes in front, since a branch keeps only a title's start. */
export function titleFor(file: string, written: string | undefined, taken: string[]): string {
  const name = nameInPath(file);
  const title = written ?? name ?? nameOfFile(file);
  const qualified = `${name ?? nameOfFile(file)}: ${title}`;
  const isFree = (each: string) => !taken.some((other) => slug(other) === slug(each));
  const wanted = !written ? [title] : COMMON.test(written) && name ? [qualified] : [title, qualified];
  const numbered = Array.from({ length: taken.length + 1 }, (_, index) => `${index + 2}: ${title}`);
  return [...wanted, ...numbered].find(isFree) as string;
}

/** Whether `titleFor` could have made `title` of this one. */
export const isTitleOf = (title: string, written: string | undefined) =>
  written === undefined || `: ${asTyped(title)}`.endsWith(`: ${asTyped(written)}`);
