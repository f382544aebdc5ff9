// Gets a clone's dependencies in place: by the policy's command, else as a copy of the person's, else by the lockfile.
import { constants, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cp, lstat, mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { delimiter, dirname, isAbsolute, join, posix, sep } from 'node:path';
import which from 'which';
import { asRecord } from '../base/files/json.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { isFile } from '../base/files/stat.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { git, gitRecords } from '../base/git/git.ts';
import { runShell, type ShellOptions } from '../base/shell.ts';
import { hashOf, listUntracked } from './given.ts';
import { type CloneRecord, cloneAt } from './records.ts';

const NPM_FLAGS = '--no-audit --no-fund';
const NODE = /(^|\/)(node_modules\/|\.yarn\/|\.pnp\.)/;
const PYTHON = /(^|\/)\.?(venv|env)\/$/;

/** Each file that pins dependencies, the command that installs from it, and where that puts them. The first that fits wins. */
const INSTALLERS = [
  { file: 'pnpm-lock.yaml', command: 'pnpm install --frozen-lockfile', makes: NODE },
  { file: 'yarn.lock', command: 'yarn install --frozen-lockfile', makes: NODE },
  { file: 'bun.lock', command: 'bun install --frozen-lockfile', makes: NODE },
  { file: 'bun.lockb', command: 'bun install --frozen-lockfile', makes: NODE },
  { file: 'package-lock.json', command: `npm ci ${NPM_FLAGS}`, makes: NODE },
  { file: 'npm-shrinkwrap.json', command: `npm ci ${NPM_FLAGS}`, makes: NODE },
  { file: 'package.json', command: `npm install --no-package-lock ${NPM_FLAGS}`, makes: NODE },
  { file: 'uv.lock', command: 'uv sync --frozen', makes: PYTHON },
  { file: 'poetry.lock', command: 'poetry install --no-interaction', makes: PYTHON },
  { file: 'Pipfile.lock', command: 'pipenv sync --dev', makes: PYTHON },
  { file: 'Gemfile.lock', command: 'bundle install', makes: /(^|\/)(vendor\/(bundle\/)?|\.bundle\/)$/ },
  { file: 'composer.lock', command: 'composer install --no-interaction', makes: /(^|\/)vendor\/$/ },
  { file: 'mix.lock', command: 'mix deps.get', makes: /(^|\/)deps\/$/ },
];
const OTHER_LOCKFILE = /(^|\/)(requirements[^/]*\.txt|go\.sum|Cargo\.lock|[^/]+\.lockfile|packages\.lock\.json)$/;
const OUTPUT_CHARACTERS = 4_000;

export const isDependencyFolder = (path: string) => INSTALLERS.some(({ makes }) => makes.test(path));

/** The command that installs from the first lockfile that is there. */
export const installerFor = (has: (file: string) => boolean) =>
  INSTALLERS.find(({ file, makes }) => makes === NODE && has(file))?.command;

export interface Installation extends Omit<ShellOptions, 'cwd'> {
  /** The policy's `commands.setup`. */
  setup?: string;
  tracked: Set<string>;
  /** What the person's checkout has that git does not track. */
  theirs: string[];
  say(text: string): void;
}

/** Does nothing while the lockfiles are as they were and all that it made is there. Answers with why it failed, if it did. */
export async function installDependencies(checkout: Checkout, record: CloneRecord, asked: Installation) {
  const { setup, tracked } = asked;
  if (setup === 'off') return undefined;
  const clone = cloneAt(record);
  const theirs = asked.theirs.filter((path) => isInstalledIn(checkout, path));
  const installers = chooseInstallers(clone, tracked, theirs);
  const pins = [...installers.map(({ path }) => path), ...[...tracked].filter((path) => OTHER_LOCKFILE.test(path))];
  const hashIn = ({ root }: Checkout, path: string) => isFile(join(root, path)) && hashOf(join(root, path));
  const from = JSON.stringify([setup ?? theirs, pins.map((path) => hashIn(clone, path))]);
  const isThere = (path: string) => existsSync(join(clone.root, path));
  if (record.installedFrom === from && record.installed.every(isThere)) return undefined;

  const run = async (command: string, folder = '.') => {
    asked.say(`setup in ${record.name}: ${command}`);
    const { exitCode, timedOut, output } = await runShell(command, { ...asked, cwd: join(clone.root, folder) });
    const how = timedOut ? 'ran out of time' : `failed with exit ${exitCode}`;
    return exitCode === 0 ? undefined : `\`${command}\` ${how}:\n${output.trim().slice(-OUTPUT_CHARACTERS)}`;
  };
  const install = async () => {
    if (setup) return run(setup);
    for (const path of theirs) await copyInstalled(checkout, clone, path);
    for (const { path, command, makes } of installers) {
      const isCopied = theirs.some((each) => makes.test(each) && posix.dirname(each) === posix.dirname(path));
      if (isCopied && hashIn(checkout, path) === hashIn(clone, path)) continue;
      // A check that needs the missing program will say so itself.
      const failure = which.sync(command.split(' ')[0] ?? '', { nothrow: true }) && (await run(command, dirname(path)));
      if (failure) return failure;
    }
    return undefined;
  };
  const isNeeded = setup || theirs.length > 0 || installers.length > 0;
  const failure = isNeeded ? await noteWhatItMakes(record, install) : undefined;
  record.installedFrom = failure ? undefined : from;
  return failure;
}

function isInstalledIn({ root }: Checkout, path: string): boolean {
  return PYTHON.test(path) ? existsSync(join(root, path, 'pyvenv.cfg')) : isDependencyFolder(path);
}

/** For the top folder, and for any other with a lockfile that the person has installed from. The rest are fixtures or examples. */
function chooseInstallers({ root }: Checkout, tracked: Set<string>, theirs: string[]) {
  const { dependencies, devDependencies } = asRecord(readJsonIfSound(join(root, 'package.json'))) ?? {};
  const needsPackages = Object.keys({ ...asRecord(dependencies), ...asRecord(devDependencies) }).length > 0;
  return [...new Set(['.', ...theirs.map((path) => posix.dirname(path))])].flatMap((folder) =>
    INSTALLERS.map((installer) => ({ ...installer, path: posix.join(folder, installer.file) }))
      .filter(({ file, path }) => tracked.has(path) && (file !== 'package.json' || (folder === '.' && needsPackages)))
      .filter(({ makes }, index, fitting) => fitting.findIndex((other) => other.makes === makes) === index),
  );
}

/** What setup adds is recorded, to stay out of commits. What it changes in tracked files is undone. */
async function noteWhatItMakes<T>(record: CloneRecord, install: () => Promise<T>): Promise<T> {
  const clone = cloneAt(record);
  const look = () => Promise.all([listUntracked(clone), gitRecords(clone.root, ['ls-files', '-z', '--modified'])]);
  const [untracked, modified] = await look();
  const result = await install();
  const [untrackedNow, modifiedNow] = await look();
  const isSetups = (path: string) =>
    !untracked.includes(path) || record.installed.includes(path) || isInstalledIn(clone, path);
  record.installed = untrackedNow.filter(isSetups);
  const input = modifiedNow.flatMap((path) => (modified.includes(path) ? [] : `${path}\0`)).join('');
  if (input) await git(clone.root, ['checkout-index', '--force', '-z', '--stdin'], { input });
  return result;
}

/** Whatever in the copy leads back to the person's checkout is pointed at the clone, or tests would load their code. */
async function copyInstalled(checkout: Checkout, clone: Checkout, path: string): Promise<void> {
  const [from, to] = [join(checkout.root, path), join(clone.root, path)];
  const filter = async (source: string, copy: string) => {
    const stats = await lstat(source);
    if (!stats.isSymbolicLink()) return stats.isFile() || stats.isDirectory();
    await mkdir(dirname(copy), { recursive: true });
    await symlink(movedInto(checkout, clone, await readlink(source)), copy);
    return false;
  };
  await rm(to, { recursive: true, force: true });
  await cp(from, to, { recursive: true, mode: constants.COPYFILE_FICLONE, filter });
  if (!PYTHON.test(path)) return;
  // A virtual environment has its own path in its scripts, and the project's in an editable install.
  for (const entry of readdirSync(to, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (!entry.isFile() || !/[\\/](bin[\\/][^\\/]+|__editable__[^\\/]*|[^\\/]*\.(pth|egg-link))$/.test(file)) continue;
    const text = readFileSync(file, 'latin1');
    const [theirs, ours] = [checkout.root, clone.root].map((root) => Buffer.from(root).toString('latin1'));
    if (!text.includes('\0'))
      writeFileSync(
        file,
        text.replaceAll(theirs ?? '', () => ours ?? ''),
        'latin1',
      );
  }
}

function movedInto({ root }: Checkout, clone: Checkout, path: string): string {
  const isInside = isAbsolute(path) && `${path}${sep}`.startsWith(`${root}${sep}`);
  return isInside ? clone.root + path.slice(root.length) : path;
}

/** An active virtual environment, or a search path into the checkout, means the clone's copy of it. */
export function pathsInClone(checkout: Checkout, clone: Checkout, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const moved = (path: string) =>
    existsSync(movedInto(checkout, clone, path)) ? movedInto(checkout, clone, path) : path;
  const entries = ['PATH', 'VIRTUAL_ENV', 'PYTHONPATH', 'NODE_PATH'].flatMap((name) => {
    const value = name in env ? env[name] : process.env[name];
    return value ? [[name, value.split(delimiter).map(moved).join(delimiter)]] : [];
  });
  return { ...env, ...Object.fromEntries(entries) };
}
