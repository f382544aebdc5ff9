// The plugin that a slice loads. It has yah's name, so it takes the place of the installed one, whose other skills and
// hooks are for a person at the keyboard. No setting hides a plugin's skills.
import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { dataPath } from '../../base/config/data-folder.ts';
import { readIfPresent } from '../../base/files/read.ts';
import { writeAtomically } from '../../base/files/write.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { splitFrontMatter } from '../../base/text/front-matter.ts';
import { posixWord } from '../../base/text/shell.ts';
import { digest } from '../../proof/store.ts';

const SKILL = 'skills/resume/SKILL.md';
const COPIED = ['.claude-plugin/plugin.json', 'agents/scout.md'];
const GO = 'Do the JOB in the latest brief. Finish as "Your slice" says, with a YAH-RESULT line.\n';

/** By default it is a copy of parts of the driver's own plugin, so that the two have the same version. */
export const slicePluginPath = (source = pluginPath()) => dataPath('slice-plugins', digest(resolve(source)));

/** Answers with the text of /yah:resume. That goes in the system prompt, where every slice reads it from the cache. */
export function writeSlicePlugin(source = pluginPath()): string {
  const read = (name: string) => readIfPresent(join(source, name))?.replaceAll('\r\n', '\n');
  const skill = read(SKILL);
  const { body } = splitFrontMatter(skill ?? '');
  const files = {
    ...Object.fromEntries(COPIED.map((name) => [name, read(name)])),
    [SKILL]: skill && `${skill.slice(0, skill.length - body.length)}${GO}`,
    'bin/yah': `#!/bin/sh\nexec ${posixWord(resolve(source, 'bin', 'yah'))} "$@"\n`,
    'bin/yah.cmd': `@"${resolve(source, 'bin', 'yah.cmd')}" %*\r\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    const path = join(slicePluginPath(source), name);
    if (!text || readIfPresent(path) === text) continue;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically(path, text, { mode: 0o700, fsync: false });
  }
  return body;
}
