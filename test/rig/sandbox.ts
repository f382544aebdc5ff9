// A throwaway machine: its own HOME and config, and an environment built from nothing.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { projectPath } from './project.ts';

const onWindows = process.platform === 'win32';

/** The pinned `claude` and `codex`, this Node, git and the system's own programs. Nothing else from the machine's PATH. */
function searchPath(bin: string) {
  if (onWindows) {
    const claude = projectPath('node_modules/@anthropic-ai/claude-code/bin');
    const git = dirname(which.sync('git'));
    const system = join(process.env.SystemRoot, 'System32');
    return [bin, claude, projectPath('node_modules/.bin'), dirname(process.execPath), git, system];
  }
  for (const name of ['claude', 'codex']) symlinkSync(projectPath('node_modules/.bin', name), join(bin, name));
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of ['git', 'npm']) symlinkSync(which.sync(name), join(bin, name));
  return [bin, '/usr/bin', '/bin'];
}

/** A background refresh can outlive its test and write a file meanwhile. Node's own retries do not look for new ones. */
export function removeFolder(path: string, tries = 5) {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 2 });
  } catch (error) {
    if (tries === 1) throw error;
    removeFolder(path, tries - 1);
  }
}

/** Call `remove()` when done; in a test, `sandboxForTest` does. */
export function createSandbox({ homeName = 'home' } = {}) {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'yah-')));
  const [home, bin, temp] = [homeName, 'bin', 'tmp'].map((name) => join(root, name));
  for (const folder of [home, bin, temp]) mkdirSync(folder);
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = yah tests\nemail = tests@example.invalid\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n',
  );

  /** Tests add to this, and every later process gets the additions. */
  const env: Record<string, string> = {
    PATH: searchPath(bin).join(delimiter),
    HOME: home,
    TMPDIR: temp,
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    CLAUDE_CODE_TMPDIR: temp,
    XDG_RUNTIME_DIR: temp,
    CODEX_HOME: join(home, '.codex'),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    // A run asks systemd to keep the machine awake, and must not reach the real one.
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${join(temp, 'no-bus')}`,
    GIT_CONFIG_NOSYSTEM: '1',
    npm_config_update_notifier: 'false',
    npm_config_offline: 'true',
    ...(onWindows && { USERPROFILE: home, TEMP: temp, SystemRoot: process.env.SystemRoot, PATHEXT: '.EXE;.CMD' }),
  };

  /** Starts a program. Never rejects: look at `exitCode`, `stdout`, `stderr` or `all`. */
  const run = (file: string, args: string[], options = {}) =>
    execa(file, args, {
      cwd: root,
      reject: false,
      all: true,
      ...('input' in options ? {} : { stdin: 'ignore' }),
      ...options,
      extendEnv: false,
      env: { ...env, ...options.env },
    });

  /** Shorthands for working in one folder. */
  const at = (path: string) => ({
    path,
    run: (file: string, args: string[], options = {}) => run(file, args, { cwd: path, ...options }),
    yah: (args: string[], options = {}) =>
      run(process.execPath, [projectPath('plugin/dist/yah.cjs'), ...args], { cwd: path, ...options }),
    /** Runs `plugin/dist/<name>.cjs` with `input` as JSON on stdin. */
    hook: (name: string, input: unknown, options = {}) =>
      run(process.execPath, [projectPath(`plugin/dist/${name}.cjs`)], {
        cwd: path,
        input: JSON.stringify(input),
        ...options,
      }),
    git: async (...args: string[]) => (await run('git', args, { cwd: path, reject: true })).stdout,
    read: (file: string) => readFileSync(resolve(path, file), 'utf8'),
    write(files: Record<string, string | Buffer>) {
      for (const [file, content] of Object.entries(files)) {
        mkdirSync(dirname(resolve(path, file)), { recursive: true });
        writeFileSync(resolve(path, file), content);
      }
    },
    /** Writes and commits `files`, and returns the commit. */
    async commit(files: Record<string, string | Buffer>, message = `Change ${Object.keys(files)[0]}`) {
      this.write(files);
      await this.git('add', '--', ...Object.keys(files));
      await this.git('commit', '--quiet', '--allow-empty', '--message', message);
      return this.git('rev-parse', 'HEAD');
    },
  });

  return {
    root,
    home,
    bin,
    env,
    run,
    at,
    data: at(join(env.CLAUDE_CONFIG_DIR, 'you-are-here')),
    /** A repository on `main` with `files` in its first commit. */
    async repo(files: Record<string, string | Buffer> = { 'README.md': '# Shop\n' }, name = 'shop') {
      const repo = at(join(root, name));
      await run('git', ['init', '--quiet', repo.path], { reject: true });
      await repo.commit(files, 'Start the project');
      return repo;
    },
    /** Makes one more of the machine's programs available, for the tools suite. */
    install: (program: string) => symlinkSync(which.sync(program), join(bin, program)),
    remove: () => removeFolder(root),
  };
}
