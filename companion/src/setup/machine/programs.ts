// Tries the programs that setup is about to rely on.

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { runCodex } from '../../agents/codex.ts';
import { readConfig } from '../../base/config/config.ts';
import { Refusal } from '../../base/errors.ts';
import { expandHome } from '../../base/files/paths.ts';
import { withScratchFolder } from '../../base/files/write.ts';
import { isOlder } from '../../base/versions.ts';

const OLDEST_NODE = '20.20';
const CODEX_PATIENCE_MS = 120_000;

/** Runs a program that should answer at once. Never rejects. */
export function probe([program = '', ...args]: string[], options: { cwd?: string; input?: string } = {}) {
  return execa(program, args, { input: '', ...options, reject: false, timeout: 30_000 });
}

/** `--node` is the path of a program, which may hold spaces, or else a command of several words. */
export function nodeCommand(given: string, cwd: string): string[] {
  const path = resolve(cwd, expandHome(given));
  return /[\\/]/.test(given) && existsSync(path) ? [path] : given.trim().split(/\s+/);
}

/** What is wrong with this way of starting Node, if anything. */
export async function faultOfNode(node: string[]): Promise<string | undefined> {
  const version = String((await probe([...node, '--version'])).stdout).match(/^v(\d+\.\d+\.\d+)/m)?.[1];
  if (!version) return `\`${node.join(' ')}\` does not start Node.`;
  return isOlder(version, OLDEST_NODE)
    ? `\`${node.join(' ')}\` is Node ${version}, and yah needs ${OLDEST_NODE} or newer.`
    : undefined;
}

/** What keeps Claude Code's sandbox from starting on this machine, if anything. macOS has all that it needs. */
export async function faultOfSandbox(): Promise<string | undefined> {
  if (process.platform === 'win32') return "Claude Code's sandbox does not run on Windows. Use WSL 2.";
  if (process.platform !== 'linux') return undefined;
  const missing = ['bwrap', 'socat'].filter((program) => !which.sync(program, { nothrow: true }));
  if (missing.length > 0)
    return `The sandbox needs ${missing.join(' and ')}. Install the packages bubblewrap and socat.`;
  // Containers, and Ubuntu's AppArmor rules, can forbid the namespaces that it makes.
  const { failed, stderr } = await probe(['bwrap', '--ro-bind', '/', '/', '--unshare-net', 'true']);
  return failed ? `bwrap may not make a sandbox here (${String(stderr).trim().split('\n')[0]}).` : undefined;
}

export async function faultOfCodexLogin(): Promise<string | undefined> {
  if (!which.sync('codex', { nothrow: true })) return 'codex is not on PATH. Run `npm install -g @openai/codex`.';
  return (await probe(['codex', 'login', 'status'])).failed ? 'codex is not signed in. Run `codex login`.' : undefined;
}

/** Refuses unless the configured model answers through a signed-in codex. */
export async function tryCodex(): Promise<void> {
  const fault = await faultOfCodexLogin();
  if (fault) throw new Refusal(`${fault} Nothing was written.`);
  const terms = { id: randomUUID(), budgetUsd: 0, timeoutMs: CODEX_PATIENCE_MS, idleMs: CODEX_PATIENCE_MS };
  const call = { prompt: 'Reply with the one word: ready', args: ['-c', 'web_search="disabled"'] };
  const settings = { ...readConfig(), codex_effort: 'low' };
  const { ending } = await withScratchFolder((cwd) => runCodex({ ...call, cwd }, terms, settings));
  if (ending.kind === 'answered') return;
  throw new Refusal(
    `${settings.codex_model} did not answer, so nothing was written. Check your plan, or codex_model in config.json.\n${ending.reason}`,
  );
}

/** On Windows, Claude Code runs hooks in Git Bash, which it finds beside git. */
export function findGitBash(): string | undefined {
  const git = dirname(which.sync('git', { nothrow: true }) ?? '.');
  const places = [process.env.CLAUDE_CODE_GIT_BASH_PATH, ...['..', '../..'].map((up) => join(git, up, 'bin/bash.exe'))];
  return places.find((path) => path && existsSync(path));
}

export const lacksGitBash = () => process.platform === 'win32' && !findGitBash();
