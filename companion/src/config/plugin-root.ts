import { realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** A path in the plugin folder that this process runs from. Every entry point is a file in its `dist`. */
export function pluginPath(...names: string[]): string {
  return join(realpathSync(process.argv[1] ?? '.'), '..', '..', ...names);
}

/** The bundles in this folder are named by their content, so every new build changes it. */
export function buildStamp(): string {
  return String(statSync(pluginPath('dist', 'cli'), { throwIfNoEntry: false })?.ctimeMs);
}
