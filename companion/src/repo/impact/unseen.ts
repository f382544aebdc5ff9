// Programs open data by paths that they compute, and tools look for settings in every folder above their own.
// Neither a manifest nor an import shows it, so all that is in reach is checked.
import type { Change } from '../../base/git/files.ts';
import { isSample } from '../areas.ts';
import { isLockfile } from '../map/manifest-names.ts';
import type { Package, Project } from '../map/map.ts';
import { folderOf, isInside } from '../paths.ts';
import { isPlainSource } from './affected.ts';

/** These reach other modules by the class path, which the manifests show. */
const ON_CLASS_PATH = /(^|\/)src\/\w+\//;
const FOR_NODE = /(^|\/)(package\.json|[tj]sconfig[^/]*\.json|[^/]*\.[cm]?[jt]sx?)$/;
/** Such as `.cargo`, `.mvn` and `fixtures`, which serve the folder that holds them. */
const SERVING_FOLDER = /(^|\/)(\.(cargo|mvn|config)|gradle|config|data|fixtures?|test[-_]?data)(\/.*)?$/;

export const isJavaScript = ({ stack }: Project) => stack === 'node' || stack === 'deno';

export function isReachedUnseen(
  project: Project,
  members: Package[],
  code: Change[],
  ownersOf: (path: string) => Package[],
): boolean {
  if (isJavaScript(project)) return false;
  const isData = (path: string) => isSample(path) || !ownersOf(path).some((owner) => isPlainSource(path, owner));
  const isJvm = project.stack === 'gradle' || project.stack === 'maven';
  const isAbove = (path: string) =>
    isInside(project.path, folderOf(path).replace(SERVING_FOLDER, '') || '.') &&
    !FOR_NODE.test(path) &&
    !isLockfile(path);
  const isOwn = (path: string) => ownersOf(path).some((owner) => members.includes(owner));
  const isForOthers = (path: string) => members.length > 1 && !(isJvm && ON_CLASS_PATH.test(path));
  return code.some(({ path }) => isData(path) && (isOwn(path) ? isForOthers(path) : isAbove(path)));
}
