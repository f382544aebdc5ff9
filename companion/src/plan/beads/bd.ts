// The only code that runs bd.

import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { commandOf } from '../../base/files/program.ts';
import { withoutGitLocation } from '../../base/git/git.ts';

/** bd may first have to start its database server, and the SessionStart hook is ended after 20 seconds. */
const TIMEOUT_MS = 15_000;

export class BdMissing extends Refusal {}

/** Where bd's installers put it. A hook's PATH may lack them. */
function installFolders(): string[] {
  const { LOCALAPPDATA } = process.env;
  const system = LOCALAPPDATA ? [join(LOCALAPPDATA, 'Programs', 'bd')] : ['/opt/homebrew/bin', '/usr/local/bin'];
  return [join(homedir(), '.local', 'bin'), ...system];
}

/** Runs bd with no shell, and answers with its output. Pass text as `--flag=text`, so that it is never a flag. */
export function bd(cwd: string, args: string[]): Promise<string> {
  const PATH = [process.env.PATH, ...installFolders()].filter(Boolean).join(delimiter);
  const env = { ...withoutGitLocation(), PATH };
  const [file, ...leading] = commandOf('bd');
  return new Promise((resolve, reject) => {
    const options = { cwd, env, timeout: TIMEOUT_MS, maxBuffer: Infinity, windowsHide: true };
    execFile(file, [...leading, ...args], options, (error, out, err) => {
      if (!error) return resolve(out);
      if (error.code === 'ENOENT') return reject(new BdMissing('This repository has .beads/, and bd is not on PATH.'));
      const why = error.killed ? `no answer in ${TIMEOUT_MS / 1000} s` : reasonIn(err || out) || `exit ${error.code}`;
      reject(new Refusal(`bd ${args[0]} failed: ${why}.`));
    }).stdin?.end();
  });
}

/** bd prints warnings before its error, and advice after it. */
function reasonIn(output: string): string {
  const lines = output.split('\n').filter((line) => /\w/.test(line));
  const reason = lines.find((line) => /error/i.test(line)) ?? lines[0] ?? '';
  return reason.trim().slice(0, 300).replace(/\.$/, '');
}
