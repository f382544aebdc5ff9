// The two things that displays and checks do with a process id. Ending a session's whole family is in agents/.

export function isAlive(pid: number): boolean {
  try {
    // Id 0 stands for this process's own group, which always answers.
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** For `spawn`: what `killGroup` needs. On Windows a detached child would get a console window instead of a group. */
export const IN_OWN_GROUP = { detached: process.platform !== 'win32', windowsHide: true };

/** Ends a child that was started `IN_OWN_GROUP`, with all that it started. */
export function killGroup(pid: number | undefined): void {
  if (pid === undefined) return;
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}
