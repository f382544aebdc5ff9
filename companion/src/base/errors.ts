/** An expected failure. Its message says what happened and what to do next, and is all that the user sees. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly exitCode = 1,
  ) {
    super(message);
  }
}

const FULL = 'Free some space, and try again.';
const DISK_FAULTS: Record<string, [problem: string, fix: string]> = {
  ENOSPC: ['the disk is full', FULL],
  EDQUOT: ['your disk quota is used up', FULL],
  EFBIG: ['it is past the limit on file size', 'Raise `ulimit -f`, and try again.'],
  EROFS: ['the disk is read-only', 'Make it writable, and try again.'],
  EACCES: ['permission is denied', 'Check the owner and mode of it and of its folder.'],
};

export function messageOf(error: unknown): string {
  return error instanceof Error ? (diskFault(error) ?? error.message) : String(error);
}

function diskFault({ code = '', syscall = '', path = 'a file' }: NodeJS.ErrnoException): string | undefined {
  if (code === 'ENOENT' && (syscall === 'uv_cwd' || path === '.'))
    return 'The folder that you are in has been removed. Go to another.';
  // On a read-only disk, Node's recursive mkdir reports ENOENT.
  if (code === 'ENOENT' && syscall === 'mkdir') return `Could not create ${path}. Check that its folder is writable.`;
  const [problem, fix] = DISK_FAULTS[code] ?? [];
  const verb = code === 'EACCES' ? 'use' : 'write';
  return problem && !/^(spawn|connect|listen)/.test(syscall)
    ? `Could not ${verb} ${path}: ${problem} (${code}). ${fix}`
    : undefined;
}

/** How a run ends. The steps that it shares with the commands refuse with the same codes. */
export const EXIT = {
  done: 0,
  broke: 1,
  needsYou: 2,
  stalled: 3,
  capped: 4,
  refused: 5,
  pullEnded: 6,
  week: 7,
  merged: 8,
  appetite: 9,
  interrupted: 130,
} as const;

/** For displays and their caches: a full disk or an unreadable file costs its own part, and not the whole. */
export function quietly<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
