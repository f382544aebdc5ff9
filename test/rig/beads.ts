// The real `bd`, on a database of the test's own. bd keeps its data in a Dolt server, which neither conda-forge nor
// Debian has. Dolt is MySQL with version control, so MariaDB stands in, behind a relay that makes commits do nothing.
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import { createSandbox } from './sandbox.ts';

const STATEMENTS = new Set([0x03, 0x16]);
const NOTHING_TO_COMMIT = "(SELECT '' table_name, 0 staged, '' status LIMIT 0)";

function withoutDolt(sql: string) {
  if (/^\s*SELECT COUNT\(\*\) FROM dolt_status/.test(sql)) return 'SELECT 0';
  return sql
    .replace(/^\s*(CALL DOLT_\w+|(REPLACE|INSERT) INTO dolt_ignore.*?VALUES\s*)\(/s, 'DO COALESCE(')
    .replace(/FROM dolt_status( s\b)?/, `FROM ${NOTHING_TO_COMMIT} s`)
    .replace("DOLT_HASHOF('HEAD')", "'head'");
}

/** Passes a client's packets on, each statement as MariaDB can take it. */
function relay(client, server) {
  let pending = Buffer.alloc(0);
  client.on('data', (bytes) => {
    pending = Buffer.concat([pending, bytes]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readUIntLE(0, 3)) {
      const head = Buffer.from(pending.subarray(0, 4));
      let body = pending.subarray(4, 4 + head.readUIntLE(0, 3));
      pending = pending.subarray(4 + body.length);
      if (head[3] === 0 && STATEMENTS.has(body[0]))
        body = Buffer.concat([body.subarray(0, 1), Buffer.from(withoutDolt(body.toString('utf8', 1)))]);
      head.writeUIntLE(body.length, 0, 3);
      server.write(Buffer.concat([head, body]));
    }
  });
  server.pipe(client);
  client.on('error', () => {}).on('close', () => server.destroy());
  server.on('error', () => client.destroy());
}

/** bd notes a server's health in /tmp, whatever TMPDIR says. */
export const forgetServer = (port: number) => rmSync(`/tmp/beads-dolt-circuit-127-0-0-1-${port}.json`, { force: true });

export async function startBeadsDatabase() {
  const sandbox = createSandbox();
  const [data, socket] = ['data', 'socket'].map((name) => join(sandbox.root, name));
  mkdirSync(data);
  const mariadb = sandbox.run(which.sync('mariadbd', { path: `${process.env.PATH}:/usr/sbin` }), [
    '--no-defaults',
    `--datadir=${data}`,
    `--socket=${socket}`,
    `--user=${userInfo().username}`,
    '--skip-networking',
    '--skip-grant-tables',
    '--character-set-server=utf8mb4',
    '--collation-server=utf8mb4_bin',
    '--innodb-log-file-size=8M',
    '--innodb-flush-log-at-trx-commit=0',
  ]);
  while (!existsSync(socket)) {
    if (mariadb.exitCode !== null) throw new Error((await mariadb).all);
    await sleep(50);
  }
  const server = createServer((client) => relay(client, connect(socket))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    /** With a port named, bd neither looks for another server nor starts one. It reports only to an OTEL address. */
    env: {
      BEADS_DOLT_SERVER_HOST: '127.0.0.1',
      BEADS_DOLT_SERVER_PORT: String(server.address().port),
      BEADS_DOLT_AUTO_START: '0',
      BD_DISABLE_METRICS: '1',
      DO_NOT_TRACK: '1',
    },
    async close() {
      forgetServer(server.address().port);
      server.close();
      mariadb.kill('SIGKILL');
      await mariadb;
      sandbox.remove();
    },
  };
}
