// Setup copies this to bin/ in the data folder, and the shell's `yah` runs the copy.
import { join } from 'node:path';
import { writeAll } from '../base/hook-io.ts';
import { findEntry } from '../setup/launcher/find-plugin.ts';

/** Setup defines it above the copy. */
declare const SET_UP_FROM: string;

const entry = findEntry('yah.cjs', SET_UP_FROM, join(__dirname, '..', '..'));
if (entry) {
  process.argv[1] = entry;
  require(entry);
} else {
  writeAll(2, "yah is no longer installed. Install the plugin again, or delete yah's block in your shell's rc file.\n");
  process.exitCode = 127;
}
