// The two optional files that bring yah to everyone who opens the repository in Claude Code.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { newlineOf } from '../../../../action/src/map/markers.ts';
import { withSection } from '../../../../action/src/map/section.ts';
import { Refusal } from '../../base/errors.ts';
import { printSetting, readSetting, withSetting } from '../../base/text/json-edit.ts';
import { MARKETPLACE } from '../launcher/find-plugin.ts';

export const SETTINGS_PATH = '.claude/settings.json';

/** Claude Code reads AGENTS.md only where there is no CLAUDE.md, so a new CLAUDE.md would hide the project's rules. */
export function instructionsFile(root: string): string {
  const files = ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md', '.claude/AGENTS.md'];
  return files.find((file) => existsSync(join(root, file))) ?? 'CLAUDE.md';
}

// Every session pays for these lines, so they say only what a model would otherwise get wrong.
const INSTRUCTIONS = `## yah

- Work here lands as stacked pull requests, one for each phase of a plan. \`yah where\` shows the plan, phase and next step.
- \`yah context "<task>"\` lists the files to read, and \`yah verify\` runs the checks that a change needs.
- End a task with \`/yah:wrap\`, unless \`yah run\` started the session. Do not merge, force push or push to the trunk.`;

export function withInstructions(text: string): string {
  const edited = withSection(text, 'instructions', INSTRUCTIONS);
  return edited === text || edited.endsWith('\n') || !edited.startsWith(text) ? edited : edited + newlineOf(text);
}

/** Adds the marketplace and the plugin where they are missing. A choice that the file already makes stands. */
export function withPluginEnabled(text: string, repository: string): string {
  const entries = [
    ['extraKnownMarketplaces', MARKETPLACE, { source: { source: 'github', repo: repository } }],
    ['enabledPlugins', `yah@${MARKETPLACE}`, true],
  ] as const;
  try {
    return entries.reduce(
      (edited, [group, key, value]) => withDefault(withDefault(edited, [group], {}), [group, key], value),
      text,
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(`${SETTINGS_PATH}: ${error.message}. Nothing was written. Fix it, or pass --no-plugin.`);
  }
}

function withDefault(text: string, key: string[], value: unknown): string {
  return readSetting(text, key) === undefined ? withSetting(text, key, printSetting(text, key, value)) : text;
}
