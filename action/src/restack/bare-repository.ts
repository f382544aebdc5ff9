// The Action's own repository: bare, temporary, and made only when git is first asked something.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GitProblem, type Objects, SCRATCH_IDENTITY } from './objects.ts';

const TIMEOUT_MS = 5 * 60_000;

interface Origin {
  url: string;
  token: string;
  env?: NodeJS.ProcessEnv;
}

export function openBareRepository({ url, token, env = process.env }: Origin): Objects & { remove(): void } {
  let folder: string | undefined;

  function run(args: string[], accepted: unknown[]): Promise<Buffer> {
    folder ??= create(url, token, env.RUNNER_TEMP || env.TMPDIR || tmpdir());
    const settings = {
      cwd: folder,
      env: { ...env, ...SCRATCH_IDENTITY, GIT_DIR: folder, GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' },
      encoding: 'buffer',
      maxBuffer: Infinity,
      timeout: TIMEOUT_MS,
    } as const;
    return new Promise((resolve, reject) => {
      execFile('git', args, settings, (error, stdout, stderr) => {
        // A fetch of missing files that fails also ends with 1, and prints no answer.
        if (!error || (accepted.includes(error.code) && !stderr.includes('fatal:'))) resolve(stdout);
        else reject(new GitProblem(explain(error.code, stderr.toString().trim() || error.message)));
      }).stdin?.end();
    });
  }

  return {
    git: (args) => run(args, [1]),
    remote: (args) => run(args, []),
    remove: () => folder && rmSync(folder, { recursive: true, force: true, maxRetries: 3 }),
  };
}

/**
 * The token goes in a private file, where no list of processes shows it. Files are fetched only when a merge needs
 * them.
 */
function create(url: string, token: string, parent: string): string {
  const folder = mkdtempSync(join(parent, 'yah-objects-'));
  const login = Buffer.from(`x-access-token:${token}`).toString('base64');
  const config = `[core]
  repositoryformatversion = 1
  bare = true
  hooksPath = no-hooks
[remote "origin"]
  url = ${JSON.stringify(url)}
  promisor = true
  partialCloneFilter = blob:none
[http]
  extraHeader = Authorization: Basic ${login}
`;
  for (const name of ['objects', 'refs']) mkdirSync(join(folder, name));
  writeFileSync(join(folder, 'HEAD'), 'ref: refs/heads/none\n');
  writeFileSync(join(folder, 'config'), config, { mode: 0o600 });
  return folder;
}

function explain(code: unknown, message: string): string {
  if (code === 'ENOENT') return 'git is not installed on the runner.';
  return /^(fatal|usage):.*/m.exec(message)?.[0] ?? message.slice(0, 200);
}
