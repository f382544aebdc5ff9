// Which file takes the launcher, and in which shell's language.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { Refusal } from '../../base/errors.ts';
import { isFolder } from '../../base/files/read.ts';
import { SHELLS, type Shell } from './shells.ts';

export interface StartupFile {
  path: string;
  shell: Shell;
}

const BY_NAME: [RegExp, Shell][] = [
  [/\.(cmd|bat)$/i, 'cmd'],
  [/\.ps1$/i, 'powershell'],
  [/\.fish$/, 'fish'],
  [/zsh|zprofile|zlogin/, 'zsh'],
  [/bash/, 'bash'],
];

const LOGIN_FILES = ['.bash_profile', '.bash_login', '.profile'];

function usersShell(): Shell | undefined {
  const name = basename(process.env.SHELL ?? '', '.exe').replace('pwsh', 'powershell');
  return SHELLS.find((shell) => shell === name) ?? (process.platform === 'win32' ? 'powershell' : undefined);
}

export const shellOfFile = (path: string) => BY_NAME.find(([pattern]) => pattern.test(basename(path)))?.[1];

/** What is not given follows from what is, or else from the user's shell. */
export async function startupFile(given: Partial<StartupFile>): Promise<StartupFile> {
  if (given.path && isFolder(given.path)) {
    if (process.platform === 'win32' || given.shell === 'cmd')
      return { path: join(given.path, 'yah.cmd'), shell: 'cmd' };
    throw new Refusal(`${given.path} is a folder. Name your shell's rc file, such as ~/.bashrc.`);
  }
  if (given.path && basename(given.path) === '.profile') {
    throw new Refusal('sh reads .profile too, and the launcher would break it. Name ~/.bashrc or ~/.zshrc.');
  }
  const shell = given.shell ?? (given.path ? (shellOfFile(given.path) ?? usersShell() ?? 'bash') : usersShell());
  if (!shell)
    throw new Refusal(`yah cannot tell which shell you use. Add --launcher with one of ${SHELLS.join(', ')}.`);
  return { shell, path: given.path ?? (await usualFile(shell)) };
}

async function usualFile(shell: Shell): Promise<string> {
  const { ZDOTDIR, XDG_CONFIG_HOME } = process.env;
  const inHome = (name: string) => join(homedir(), name);
  if (shell === 'zsh') return join(ZDOTDIR || homedir(), '.zshrc');
  if (shell === 'fish') return join(XDG_CONFIG_HOME || inHome('.config'), 'fish', 'config.fish');
  if (shell === 'bash') {
    // Terminals on macOS start login shells, which read the first of these that exists, and not .bashrc.
    const [first = '.bash_profile'] = LOGIN_FILES.filter((name) => existsSync(inHome(name)));
    // sh reads .profile too, and a new .bash_profile would hide it.
    return inHome(process.platform === 'darwin' && first !== '.profile' ? first : '.bashrc');
  }
  const found = (shell === 'cmd' ? ['claude'] : ['pwsh', 'powershell'])
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
  if (!found) throw new Refusal(`yah cannot tell where ${shell} would look. Give --install-launcher the file's path.`);
  if (shell === 'cmd') return join(dirname(found), 'yah.cmd');
  const script = '[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); $PROFILE';
  return (await execa(found, ['-NoProfile', '-Command', script], { stdin: 'ignore', timeout: 30_000 })).stdout.trim();
}
