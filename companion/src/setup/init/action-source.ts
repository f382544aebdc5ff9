// Where the Action comes from. yah is installed from git, so that repository is the one to use.

import { basename, join } from 'node:path';
import { claudeFolder } from '../../base/config/data-folder.ts';
import { asRecord, asText } from '../../base/files/json.ts';
import { readJsonIfSound } from '../../base/files/read.ts';
import { findCheckout } from '../../base/git/checkout.ts';
import { tryGit } from '../../base/git/git.ts';
import { findTrunk } from '../../base/git/trunk.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { MARKETPLACE } from '../launcher/find-plugin.ts';

export const ACTION_FORMS = 'owner/repo@ref, such as acme/you-are-here@v1';

export function parseAction(action: string): { repository: string; ref: string } | undefined {
  const [, repository, ref] = action.match(/^(\w[\w-]*\/[\w.-]+)(?:\/[\w./-]+)?@(\w[\w./+-]*)$/) ?? [];
  return repository && ref ? { repository, ref } : undefined;
}

export function isAction(action: string): boolean {
  return parseAction(action) !== undefined || /^\.\/[\w./-]*$/.test(action);
}

/** The GitHub repository and commit that this copy of yah came from, or those of Claude Code's clone of the marketplace. */
export async function installedAction(): Promise<string | undefined> {
  const own = pluginPath('..');
  return (
    (await actionIn(own)) ??
    actionFromNpm(own) ??
    actionIn(join(claudeFolder(), 'plugins', 'marketplaces', MARKETPLACE))
  );
}

const repositoryAt = (url: string) => url.trim().match(/[@/]github\.com[:/](.+?)(?:\.git)?\/?$/)?.[1];

/** npm records a package's source for a project's install and for npx, but not for a global install. */
function actionFromNpm(folder: string): string | undefined {
  const { packages } = asRecord(readJsonIfSound(join(folder, '..', '.package-lock.json'))) ?? {};
  const entry = asRecord(asRecord(packages)?.[`node_modules/${basename(folder)}`]);
  const [url = '', commit = ''] = asText(entry?.resolved)?.split('#') ?? [];
  const action = `${repositoryAt(url) ?? ''}@${commit}`;
  return isAction(action) ? action : undefined;
}

async function actionIn(folder: string): Promise<string | undefined> {
  const checkout = findCheckout(folder);
  // A copy under node_modules or a tracked home folder is inside some other repository.
  if (!checkout || findCheckout(join(folder, '..'))?.root === checkout.root) return undefined;
  const url = await tryGit(checkout.root, ['config', 'remote.origin.url']);
  const repository = repositoryAt(url.stdout);
  const trunk = repository && (await findTrunk(checkout));
  if (!trunk) return undefined;
  // Local commits are not on GitHub for a runner to fetch.
  const pushed = await tryGit(checkout.root, ['merge-base', 'HEAD', trunk.ref]);
  const action = `${repository}@${pushed.stdout.trim()}`;
  return isAction(action) ? action : undefined;
}
