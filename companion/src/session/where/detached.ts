import { type ChildProcess, spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { pluginPath } from '../../base/plugin-files.ts';

/** Starts one of the plugin's bundles as a process that outlives this one. It only fills caches, so it may fail. */
export function startDetached(bundle: string, args: string[]): ChildProcess {
  // Not in the checkout, since Windows will not remove a folder that a process is in.
  const options = { cwd: tmpdir(), detached: true, stdio: 'ignore', windowsHide: true } as const;
  return spawn(process.execPath, [pluginPath('dist', bundle), ...args], options).on('error', () => {});
}
