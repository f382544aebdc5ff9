// From what the user asked for to the changes that it takes.
import { configPath } from '../../base/config/config.ts';
import type { Tier } from '../../base/config/settings.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import { readTextIfPresent } from '../../base/files/text.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { isOwnCmdScript, launcherFor } from '../launcher/shells.ts';
import type { StartupFile } from '../launcher/startup-file.ts';
import { marked } from './block-text.ts';
import { ownMarketplace, settingsPath } from './claude-files.ts';
import { PendingFiles } from './draft.ts';
import { addStatusline, type StatuslineChoice, useMod } from './statusline.ts';

export interface Wishes {
  /** The command that starts Node. */
  node: string[];
  statusline: StatuslineChoice;
  /** Set when the statusline is to be set up and the mod can draw it. `chosen` is the user's own word, if any. */
  mod?: { chosen?: StatuslineChoice };
  tier?: Tier;
  launcher?: StartupFile;
  /** The file to add RULES.md to. */
  rules?: string;
  ultracode?: boolean;
  autoUpdate?: boolean;
  autoMerge?: boolean;
  sandbox?: boolean;
  codex?: boolean;
}

export const needsLocators = ({ statusline, launcher }: Wishes) => statusline !== 'skip' || launcher !== undefined;

export function draftSetup(wishes: Wishes): PendingFiles {
  const draft = new PendingFiles();
  if (wishes.tier) draft.set(configPath(), ['tier'], wishes.tier);
  if (wishes.autoMerge) draft.set(configPath(), ['auto_merge'], true);
  if (wishes.sandbox) draft.set(configPath(), ['sandbox'], true);
  if (wishes.codex) draft.set(configPath(), ['codex'], true);
  if (wishes.mod) useMod(draft, wishes.mod.chosen, wishes.node);
  else addStatusline(draft, wishes.statusline, wishes.node);
  if (wishes.ultracode) {
    draft.set(configPath(), ['ultracode'], true);
    draft.set(settingsPath(), ['ultracode'], true);
    draft.set(settingsPath(), ['workflowSizeGuideline'], 'medium');
  }
  if (wishes.autoUpdate) addAutoUpdate(draft);
  if (wishes.launcher) addLauncher(draft, wishes.launcher, wishes.node);
  if (wishes.rules) addRules(draft, wishes.rules);
  return draft;
}

function addAutoUpdate(draft: PendingFiles): void {
  const { name, source } = ownMarketplace();
  const entry = ['extraKnownMarketplaces', name];
  if (draft.setting(settingsPath(), entry) !== undefined) draft.set(settingsPath(), [...entry, 'autoUpdate'], true);
  else if (source) draft.set(settingsPath(), entry, { source, autoUpdate: true });
  else {
    throw new Refusal(
      `Claude Code has no marketplace ${name} to update. Nothing was written. Add it with /plugin marketplace add.`,
    );
  }
}

function addLauncher(draft: PendingFiles, { path, shell }: StartupFile, node: string[]): void {
  const script = launcherFor(shell, node);
  try {
    if (shell === 'cmd') {
      const present = draft.read({ file: path, part: 'whole' });
      if (present?.trim() && !isOwnCmdScript(present)) {
        throw new Refusal(`${path} is not yah's. Nothing was written. Name another folder on PATH.`);
      }
      draft.write({ file: path, part: 'whole' }, script);
    } else draft.write({ file: path, part: 'launcher' }, marked('launcher', script));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(`${messageOf(error)}\nOr paste what \`yah setup --launcher ${shell}\` prints:\n\n${script}`);
  }
}

function addRules(draft: PendingFiles, file: string): void {
  const rules = readTextIfPresent(pluginPath('RULES.md'));
  if (!rules) throw new Refusal(`${pluginPath('RULES.md')} is missing. Install the plugin again.`);
  draft.write({ file, part: 'rules' }, marked('rules', rules.replaceAll('\r\n', '\n')));
}
