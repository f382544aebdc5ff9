import { realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const COMMANDS_BUNDLE = 'commands.cjs';

/** A path in the plugin folder that this process runs from. Every entry point is a file in its `dist`. */
export function pluginPath(...names: string[]): string {
  return join(realpathSync(process.argv[1] ?? '.'), '..', '..', ...names);
}

/** Every new build or install changes it. */
export function buildStamp(): string {
  return String(statSync(pluginPath('dist', COMMANDS_BUNDLE), { throwIfNoEntry: false })?.ctimeMs);
}
