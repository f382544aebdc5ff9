// Paths inside a repository: relative to its top, with forward slashes, and `.` for the top itself.

export function folderOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash < 0 ? '.' : path.slice(0, slash);
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The name without its last extension. */
export function stemOf(path: string): string {
  return nameOf(path).replace(/\.\w+$/, '');
}

export function extensionOf(path: string): string {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') ? path.slice(dot + 1) : '';
}

/** Follows `relative` from `folder`. Manifests written on Windows use backslashes. */
export function within(folder: string, relative: string): string {
  const parts: string[] = [];
  for (const part of `${folder}/${relative}`.split(/[/\\]/)) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '.' && part !== '') parts.push(part);
  }
  return parts.join('/') || '.';
}

export function isInside(path: string, folder: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** `path` as seen from a folder that holds it. */
export function seenFrom(folder: string, path: string): string {
  return folder === '.' ? path : path.slice(folder.length + 1) || '.';
}

/** The folder itself, then each one above it. */
export function upwardFrom(folder: string): string[] {
  return folder === '.' ? ['.'] : [folder, ...upwardFrom(folderOf(folder))];
}
