// The `yah` that each shell gets. A program cannot change its parent's folder, so `yah open` leaves the project's
// path in the file that YAH_FOLDER_FILE names, and the function goes there afterwards.

import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve } from 'node:path';
import { dataPath } from '../../base/config/data-folder.ts';
import { writeCache } from '../../base/files/cache.ts';
import { pluginPath } from '../../base/plugin-files.ts';
import { singleQuoted } from '../../base/text/shell.ts';
import { COMPLETION_SCRIPTS } from './completion-scripts.ts';

/** The settings and the shell name these two small scripts, whose paths never change. Each finds yah and runs it. */
const LOCATORS = ['statusline', 'yah'] as const;

export const locatorPath = (name: (typeof LOCATORS)[number]) => resolve(dataPath('bin', `${name}.cjs`));

export function installLocators(): void {
  for (const name of LOCATORS) {
    const script = readFileSync(pluginPath('dist', `locate-${name}.cjs`), 'utf8');
    writeCache(locatorPath(name), `const SET_UP_FROM = ${JSON.stringify(pluginPath())};\n${script}`);
  }
}

export const SHELLS = ['bash', 'zsh', 'fish', 'powershell', 'cmd'] as const;
export type Shell = (typeof SHELLS)[number];

const CMD_HEADER = '@rem Written by yah setup.';
const PLAIN_WORD = /^[\w./:+-]+$/;

export const isOwnCmdScript = (text: string) => text.startsWith(CMD_HEADER);

/** Double quotes where they will do, since PowerShell reads those too, and may be what runs a statusline. */
export function posixCommand(words: string[]): string {
  const quote = (word: string) => {
    if (PLAIN_WORD.test(word)) return word;
    return /["$`\\!]/.test(word) ? singleQuoted(word) : `"${word}"`;
  };
  return words.map((word) => quote(process.platform === 'win32' ? word.replaceAll('\\', '/') : word)).join(' ');
}

export function launcherFor(shell: Shell, node: string[]): string {
  const words = [...node, locatorPath('yah')];
  if (shell === 'cmd') return `${CMD_HEADER}\r\n@${words.map(cmdWord).join(' ')} %*\r\n`;
  const functionOf = { bash: posixFunction, zsh: posixFunction, fish: fishFunction, powershell: powershellFunction };
  return `${functionOf[shell](words, resolve(dataPath('folder-')))}\n${COMPLETION_SCRIPTS[shell]}`;
}

function posixFunction(words: string[], note: string): string {
  return `function yah {
  local note=${posixCommand([note])}$$ code=0
  YAH_FOLDER_FILE="$note" command ${posixCommand(words)} "$@" || code=$?
  if [ -f "$note" ]; then cd -- "$(<"$note")"; command rm -f -- "$note"; fi
  return $code
}`;
}

function fishFunction(words: string[], note: string): string {
  const quote = (word: string) => (PLAIN_WORD.test(word) ? word : `'${word.replace(/['\\]/g, '\\$&')}'`);
  return `function yah
  set -lx YAH_FOLDER_FILE ${quote(note)}$fish_pid
  command ${words.map(quote).join(' ')} $argv
  set -l code $status
  if test -f $YAH_FOLDER_FILE; cd (cat $YAH_FOLDER_FILE); command rm -f $YAH_FOLDER_FILE; end
  return $code
end`;
}

function powershellFunction(words: string[], note: string): string {
  const command = `& ${words.map(powershellWord).join(' ')} @args`;
  return `function yah {
  $note = $env:YAH_FOLDER_FILE = ${powershellWord(note)} + $PID
  try { if ($MyInvocation.ExpectingInput) { $input | ${command} } else { ${command} } }
  finally { $env:YAH_FOLDER_FILE = $null }
  if (Test-Path -LiteralPath $note) { Set-Location -LiteralPath ([IO.File]::ReadAllText($note)); [IO.File]::Delete($note) }
}`;
}

function powershellWord(word: string): string {
  // PowerShell takes typographic quotes for plain ones.
  const quote = (text: string) => `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;
  const inHome = belowHome(word);
  return inHome ? `(Join-Path $HOME ${quote(inHome)})` : quote(word);
}

function cmdWord(word: string): string {
  const inHome = belowHome(word);
  return `"${inHome ? '%USERPROFILE%\\' : ''}${(inHome ?? word).replaceAll('%', '%%')}"`;
}

/** Windows shells read a script in a legacy code page, so a home folder with accents must not be spelt out. */
function belowHome(word: string): string | undefined {
  const path = isAbsolute(word) ? relative(homedir(), word) : '..';
  return path.startsWith('..') || isAbsolute(path) ? undefined : path;
}
