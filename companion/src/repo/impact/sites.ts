// A document that a site's build compiles is code, and that build is its check.
import { isAboutFile, isDoc } from '../areas.ts';
import { labelOf, type RepoMap, type Site } from '../map/map.ts';
import { isInside, seenFrom } from '../paths.ts';
import type { Check } from './plan.ts';

const PAGE_OR_THEME = /\.mdx?$|(^|\/)\.v(ite|ue)press\//;
const HIDDEN = /(^|\/)\.(?!v(ite|ue)press\/)/;

/** The builds of the sites that hold any of these files. */
export function siteBuildsFor({ packages }: RepoMap, paths: string[]): Check[] {
  return packages.flatMap((each) =>
    (each.sites ?? [])
      .filter((site) => paths.some((path) => compiles(site, path)))
      .map(
        ({ run }): Check => ({ name: `build:${labelOf(each)} (site)`, kind: 'build', command: run, cwd: each.path }),
      ),
  );
}

function compiles({ folders, hasEveryPage }: Site, path: string): boolean {
  if (!isDoc(path) && !PAGE_OR_THEME.test(path)) return false;
  return folders
    .filter((folder) => isInside(path, folder))
    .map((folder) => seenFrom(folder, path))
    .some((page) => !HIDDEN.test(page) && (hasEveryPage || page.includes('/') || !isAboutFile(page)));
}
