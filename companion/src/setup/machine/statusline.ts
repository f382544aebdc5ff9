import { configPath } from '../../base/config/config.ts';
import { asRecord, asText } from '../../base/files/json.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { locatorPath, posixCommand } from '../launcher/shells.ts';
import { settingsPath } from './claude-files.ts';
import type { PendingFiles } from './draft.ts';
import { readRecord } from './record.ts';

export type StatuslineChoice = 'keep' | 'replace' | 'skip';

/** In the data folder, the plugin cache or the marketplace's clone, where the first yah kept a Python script. */
const OWN_SCRIPT = /you-are-here\/(?:bin|scripts|plugin\/dist|yah\/[^/]+\/(?:dist|scripts))\/statusline\.(?:cjs|py)/;

export function callsOwnStatusline(command: string): boolean {
  const slashed = (text: string) => text.replaceAll('\\', '/');
  return OWN_SCRIPT.test(slashed(command)) || slashed(command).includes(slashed(pluginPath('dist', 'statusline.cjs')));
}

export const savedStatusline = (draft: PendingFiles, file = settingsPath()) =>
  asText(draft.setting(file, ['statusLine', 'command']));

/** The user's own statusline, if that is what Claude Code runs. */
export function foreignStatusline(draft: PendingFiles): string | undefined {
  const command = savedStatusline(draft);
  return command && !callsOwnStatusline(command) ? command : undefined;
}

export function addStatusline(draft: PendingFiles, choice: StatuslineChoice, node: string[]): void {
  if (choice === 'skip') return;
  const command = posixCommand([...node, locatorPath('statusline')]);
  const saved = savedStatusline(draft);
  if (saved && saved !== command && isBuiltOn(saved)) {
    draft.notes.push("Your statusline already calls yah's, so it stays as it is.");
    return;
  }

  // The kept command is saved before the one that calls it, in case setup is stopped in between.
  const foreign = foreignStatusline(draft);
  if (choice === 'replace') draft.set(configPath(), ['statusline_command'], undefined);
  else if (foreign) draft.set(configPath(), ['statusline_command'], foreign);
  if (foreign && choice === 'keep') draft.notes.push("Your statusline stays, and yah's line goes under it.");

  if (asRecord(draft.setting(settingsPath(), ['statusLine']))?.type === 'command' && saved) {
    draft.set(settingsPath(), ['statusLine', 'command'], command);
  } else draft.set(settingsPath(), ['statusLine'], { type: 'command', command });
}

/** Whether the user has put yah's statusline into a longer command, or given it settings of their own. */
function isBuiltOn(command: string): boolean {
  const isRecorded = readRecord().changes.some(({ after }) => after?.includes(JSON.stringify(command)));
  const unquoted = command.replace(/"[^"]*"|'[^']*'/g, '');
  return callsOwnStatusline(command) && !isRecorded && /[|;&=]/.test(unquoted);
}
