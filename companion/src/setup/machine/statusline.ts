import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { configPath } from '../../base/config/config.ts';
import { claudeFolder } from '../../base/config/data-folder.ts';
import { asRecord, asText } from '../../base/files/json.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { isOlder } from '../../base/versions.ts';
import { callsStatuslineOf } from '../../session/statusline/commands.ts';
import { installed } from '../launcher/find-plugin.ts';
import { locatorPath, posixCommand } from '../launcher/shells.ts';
import { settingsPath } from './claude-files.ts';
import type { PendingFiles } from './draft.ts';
import { probe } from './programs.ts';
import { readRecord } from './record.ts';

/** `command` keeps the user's own too, and installs yah's command even where the mod could draw the line. */
export const STATUSLINE_CHOICES = ['keep', 'replace', 'skip', 'command'] as const;
export type StatuslineChoice = (typeof STATUSLINE_CHOICES)[number];

/** The oldest Claude Code that the mod has been seen to work in. */
const OLDEST_WITH_MOD = '2.1.358';

export const callsOwnStatusline = (command: string) => callsStatuslineOf(pluginPath(), command);

/** Whether the installed plugin has the mod, and the installed Claude Code can run it. */
export async function hasMod(): Promise<boolean> {
  const [plugin] = installed(claudeFolder());
  if (!plugin || !existsSync(join(plugin, 'dist', 'mod.mjs'))) return false;
  const version = String((await probe(['claude', '--version'])).stdout).match(/\d+\.\d+\.\d+/)?.[0];
  return version !== undefined && !isOlder(version, OLDEST_WITH_MOD);
}

export const savedStatusline = (draft: PendingFiles, file = settingsPath()) =>
  asText(draft.setting(file, ['statusLine', 'command']));

/** The user's own statusline, if that is what Claude Code runs. */
export function foreignStatusline(draft: PendingFiles): string | undefined {
  const command = savedStatusline(draft);
  return command && !callsOwnStatusline(command) ? command : undefined;
}

/** Where the mod can draw the line. `chosen` is absent when the user has said nothing of the statusline this time. */
export function useMod(draft: PendingFiles, chosen: StatuslineChoice | undefined, node: string[]): void {
  const saved = savedStatusline(draft);
  const isOwn = saved !== undefined && callsOwnStatusline(saved);
  // An earlier choice of no line, or of the command, stands.
  const wasOff = draft.setting(configPath(), ['statusline']) === false;
  const choice = chosen ?? (!wasOff ? 'keep' : isOwn ? 'command' : 'skip');
  draft.set(configPath(), ['statusline'], choice === 'skip' || choice === 'command' ? false : undefined);
  if (choice === 'command' || (isOwn && isBuiltOn(saved))) {
    addStatusline(draft, choice, node);
    return;
  }
  const kept = isOwn ? asText(draft.setting(configPath(), ['statusline_command'])) : saved;
  if (kept && choice !== 'replace') draft.set(settingsPath(), ['statusLine', 'command'], kept);
  else if (saved) draft.set(settingsPath(), ['statusLine'], undefined);
  if (isOwn) draft.set(configPath(), ['statusline_command'], undefined);
  if (choice !== 'skip') draft.notes.push("The plugin draws yah's statusline itself, under any of your own.");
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
  if (foreign && choice !== 'replace') draft.notes.push("Your statusline stays, and yah's line goes under it.");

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
