// Where the Action comes from. yah is installed from git, so that repository is the one to use.

import { join } from 'node:path';
import { claudeFolder } from '../config/data-folder.ts';
import { pluginPath } from '../config/plugin-root.ts';
import { findCheckout } from '../git/checkout.ts';
import { tryGit } from '../git/git.ts';
import { findTrunk } from '../git/trunk.ts';
import { MARKETPLACE } from '../launcher/find-plugin.ts';

export const ACTION_FORMS = 'owner/repo@ref, such as acme/you-are-here@v1';

export function parseAction(action: string): { repository: string; ref: string } | undefined {
  const [, repository, ref] = action.match(/^(\w[\w-]*\/[\w.-]+)(?:\/[\w./-]+)?@(\w[\w./+-]*)$/) ?? [];
  return repository && ref ? { repository, ref } : undefined;
}

export function isAction(action: string): boolean {
  return parseAction(action) !== undefined || /^\.\/[\w./-]*$/.test(action);
}

/** The GitHub repository and commit of the clone that yah runs from, or of Claude Code's clone of the marketplace. */
export async function installedAction(): Promise<string | undefined> {
  return (await actionIn(pluginPath('..'))) ?? actionIn(join(claudeFolder(), 'plugins', 'marketplaces', MARKETPLACE));
}

async function actionIn(folder: string): Promise<string | undefined> {
  const checkout = findCheckout(folder);
  // A copy under node_modules or a tracked home folder is inside some other repository.
  if (!checkout || findCheckout(join(folder, '..'))?.root === checkout.root) return undefined;
  const url = await tryGit(checkout.root, ['config', 'remote.origin.url']);
  const repository = url.stdout.trim().match(/[@/]github\.com[:/](.+?)(?:\.git)?\/?$/)?.[1];
  const trunk = repository && (await findTrunk(checkout));
  if (!trunk) return undefined;
  // Local commits are not on GitHub for a runner to fetch.
  const pushed = await tryGit(checkout.root, ['merge-base', 'HEAD', trunk.ref]);
  const action = `${repository}@${pushed.stdout.trim()}`;
  return isAction(action) ? action : undefined;
}
