import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join, resolve, sep } from 'node:path';
import which from 'which';
import { pluginPath } from '../../base/config/plugin-root.ts';
import { readIfPresent } from '../../base/files/read.ts';
import { writeAtomically } from '../../base/files/write.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { askGit, recordsIn } from '../../base/git/git.ts';
import { denyList } from './deny-list.ts';
import { folderOf } from './git-hooks.ts';
import { stampOf } from './never-commit.ts';
import { RAILS_FOLDER, saveRules, takeRefusals } from './rails-folder.ts';
import { hookScript, NOT_RAILS, wrapperScript } from './scripts.ts';

// Always forwarded, so that one installed in the middle of a slice runs too.
const USUAL_HOOKS = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
  commit-msg post-commit pre-rebase post-checkout post-merge pre-push post-rewrite pre-auto-gc sendemail-validate
  pre-receive update post-receive post-update p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit`;
// Forwarded where the repository has them. The first two run on nearly every command; the others change what git does.
const COSTLY_HOOKS = ['reference-transaction', 'post-index-change', 'push-to-checkout', 'proc-receive'];

interface RailsRequest {
  protectedBranches: string[];
  /** Paths from the top of the repository. */
  neverCommit: string[];
  /** Paths that stay out of commits until they are written again. */
  litter?: string[];
  /** The folder of the bundles. */
  dist?: string;
  /** The environment that `Rails.env` will be laid over. */
  inherited?: NodeJS.ProcessEnv;
}

export type Rails = ReturnType<typeof prepareRails>;

/** Everything that keeps a slice, or a verification, from pushing or committing what it must not. */
export function prepareRails(checkout: Checkout, request: RailsRequest) {
  const { protectedBranches, neverCommit, litter = [], dist = pluginPath('dist'), inherited = process.env } = request;
  // In the working tree's own git folder, so slices in other working trees have their own rules.
  const folder = forGit(join(checkout.gitDir, RAILS_FOLDER));
  const bin = resolve(folder, 'bin');
  const searchPath = (inherited.PATH ?? '').split(delimiter).filter((entry) => entry !== bin);
  const paths = {
    folder,
    git: forGit(which.sync('git', { path: searchPath.join(delimiter) })),
    checker: forGit(join(dist, 'git-hook.cjs')),
    scope: `${folder}/scope.gitconfig`,
    scopeIndex: Number(inherited.GIT_CONFIG_COUNT) || 0,
  };

  const urls = remoteUrls(checkout);
  const remoteFolders = urls.flatMap((url) => folderOf(url, checkout.mainRoot) ?? []);
  const ownFolders = [realpathSync.native(checkout.commonDir), ...remoteFolders];
  const stamped = litter.map((path): [string, string] => [path, stampOf(checkout.root, path).stamp]);
  saveRules(folder, { protectedBranches, neverCommit, litter: stamped, ownFolders });
  install(paths.scope, scopeConfig(checkout, urls));
  install(`${folder}/hooks.gitconfig`, `[core]\nhooksPath = ${configText(`${folder}/hooks`)}\n[yah]\nrails = true\n`);
  install(join(bin, 'git'), wrapperScript(paths));
  const hook = hookScript(paths, [...neverCommit, ...litter]);
  for (const name of hookNames(checkout)) install(join(folder, 'hooks', name), hook);

  return {
    env: {
      YAH_PROTECTED_BRANCHES: protectedBranches.join(' '),
      PATH: [bin, ...searchPath].join(delimiter),
      GIT_CONFIG_COUNT: String(paths.scopeIndex + 1),
      [`GIT_CONFIG_KEY_${paths.scopeIndex}`]: 'include.path',
      [`GIT_CONFIG_VALUE_${paths.scopeIndex}`]: paths.scope,
    } as Record<string, string>,
    ...describeRails(protectedBranches, dist),
    /** What the pre-push hook and the wrapper refused since the last call. */
    takeRefusedPushes: () => takeRefusals(folder),
  };
}

/** The part of the rails that goes on a session's command line. It writes nothing, so a dry run can show it. */
export function describeRails(protectedBranches: string[], dist = pluginPath('dist')) {
  const guard = { type: 'command', command: process.execPath, args: [join(dist, 'push-guard.cjs')], timeout: 60 };
  const hooks = [{ ...guard, onFailure: 'block' }];
  return {
    disallowedTools: denyList(protectedBranches),
    settings: {
      // A repository's own settings could otherwise turn the guard off.
      disableAllHooks: false,
      hooks: { PreToolUse: ['Bash|PowerShell', '^mcp__.*merge_pull_request$'].map((matcher) => ({ matcher, hooks })) },
    },
  };
}

function remoteUrls({ root }: Checkout): string[] {
  const settings = recordsIn(askGit(root, ['config', '-z', '--get-regexp', String.raw`^remote\..*\.(push)?url$`]));
  // The listing has the same URLs after `insteadOf`, which is how the hook is told them.
  const listed = askGit(root, ['remote', '--verbose'])?.matchAll(/\t(.*) \((?:fetch|push)\)/g) ?? [];
  const rewritten = [...listed].map(([, url = '']) => url);
  return [...new Set([...settings.map((setting) => setting.slice(setting.indexOf('\n') + 1)), ...rewritten])];
}

/** Turns the hooks on in this repository, its working trees and other clones of its remotes, but in no scratch one. */
function scopeConfig({ commonDir }: Checkout, urls: string[]): string {
  const literal = (text: string) => text.replace(/[\\*?[]/g, '\\$&');
  const gitDir = literal(forGit(realpathSync.native(commonDir)));
  const clones = urls.filter((url) => /^\/|:/.test(url)).map((url) => `hasconfig:remote.*.url:${literal(url)}`);
  return [`gitdir/i:${gitDir}`, `gitdir/i:${gitDir}/`, ...clones]
    .map((condition) => `[includeIf ${configText(condition)}]\npath = hooks.gitconfig\n`)
    .join('');
}

function hookNames({ root, commonDir }: Checkout): string[] {
  const configured = askGit(root, ['config', '--type=path', '--get', 'core.hooksPath', NOT_RAILS])?.trimEnd();
  const own = resolve(root, configured ?? join(commonDir, 'hooks'));
  return [...USUAL_HOOKS.split(/\s+/), ...COSTLY_HOOKS.filter((name) => existsSync(join(own, name)))];
}

/** In one step, since a process left by an earlier slice may be running the old text. */
function install(path: string, text: string): void {
  if (readIfPresent(path) !== text) writeAtomically(path, text, { mode: 0o700, fsync: false });
}

const forGit = (path: string) => path.replaceAll(sep, '/');
const configText = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
