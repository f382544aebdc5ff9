import picomatch from 'picomatch';
import { type GateAnswer, listOf, MERGE_BY_HAND, pass, refuse, unknown, wait } from './gate.ts';
import type { PullRequest } from './pull-request.ts';

const WORKFLOWS = '.github/workflows/**';

/** Errs towards matching: a folder covers what is in it, and a bare name counts at any depth, as in .gitignore. */
export function heldPathMatcher(globs: string[]): (path: string) => boolean {
  const spellings = [WORKFLOWS, ...globs].flatMap(readingsOf).flatMap((written) => {
    const glob = written.replace(/^\.?\//, '').replace(/\/$/, '') || '**';
    const anywhere = glob.includes('/') || /^\.?\//.test(written) ? glob : `**/${glob}`;
    return [anywhere, `${anywhere}/**`];
  });
  const matches = picomatch(spellings, { dot: true, nocase: true });
  // A glob's star does not cross a line break, which a path may hold.
  return (path) => matches(path.replace(/[\r\n\u2028\u2029]/g, ' '));
}

/** A backslash may be a Windows separator, and parentheses may be part of a folder's name. */
function readingsOf(glob: string): string[] {
  return [glob, glob.replaceAll('\\', '/').replace(/[()]/g, '\\$&')];
}

export function pathsGate(
  pull: Pick<PullRequest, 'files' | 'fileCount' | 'unread'> & { oldNames?: string[] },
  isHeld: (path: string) => boolean,
): GateAnswer {
  const held = [...pull.files.map(({ path }) => path), ...(pull.oldNames ?? [])].filter(isHeld);
  if (held.length > 0) return refuse(`It touches ${listOf(held)}, which only a person may merge.`, MERGE_BY_HAND);
  if (pull.unread.includes('files')) {
    return unknown(`GitHub lists only ${pull.files.length} of its ${pull.fileCount} files.`, MERGE_BY_HAND);
  }
  const renames = pull.files.filter(({ change }) => change === 'renamed').length;
  if (renames > 0 && !pull.oldNames) {
    return { ...wait('The old names of renamed files are checked last.', 'The other gates.'), next: 'read-renames' };
  }
  if (renames > (pull.oldNames?.length ?? 0)) {
    return unknown('GitHub did not give the old name of each renamed file.', MERGE_BY_HAND);
  }
  return pass('It touches no workflow, policy or sensitive path.');
}
