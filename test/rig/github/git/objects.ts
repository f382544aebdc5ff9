// A real bare repository, read and written in process: a spawn would cost more than a whole request does.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';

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

export function createBareRepository(dir: string, defaultBranch: string, env) {
  for (const folder of ['objects', 'refs/heads', 'hooks']) mkdirSync(join(dir, folder), { recursive: true });
  writeFileSync(join(dir, 'HEAD'), `ref: refs/heads/${defaultBranch}\n`);
  writeFileSync(join(dir, 'config'), config);

  const objects = new Map();
  const remembered = new Map();
  const pathOf = (oid) => join(dir, 'objects', oid.slice(0, 2), oid.slice(2));

  return {
    dir,
    /** The object's `{ type, body }`, if there is one. */
    read(oid: string) {
      if (!objects.has(oid) && /^[0-9a-f]{40}$/.test(oid) && existsSync(pathOf(oid))) {
        const raw = inflateSync(readFileSync(pathOf(oid)));
        objects.set(oid, { type: raw.toString('latin1', 0, raw.indexOf(' ')), body: raw.subarray(raw.indexOf(0) + 1) });
      }
      return objects.get(oid);
    },
    write(type: string, body: Buffer) {
      const raw = Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);
      const oid = createHash('sha1').update(raw).digest('hex');
      if (!objects.has(oid) && !existsSync(pathOf(oid))) {
        mkdirSync(dirname(pathOf(oid)), { recursive: true });
        writeFileSync(pathOf(oid), deflateSync(raw, { level: 1 }));
      }
      objects.set(oid, { type, body });
      return oid;
    },
    /** Objects never change, so neither does an answer about them. */
    once(key: string, compute) {
      if (!remembered.has(key)) remembered.set(key, compute());
      return remembered.get(key);
    },
    run: (...args: string[]) =>
      execFileSync('git', ['--git-dir', dir, ...args], { env, encoding: 'utf8', stdio: 'pipe' }),
  };
}
