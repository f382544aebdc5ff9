// What the user wants set up, from their flags and their answers. Nothing is written until the changes have been shown.

import { resolve } from 'node:path';
import { select } from '@clack/prompts';
import which from 'which';
import { plainLine } from '../../../../action/src/map/escape.ts';
import { readConfig } from '../../base/config/config.ts';
import type { Tier } from '../../base/config/settings.ts';
import { quietly } from '../../base/errors.ts';
import { expandHome } from '../../base/files/paths.ts';
import type { Shell } from '../../setup/launcher/shells.ts';
import { startupFile } from '../../setup/launcher/startup-file.ts';
import { instructionsPath } from '../../setup/machine/claude-files.ts';
import { PendingFiles } from '../../setup/machine/draft.ts';
import { nodeCommand } from '../../setup/machine/programs.ts';
import { readRecord } from '../../setup/machine/record.ts';
import type { StatuslineChoice } from '../../setup/machine/statusline.ts';
import { foreignStatusline, hasMod } from '../../setup/machine/statusline.ts';
import type { Wishes } from '../../setup/machine/wishes.ts';
import { draftSetup } from '../../setup/machine/wishes.ts';
import type { CommonOptions } from '../command.ts';
import { answer, confirmed } from '../prompts.ts';

export interface SetupFlags
  extends CommonOptions,
    Pick<Wishes, 'ultracode' | 'autoUpdate' | 'autoMerge' | 'sandbox' | 'codex'> {
  tier?: Tier;
  statusline?: StatuslineChoice;
  node?: string;
  launcher?: Shell;
  installLauncher?: string | true;
  installRules?: string | true;
  uninstall?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

/** Whether the flags leave it to setup what to do. A flag that turns one option on changes nothing else. */
export function isGuided(flags: SetupFlags): boolean {
  const { ultracode, autoUpdate, autoMerge, sandbox, codex, launcher, installLauncher, installRules } = flags;
  return ![ultracode, autoUpdate, autoMerge, sandbox, codex, launcher, installLauncher, installRules].some(Boolean);
}

export async function wishesFrom(flags: SetupFlags): Promise<Wishes> {
  const { tier, ultracode, autoUpdate, autoMerge, sandbox, codex, launcher, installLauncher, installRules, cwd } =
    flags;
  // No shell expands the ~ in --flag=~/file, nor does PowerShell anywhere.
  const pathOf = (given: string | true) => (given === true ? undefined : resolve(cwd, expandHome(given)));
  return {
    ...{ tier, ultracode, autoUpdate, autoMerge, sandbox, codex },
    node: flags.node === undefined ? (readRecord().node ?? ['node']) : nodeCommand(flags.node, cwd),
    statusline: flags.statusline ?? (isGuided(flags) || tier ? 'keep' : 'skip'),
    mod: (flags.statusline || isGuided(flags) || tier) && (await hasMod()) ? { chosen: flags.statusline } : undefined,
    launcher: installLauncher ? await startupFile({ path: pathOf(installLauncher), shell: launcher }) : undefined,
    rules: installRules ? (pathOf(installRules) ?? instructionsPath()) : undefined,
  };
}

export async function interview(given: Wishes, flags: SetupFlags): Promise<Wishes> {
  const foreign = foreignStatusline(new PendingFiles());
  const tier = given.tier ?? (await askTier());
  const statusline = foreign && !flags.statusline ? await askStatusline(foreign) : given.statusline;
  const wishes = { ...given, tier, statusline, mod: given.mod && (foreign ? { chosen: statusline } : given.mod) };

  const offer = async (more: Partial<Wishes>, message: string, initialValue = false) => {
    // What is set up already, or cannot be, is not worth a question.
    const changes = quietly(() => draftSetup({ node: given.node, statusline: 'skip', ...more }).changes);
    if (changes?.length && (await confirmed(message, initialValue))) Object.assign(wishes, more);
  };
  if (tier === 'max20') {
    await offer(
      { ultracode: true },
      'Turn on the quality profile? It adds ultracode, a critic and a judge, and spends more.',
    );
  }
  await offer({ autoUpdate: true }, 'Let Claude Code update yah by itself?');
  await offer({ autoMerge: true }, 'Let yah run merge your green phase pull requests?');
  if (process.platform !== 'win32') {
    await offer(
      { sandbox: true },
      "Have a run's sessions work in Claude Code's sandbox? Their commands then reach no network and none of your credentials.",
    );
  }
  if (which.sync('codex', { nothrow: true })) {
    await offer({ codex: true }, 'Send reviews and research to GPT? Setup makes one small codex call first.');
  }
  const launcher = await startupFile({}).catch(() => undefined);
  if (launcher) await offer({ launcher }, `Add the yah command and its completion to ${launcher.path}?`, true);
  await offer({ rules: instructionsPath() }, `Add yah's rules to ${instructionsPath()}? Every turn pays for them.`);
  return wishes;
}

async function askTier(): Promise<Tier> {
  const options = [
    { value: 'pro', label: 'Pro' },
    { value: 'max5', label: 'Max 5x, Team or Enterprise' },
    { value: 'max20', label: 'Max 20x' },
    { value: 'api', label: 'An API key, billed by the token' },
  ] satisfies { value: Tier; label: string }[];
  return answer<Tier>(
    await select({ message: 'Which Claude plan are you on?', options, initialValue: readConfig().tier }),
  );
}

async function askStatusline(command: string): Promise<StatuslineChoice> {
  const options = [
    { value: 'keep', label: "Keep it, and add yah's line under it" },
    { value: 'replace', label: "Replace it with yah's" },
    { value: 'skip', label: "Keep it alone, without yah's" },
  ] satisfies { value: StatuslineChoice; label: string }[];
  return answer<StatuslineChoice>(await select({ message: `You have a statusline: ${plainLine(command)}`, options }));
}
