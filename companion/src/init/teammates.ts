// The two optional files that bring yah to everyone who opens the repository in Claude Code.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { newlineOf } from '../../../action/src/map/markers.ts';
import { withSection } from '../../../action/src/map/section.ts';
import { asRecord } from '../files/json.ts';
import { MARKETPLACE } from '../launcher/find-plugin.ts';
import { Refusal } from '../refusal.ts';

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
- End a task with \`/yah:wrap\`. Do not merge, force push or push to the trunk.`;

export function withInstructions(text: string): string {
  const edited = withSection(text, 'instructions', INSTRUCTIONS);
  return edited === text || edited.endsWith('\n') || !edited.startsWith(text) ? edited : edited + newlineOf(text);
}

/** Adds the marketplace and the plugin where they are missing. A choice that the file already makes stands. */
export function withPluginEnabled(text: string, repository: string): string {
  const settings = text.trim() === '' ? '{}\n' : text;
  const errors: ParseError[] = [];
  const present = asRecord(parse(settings, errors, { allowTrailingComma: true }));
  const [error] = errors;
  if (error) {
    const line = settings.slice(0, error.offset).split('\n').length;
    throw unusable(`:${line} is not valid JSON (${printParseErrorCode(error.error)})`);
  }
  if (!present) throw unusable(' is not a JSON object');

  const indent = settings.match(/^[ \t]+(?=")/m)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length, eol: newlineOf(settings) };
  const entries = [
    ['extraKnownMarketplaces', MARKETPLACE, { source: { source: 'github', repo: repository } }],
    ['enabledPlugins', `yah@${MARKETPLACE}`, true],
  ] as const;
  return entries.reduce((edited, [group, key, value]) => {
    const members = group in present ? asRecord(present[group]) : {};
    if (!members) throw unusable(`: ${group} is not an object`);
    return key in members ? edited : applyEdits(edited, modify(edited, [group, key], value, { formattingOptions }));
  }, settings);
}

function unusable(problem: string): Refusal {
  return new Refusal(`${SETTINGS_PATH}${problem}. Nothing was written. Fix it, or pass --no-plugin.`);
}
