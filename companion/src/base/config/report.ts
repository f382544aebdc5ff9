import { existsSync, rmSync } from 'node:fs';
import { writeCache } from '../files/cache.ts';
import { readJsonIfSound } from '../files/read.ts';
import { configPath } from './config.ts';
import { dataPath } from './data-folder.ts';
import type { ConfigProblem } from './settings.ts';

/** A message about the problems that the person has not been told of. One that is fixed and comes back is new. */
export function reportOnce(problems: ConfigProblem[]): string | undefined {
  const file = dataPath('config-reported.json');
  if (problems.length === 0) {
    if (existsSync(file)) rmSync(file, { force: true });
    return undefined;
  }
  const reported = [readJsonIfSound(file) ?? []].flat();
  const messages = problems.map(({ message }) => message);
  const fresh = messages.filter((message) => !reported.includes(message));
  if (fresh.length > 0 || reported.length !== messages.length) writeCache(file, messages);
  return fresh.length > 0 ? `${configPath()}: ${fresh.join('; ')}. Defaults apply until that is fixed.` : undefined;
}
