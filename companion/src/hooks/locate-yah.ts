// Setup copies this to bin/ in the data folder, and the shell's `yah` runs the copy.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeAll } from '../hook-io/hook.ts';
import { findEntry } from '../launcher/find-plugin.ts';

/** Setup defines it above the copy. */
declare const SET_UP_FROM: string;

const entry = findEntry('yah.mjs', SET_UP_FROM, join(__dirname, '..', '..'));
if (entry) {
  process.argv[1] = entry;
  void import(pathToFileURL(entry).href);
} else {
  writeAll(2, "yah is no longer installed. Install the plugin again, or delete yah's block in your shell's rc file.\n");
  process.exitCode = 127;
}
