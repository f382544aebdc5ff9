// What limits a session. All of it is in the session's environment and settings, so the person's own are unchanged.

import { realpathSync, rmSync } from 'node:fs';
import { delimiter, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import which from 'which';
import { envInClaudeSettings } from '../../base/config/claude-settings.ts';
import { quietly } from '../../base/errors.ts';
import { isWithin } from '../../base/files/paths.ts';
import { readIfPresent } from '../../base/files/read.ts';
import { writeAtomically } from '../../base/files/write.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { askGit, recordsIn } from '../../base/git/git.ts';
import { hasLinkedWorktrees } from '../../base/git/worktrees.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { configText } from '../../base/text/shell.ts';
import {
  CREDENTIAL_FILES,
  hiddenPaths,
  NO_CREDENTIALS_CONFIG,
  sandboxSettings,
  withoutCredentials,
} from './credentials.ts';
import { ghWrapperScript, gitWrapperScript, remoteHelperScript } from './scripts.ts';

const GUARD_FOLDER = 'yah-guard';

export interface GuardRequest {
  /** The person's checkout. */
  checkout?: Checkout;
  protectedBranches: string[];
  /** Turns Claude Code's sandbox on. */
  sandbox?: boolean;
  /** The folder of the bundles. */
  dist?: string;
  /** The environment that the guard's will be laid over. */
  inherited?: NodeJS.ProcessEnv;
}

export type Guard = ReturnType<typeof guardSession>;

/** Everything that keeps a session or a check in `clone` from pushing, from GitHub, and from the person's checkout. */
export function guardSession(clone: Checkout, request: GuardRequest) {
  const folder = join(clone.gitDir, GUARD_FOLDER);
  const { env, settings, offLimits } = describeGuard(clone.root, request, folder);
  const { checkout = clone, protectedBranches } = request;
  const find = (program: string) => which.sync(program, { path: withoutGuards(env.PATH ?? ''), nothrow: true });
  const urls = remoteUrls(checkout);
  const facts = {
    git: forGit(find('git') ?? 'git is missing'),
    pushConfig: forGit(join(folder, 'pushes.gitconfig')),
    pushConfigIndex: Number(env.GIT_CONFIG_COUNT) - 1,
    refusals: forGit(join(folder, 'refused')),
    protectedBranches,
    clone: forGit(clone.root),
    checkoutFolders: foldersOf(request.checkout).map(forGit),
    remoteFolders: urls.flatMap((url) => foldersAt(url, checkout.mainRoot)).map(forGit),
  };
  const gh = find('gh');
  const files = {
    // Git takes the longest match, so each remote's whole URL is listed to outrank any pushInsteadOf of the person's.
    'pushes.gitconfig': ['', ...urls]
      .map((url) => `[url ${configText(`yah::${url}`)}]\npushInsteadOf = ${configText(url)}\n`)
      .join(''),
    'credentials.gitconfig': NO_CREDENTIALS_CONFIG,
    'bin/git': gitWrapperScript(facts),
    'bin/git-remote-yah': remoteHelperScript(facts),
    ...(gh && { 'bin/gh': ghWrapperScript(forGit(gh)) }),
  };
  for (const [name, text] of Object.entries(files)) {
    // In one step, since a process left by an earlier slice may be running the old text.
    const path = join(folder, name);
    if (readIfPresent(path) !== text) writeAtomically(path, text, { mode: 0o700, fsync: false });
  }

  return {
    env,
    settings,
    offLimits,
    /** The forbidden pushes that scripts have tried since the last call. */
    takeRefusedPushes(): string[] {
      const reasons = readIfPresent(facts.refusals)?.split('\n').filter(Boolean) ?? [];
      rmSync(facts.refusals, { force: true });
      return reasons;
    },
  };
}

/** The environment and settings of a session in `root`. It writes nothing, so a dry run can show them. */
export function describeGuard(root: string, request: GuardRequest, folder = join(root, '.git', GUARD_FOLDER)) {
  const { checkout, protectedBranches, dist = pluginPath('dist'), inherited = process.env } = request;
  const folders = foldersOf(checkout);
  const fromSettings = envInClaudeSettings(checkout?.root ?? root, root);
  const behindWrappers = (path = '') => `${join(folder, 'bin')}${delimiter}${withoutGuards(path)}`;
  const first = Number(inherited.GIT_CONFIG_COUNT) || 0;
  const includes = ['credentials', 'pushes'].flatMap((name, index) => [
    [`GIT_CONFIG_KEY_${first + index}`, 'include.path'],
    [`GIT_CONFIG_VALUE_${first + index}`, forGit(join(folder, `${name}.gitconfig`))],
  ]);
  const env: NodeJS.ProcessEnv = {
    ...withoutCredentials([inherited, fromSettings], folder),
    ...Object.fromEntries(includes),
    GIT_CONFIG_COUNT: String(first + 2),
    PATH: behindWrappers(inherited.PATH),
    YAH_PROTECTED_BRANCHES: protectedBranches.join(' '),
    YAH_CHECKOUT: JSON.stringify(folders),
    YAH_CLONE: root,
  };
  // Claude Code lays `env` from its settings over the environment, and these settings outrank the person's.
  const restored = Object.keys(env)
    .filter((name) => name in fromSettings)
    .map((name) => [name, name === 'PATH' ? behindWrappers(fromSettings.PATH) : (env[name] ?? '')]);

  // A rule cannot make an exception for a clone inside the folder, so there the hook judges edits too.
  const byRule = folders.filter((each) => !isWithin(each, root));
  const tools = `Bash|PowerShell${byRule.length < folders.length ? '|Write|Edit|NotebookEdit' : ''}`;
  const args = [join(dist, 'push-guard.cjs')];
  const hooks = [{ type: 'command', command: process.execPath, args, timeout: 60, onFailure: 'block' }];
  const deny = [
    // The hook reads commands as bash.
    'PowerShell',
    ...byRule.map((each) => `Edit(${rulePath(each)}/**)`),
    ...CREDENTIAL_FILES.map((path) => `Read(${path})`),
  ];
  const settings = {
    // A repository's own settings could otherwise turn the guard off.
    disableAllHooks: false,
    hooks: { PreToolUse: [tools, '^mcp__.*merge_pull_request$'].map((matcher) => ({ matcher, hooks })) },
    permissions: { deny },
    env: Object.fromEntries(restored) as Record<string, string>,
    ...(request.sandbox && { sandbox: sandboxSettings() }),
  };
  /** The same limits, for an agent that takes them as paths. */
  const offLimits = { readOnly: folders, unreadable: hiddenPaths(request.sandbox) };
  return { env, settings, offLimits };
}

/** The real paths of a repository's working trees and of its git folder. */
function foldersOf(checkout: Checkout | undefined): string[] {
  if (!checkout) return [];
  const listed = hasLinkedWorktrees(checkout) ? askGit(checkout.root, ['worktree', 'list', '--porcelain']) : '';
  const trees = listed?.match(/(?<=^worktree ).*/gm) ?? [];
  const folders = [...new Set([checkout.root, ...trees, checkout.commonDir].flatMap(realPath))];
  return folders.filter((each) => !folders.some((other) => other !== each && isWithin(other, each)));
}

function remoteUrls({ root }: Checkout): string[] {
  const keys = String.raw`^(remote|submodule)\..*\.(push)?url$`;
  const written = recordsIn(askGit(root, ['config', '-z', '--get-regexp', keys]));
  // The listing has the same URLs after `insteadOf`.
  const rewritten = askGit(root, ['remote', '--verbose'])?.match(/(?<=\t).*(?= \(fetch\))/g) ?? [];
  return [...new Set([...written.map((setting) => setting.slice(setting.indexOf('\n') + 1)), ...rewritten])];
}

function foldersAt(url: string, from: string): string[] {
  const path = resolve(from, quietly(() => fileURLToPath(url)) ?? url);
  return [path, `${path}.git`].flatMap(realPath);
}

/** In a permission rule an absolute path starts with two slashes, and is a pattern as in .gitignore. */
function rulePath(folder: string): string {
  const posix = forGit(folder).replace(/^([a-z]):/i, (_, drive) => `/${drive.toLowerCase()}`);
  return `/${posix.replace(/[\\*?[\]]/g, '\\$&')}`;
}

const realPath = (path: string) => quietly(() => realpathSync.native(path)) ?? [];
const withoutGuards = (path: string) =>
  path
    .split(delimiter)
    .filter((entry) => !entry.endsWith(join(GUARD_FOLDER, 'bin')))
    .join(delimiter);
const forGit = (path: string) => path.replaceAll(sep, '/');
