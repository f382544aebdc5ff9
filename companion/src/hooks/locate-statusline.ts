// Setup copies this to bin/ in the data folder, and names the copy in Claude Code's settings.

import { join } from 'node:path';
import { asRecord, asText } from '../base/files/json.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { keptStatuslineOptions } from '../session/statusline/commands.ts';
import { findEntry } from '../setup/launcher/find-plugin.ts';

/** Setup defines it above the copy. */
declare const SET_UP_FROM: string;

const entry = findEntry('statusline.cjs', SET_UP_FROM, join(__dirname, '..', '..'));
if (entry) {
  process.argv[1] = entry;
  require(entry);
} else if (!process.env.YAH_WRAPPED_STATUSLINE) {
  // The plugin was removed with setup left in place. The statusline that the user kept must not go with it.
  const kept = asText(asRecord(readJsonIfSound(join(__dirname, '..', 'config.json')))?.statusline_command);
  if (kept)
    process.getBuiltinModule('node:child_process').spawnSync(kept, { ...keptStatuslineOptions(), stdio: 'inherit' });
}
