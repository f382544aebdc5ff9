import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { projectPath } from './project.ts';

const COMMIT = 'f372f70';

/** Unpacks version 0.1.0's plugin from this repository's history, and answers with the path of its CLI. */
export async function firstRelease({ root }): Promise<string> {
  const folder = join(root, 'first-release');
  mkdirSync(folder);
  await execa('git', ['archive', COMMIT, 'plugin'], { cwd: projectPath(), encoding: 'buffer' }).pipe('tar', [
    '-x',
    '-C',
    folder,
  ]);
  return join(folder, 'plugin/dist/yah.cjs');
}
