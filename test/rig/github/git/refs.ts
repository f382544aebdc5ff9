import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export function readRef(git, name: string) {
  try {
    return readFileSync(join(git.dir, name), 'utf8').trim();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(error.code)) return undefined;
    throw error;
  }
}

/** Takes git's own lock, so that it is safe beside a push. False when the ref is not at `before`. */
export function swapRef(git, name: string, before?: string, after?: string) {
  if (git.inMemory) return true;
  const path = join(git.dir, name);
  const lock = `${path}.lock`;
  mkdirSync(dirname(path), { recursive: true });
  if (existsSync(lock)) return false;
  writeFileSync(lock, `${after}\n`, { flag: 'wx' });
  const unmoved = readRef(git, name) === before;
  if (unmoved && after) {
    renameSync(lock, path);
    return true;
  }
  if (unmoved) rmSync(path, { force: true });
  rmSync(lock);
  return unmoved;
}

export function readBranches(git) {
  const found = new Map();
  const visit = (prefix) => {
    for (const entry of readdirSync(join(git.dir, 'refs/heads', prefix), { withFileTypes: true })) {
      const name = prefix + entry.name;
      if (entry.isDirectory()) visit(`${name}/`);
      else if (!name.endsWith('.lock')) found.set(name, readRef(git, `refs/heads/${name}`));
    }
  };
  visit('');
  return found;
}

/** Returns a function that lists who has pushed since it was last called: the token each had, or ''. */
export function watchPushes(git) {
  if (git.inMemory) return () => [];
  const log = join(git.dir, 'pushes');
  writeFileSync(log, '');
  const hook = '#!/bin/sh\ncat >/dev/null\necho "$STANDIN_PUSH_TOKEN" >>pushes\n';
  writeFileSync(join(git.dir, 'hooks/post-receive'), hook, { mode: 0o755 });
  let seen = 0;
  return () => {
    if (statSync(log).size === seen) return [];
    const fresh = readFileSync(log, 'latin1').slice(seen);
    seen += fresh.length;
    return fresh.split('\n').slice(0, -1);
  };
}

/** Refuses a real `git push` to a branch that matches one of the shell patterns. */
export function refusePushes(git, patterns: string[]) {
  const hook = `#!/bin/sh
case "$1" in ${patterns.map((pattern) => `refs/heads/${pattern}`).join('|')})
  echo "error: GH006: Protected branch update failed for $1." >&2
  exit 1
esac
`;
  writeFileSync(join(git.dir, 'hooks/update'), hook, { mode: 0o755 });
}
