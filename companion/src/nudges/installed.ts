import { dirname, join, resolve, sep } from 'node:path';
import { asRecord, asText } from '../files/json.ts';
import { readJsonIfSound } from '../files/read.ts';

/** Whether this process runs from a version in Claude Code's plugin cache that an update has replaced. */
export function isOutdated(): boolean {
  // The path as Claude Code spelt it, links and all, which is how its record spells it too.
  const running = resolve(process.argv[1] ?? '.', '..', '..');
  const cacheAt = running.lastIndexOf(`${sep}plugins${sep}cache${sep}`);
  if (cacheAt < 0) return false;
  const record = asRecord(readJsonIfSound(join(running.slice(0, cacheAt), 'plugins', 'installed_plugins.json')));
  const installs = Object.values(asRecord(record?.plugins) ?? {}).flat();
  const folders = installs.map((install) => resolve(asText(asRecord(install)?.installPath) ?? sep));
  return !folders.includes(running) && folders.some((folder) => dirname(folder) === dirname(running));
}
