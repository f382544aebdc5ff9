// Reading and writing all the beads. Each call of bd is a process and a connection, so there are as few as can be.

import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { messageOf, Refusal } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { commandOf } from '../../base/files/program.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { withoutGitLocation } from '../../base/git/git.ts';
import { stampOf } from '../paths.ts';
import { type Bead, createFlags, LIST_ALL, parseBeads, updateFlags } from './bead.ts';
import { type BeadsHome, editMarkPath, signsOfChange } from './folder.ts';

export type Listing =
  { kind: 'listed'; beads: Bead[] } | { kind: 'missing' | 'failed'; problem: string } | { kind: 'turned-off' };

/** How long a listing is reused while the files of `signsOfChange` stay the same. */
const TRUSTED_MS = 10_000;

let last: { key: string; until: number; listing: Promise<Listing> } | undefined;

const keyOf = (checkout: Checkout, { root }: BeadsHome) => `${root} ${stampOf(signsOfChange(checkout))}`;

export async function listBeads(checkout: Checkout, home: BeadsHome, { fresh = false } = {}): Promise<Listing> {
  if (home.turnedOff) return { kind: 'turned-off' };
  const key = keyOf(checkout, home);
  if (!fresh && last?.key === key && Date.now() < last.until) return last.listing;
  const asked = { key, until: Infinity, listing: ask(home) };
  last = asked;
  const listing = await asked.listing;
  asked.until = Date.now() + TRUSTED_MS;
  return listing;
}

async function ask({ root }: BeadsHome): Promise<Listing> {
  try {
    return { kind: 'listed', beads: parseBeads(await bd(root, LIST_ALL)) };
  } catch (error) {
    return { kind: error instanceof BdMissing ? 'missing' : 'failed', problem: messageOf(error) };
  }
}

/** Makes the database go from `before` to `after`, and answers with `after` under the ids that bd gave. */
export async function saveBeads(checkout: Checkout, home: BeadsHome, before: Bead[], after: Bead[]): Promise<Listing> {
  const stored = new Map(before.map((bead) => [bead.id, bead]));
  const created = new Map<string, string>();
  const withIds = (bead: Bead): Bead => ({
    ...bead,
    id: created.get(bead.id) ?? bead.id,
    parent: created.get(bead.parent ?? '') ?? bead.parent,
  });
  let calls = 0;
  const write = (args: string[]) => {
    calls++;
    return bd(home.root, args);
  };
  try {
    for (const bead of after.filter(({ id }) => !stored.has(id))) {
      // bd has no transactions. Until its last phase is there, an epic says that it is not whole.
      const metadata = bead.type === 'epic' ? { ...bead.metadata, incomplete: true } : bead.metadata;
      const draft = { ...withIds(bead), status: 'open', metadata };
      const id = (await write(['create', '--silent', ...createFlags(draft)])).trim().split('\n').at(-1);
      if (!id) throw new Refusal('bd create named no new bead. Run bd doctor.');
      created.set(bead.id, id);
      stored.set(id, draft);
    }
    const epicsLast = after.map(withIds).sort((a, b) => Number(a.type === 'epic') - Number(b.type === 'epic'));
    for (const bead of epicsLast) {
      const flags = updateFlags(stored.get(bead.id) ?? bead, bead);
      if (flags.length === 0) continue;
      // bd 1.3 closes an issue that has open children or blockers only with --force, a flag that older ones lack.
      // `bd close` will not do: it closes the epic along with its last phase, whose pull request is still open.
      await write(['update', bead.id, ...flags]).catch((error) => {
        if (!flags.includes('--status=closed') || !/open child|blocked by|--force/i.test(messageOf(error))) throw error;
        return write(['update', bead.id, ...flags, '--force']);
      });
    }
  } finally {
    if (calls > 0) writeCache(editMarkPath(checkout), String(Date.now()));
  }
  const listing: Listing = { kind: 'listed', beads: after.map(withIds) };
  last = { key: keyOf(checkout, home), until: Date.now() + TRUSTED_MS, listing: Promise.resolve(listing) };
  return listing;
}

/** bd may first have to start its database server, and the SessionStart hook is ended after 20 seconds. */
const TIMEOUT_MS = 15_000;

class BdMissing extends Refusal {}

/** Where bd's installers put it. A hook's PATH may lack them. */
function installFolders(): string[] {
  const { LOCALAPPDATA } = process.env;
  const system = LOCALAPPDATA ? [join(LOCALAPPDATA, 'Programs', 'bd')] : ['/opt/homebrew/bin', '/usr/local/bin'];
  return [join(homedir(), '.local', 'bin'), ...system];
}

/** Runs bd with no shell, and answers with its output. Pass text as `--flag=text`, so that it is never a flag. */
function bd(cwd: string, args: string[]): Promise<string> {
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
