import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { configPath } from '../../base/config/config.ts';
import { claudeFolder, dataPath } from '../../base/config/data-folder.ts';
import { Refusal } from '../../base/errors.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { cachedAs, installed } from '../../setup/launcher/find-plugin.ts';
import { installLocators, launcherFor } from '../../setup/launcher/shells.ts';
import { applySetup, applyUndo } from '../../setup/machine/apply.ts';
import { marked } from '../../setup/machine/block-text.ts';
import type { PendingFiles } from '../../setup/machine/draft.ts';
import { faultOfNode, faultOfSandbox, lacksGitBash, tryCodex } from '../../setup/machine/programs.ts';
import { describeChanges, readRecord } from '../../setup/machine/record.ts';
import { draftUndo } from '../../setup/machine/undo.ts';
import { draftSetup, needsLocators } from '../../setup/machine/wishes.ts';
import { asLines, notify, print, report } from '../output.ts';
import { canAsk, confirmed, requireTerminal } from '../prompts.ts';
import { interview, isGuided, type SetupFlags, wishesFrom } from './wishes.ts';

export async function dispatch(flags: SetupFlags): Promise<void> {
  if (process.env.YAH_RUN) throw new Refusal("A run's session may not change this machine's setup. Ask the user.");
  if (flags.uninstall) return uninstall(flags);
  return flags.launcher && !flags.installLauncher ? printLauncher(flags) : install(flags);
}

async function install(flags: SetupFlags): Promise<void> {
  const given = await wishesFrom(flags);
  const fault = needsLocators(given) && (await faultOfNode(given.node));
  if (fault) throw new Refusal(`${fault} Put a current Node on PATH, or pass --node <command>.`);
  const wishes = isGuided(flags) && canAsk(flags) ? await interview(given, flags) : given;

  const draft = draftSetup(wishes);
  const accepted = await isAccepted(draft, flags);
  if (accepted && wishes.codex) {
    notify('Trying codex with one small call…');
    await tryCodex();
  }
  const backup = accepted ? await applySetup(wishes, draft) : undefined;
  const hasTier = draft.changes.length === 0 || !isGuided(flags) || draft.setting(configPath(), ['tier']) !== undefined;
  const sandboxFault = wishes.sandbox && (await faultOfSandbox());
  finish(flags, draft, accepted, [
    sandboxFault && `${sandboxFault} No session of a run starts until the sandbox can.`,
    !hasTier && 'No tier is set, so max5 applies. Pass --tier to set yours.',
    /\d+\.\d+|\bv\d+|@\d+/.test(flags.node ?? '') &&
      '--node names one version of Node. Run `yah setup` again if you remove that version.',
    isGuided(flags) &&
      installed(claudeFolder()).length === 0 &&
      "yah's plugin is not installed, and sessions need it. Run `claude plugin install yah --marketplace <its git URL>`.",
    lacksGitBash() && "Git Bash was not found, and yah's hooks need it. Install Git for Windows.",
    accepted && draft.changes.some(({ part }) => part === 'launcher') && 'Start a new shell to get the yah command.',
    backup && `Your settings as they were: ${backup}`,
    accepted && draft.changes.length > 0 && 'Done. yah doctor checks it, and yah setup --uninstall undoes it.',
    accepted && isGuided(flags) && draft.changes.length > 0 && 'Next: run yah init in a repository.',
  ]);
}

async function uninstall(flags: SetupFlags): Promise<void> {
  const draft = draftUndo(readRecord().changes);
  // It only puts back what was there, so with no terminal to ask on, the flag is consent enough.
  const accepted = await isAccepted(draft, { ...flags, yes: !canAsk(flags) });
  if (accepted) await applyUndo(draft);
  finish(flags, draft, accepted, [...(accepted ? whatIsLeft() : [])]);
}

function whatIsLeft(): (string | false)[] {
  const marketplace = installed(claudeFolder()).map(cachedAs)[0]?.marketplace;
  return [
    existsSync(dataPath()) &&
      `yah's data stays in ${dataPath()}. Its run logs can hold secrets; delete it if you like.`,
    marketplace !== undefined && `To remove the plugin too: claude plugin marketplace remove ${marketplace}`,
    basename(pluginPath('..', '..')) === 'node_modules' && 'To remove this command: npm uninstall -g you-are-here',
    'In a repository, delete .github/workflows/yah.yml to turn the Action off, and .git/yah for its caches.',
  ];
}

async function printLauncher({ launcher: shell = 'bash', ...flags }: SetupFlags): Promise<void> {
  if (!isGuided(flags) || flags.tier || flags.statusline) {
    throw new Refusal('--launcher only prints. Pass it alone, or add --install-launcher.');
  }
  const script = launcherFor(shell, (await wishesFrom(flags)).node);
  if (!flags.dryRun) installLocators();
  report(flags, { shell, script }, () => (shell === 'cmd' ? script.trimEnd() : marked('launcher', script)));
}

async function isAccepted({ changes }: PendingFiles, flags: SetupFlags): Promise<boolean> {
  if (!flags.json) print(describeChanges(changes));
  if (flags.dryRun) return false;
  if (flags.yes || changes.length === 0) return true;
  requireTerminal(flags);
  return confirmed('Make these changes?');
}

function finish(
  flags: SetupFlags,
  { changes, notes }: PendingFiles,
  accepted: boolean,
  more: (string | false | undefined)[],
) {
  const outcome = changes.length === 0 ? 'Nothing to change.' : !accepted && 'Nothing was written.';
  const lines = [...notes, outcome, ...more].flatMap((line) => line || []);
  report(flags, { changes, written: accepted && changes.length > 0, notes: lines }, () => asLines(lines));
}
