// A real bare repository, read and written in process: a spawn would cost more than a whole request does.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import { treeEntries } from './trees.ts';

// Pushes are unpacked and nothing is ever packed, so that every object and ref is one plain file.
const config = `[core]
repositoryformatversion = 0
bare = true
hooksPath = hooks
[receive]
unpackLimit = 100000000
autogc = false
[gc]
auto = 0
[maintenance]
auto = false
`;

const idsIn = (text: string) => text.match(/[0-9a-f]{40}/g) ?? [];

/**
 * With `inMemory`, an object reaches the disk only when git itself is asked about it, and no ref ever does. Nobody can
 * push to such a repository or fetch from it, and many stand-ins can share it.
 */
export function createBareRepository(dir: string, defaultBranch: string, env, { inMemory = false } = {}) {
  for (const folder of ['objects', 'refs/heads', 'hooks']) mkdirSync(join(dir, folder), { recursive: true });
  writeFileSync(join(dir, 'HEAD'), `ref: refs/heads/${defaultBranch}\n`);
  writeFileSync(join(dir, 'config'), config);

  const objects = new Map();
  const unsaved = new Set();
  const remembered = new Map();
  const pathOf = (oid) => join(dir, 'objects', oid.slice(0, 2), oid.slice(2));
  const stored = ({ type, body }) => Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);

  /** Writes the object to the disk, with all that it refers to. */
  function save(oid: string) {
    if (!unsaved.delete(oid)) return;
    const { type, body } = objects.get(oid);
    if (type === 'commit') for (const other of idsIn(body.toString())) save(other);
    if (type === 'tree' && inMemory) for (const entry of treeEntries(git, oid)) save(entry.oid);
    if (existsSync(pathOf(oid))) return;
    mkdirSync(dirname(pathOf(oid)), { recursive: true });
    writeFileSync(pathOf(oid), deflateSync(stored({ type, body }), { level: 1 }));
  }

  const git = {
    dir,
    inMemory,
    /** The object's `{ type, body }`, if there is one. */
    read(oid: string) {
      if (!objects.has(oid) && /^[0-9a-f]{40}$/.test(oid) && existsSync(pathOf(oid))) {
        const raw = inflateSync(readFileSync(pathOf(oid)));
        objects.set(oid, { type: raw.toString('latin1', 0, raw.indexOf(' ')), body: raw.subarray(raw.indexOf(0) + 1) });
      }
      return objects.get(oid);
    },
    write(type: string, body: Buffer) {
      const oid = createHash('sha1').update(stored({ type, body })).digest('hex');
      if (objects.has(oid)) return oid;
      objects.set(oid, { type, body });
      unsaved.add(oid);
      if (!inMemory) save(oid);
      return oid;
    },
    /** Objects never change, so neither does an answer about them. */
    once(key: string, compute) {
      if (!remembered.has(key)) remembered.set(key, compute());
      return remembered.get(key);
    },
    /** Runs git itself. Its exit code 1 means "no", and is no failure. */
    run(...args: string[]): string {
      for (const oid of idsIn(args.join(' '))) save(oid);
      const { status, stdout, stderr } = spawnSync('git', ['--git-dir', dir, ...args], { env, maxBuffer: Infinity });
      if (status !== 0 && status !== 1) throw new Error(`git ${args.join(' ')}: ${stderr}`);
      return stdout.toString();
    },
  };
  return git;
}
