// The settings and the shell name these two small scripts, whose paths never change. Each finds yah and runs it.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { dataPath } from '../../base/config/data-folder.ts';
import { writeCache } from '../../base/files/cache.ts';
import { pluginPath } from '../../base/plugin-files.ts';

const LOCATORS = ['statusline', 'yah'] as const;

export const locatorPath = (name: (typeof LOCATORS)[number]) => resolve(dataPath('bin', `${name}.cjs`));

export function installLocators(): void {
  for (const name of LOCATORS) {
    const script = readFileSync(pluginPath('dist', `locate-${name}.cjs`), 'utf8');
    writeCache(locatorPath(name), `const SET_UP_FROM = ${JSON.stringify(pluginPath())};\n${script}`);
  }
}
