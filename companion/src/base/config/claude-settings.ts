import { homedir } from 'node:os';
import { join } from 'node:path';
import { asRecord, parseJson } from '../files/json.ts';
import { skimTextIfPresent } from '../files/text.ts';
import { quietly } from '../quietly.ts';
import { claudeFolder } from './data-folder.ts';

/** The variables under `env` in Claude Code's settings for these projects. It lays them over its own environment. */
export function envInClaudeSettings(...projects: string[]): Record<string, string> {
  const files = [
    join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
    join(claudeFolder(), 'settings.json'),
    ...projects.flatMap((root) => ['settings.json', 'settings.local.json'].map((name) => join(root, '.claude', name))),
  ];
  const entries = files.flatMap((path) => {
    const settings = asRecord(parseJson(quietly(() => skimTextIfPresent(path, Infinity)) ?? ''));
    return Object.entries(asRecord(settings?.env) ?? {});
  });
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}
