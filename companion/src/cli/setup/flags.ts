import { resolve } from 'node:path';
import type { Tier } from '../../base/config/settings.ts';
import { expandHome } from '../../base/files/paths.ts';
import type { Shell } from '../../setup/launcher/shells.ts';
import { startupFile } from '../../setup/launcher/startup-file.ts';
import { instructionsPath } from '../../setup/machine/claude-files.ts';
import { nodeCommand } from '../../setup/machine/programs.ts';
import { readRecord } from '../../setup/machine/record.ts';
import type { StatuslineChoice } from '../../setup/machine/statusline.ts';
import type { Wishes } from '../../setup/machine/wishes.ts';
import type { CommonOptions } from '../command.ts';

export interface Flags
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

/** Whether the flags leave it to setup what to do. An opt-in by itself changes its own thing and no other. */
export function isGuided(flags: Flags): boolean {
  const { ultracode, autoUpdate, autoMerge, sandbox, codex, launcher, installLauncher, installRules } = flags;
  return ![ultracode, autoUpdate, autoMerge, sandbox, codex, launcher, installLauncher, installRules].some(Boolean);
}

export async function wishesFrom(flags: Flags): Promise<Wishes> {
  const { tier, ultracode, autoUpdate, autoMerge, sandbox, codex, launcher, installLauncher, installRules, cwd } =
    flags;
  // No shell expands the ~ in --flag=~/file, nor does PowerShell anywhere.
  const pathOf = (given: string | true) => (given === true ? undefined : resolve(cwd, expandHome(given)));
  return {
    ...{ tier, ultracode, autoUpdate, autoMerge, sandbox, codex },
    node: flags.node === undefined ? (readRecord().node ?? ['node']) : nodeCommand(flags.node, cwd),
    statusline: flags.statusline ?? (isGuided(flags) || tier ? 'keep' : 'skip'),
    launcher: installLauncher ? await startupFile({ path: pathOf(installLauncher), shell: launcher }) : undefined,
    rules: installRules ? (pathOf(installRules) ?? instructionsPath()) : undefined,
  };
}
