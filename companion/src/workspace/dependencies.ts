// Gets a clone's dependencies in place: by the policy's command, else as a copy of the person's, else by the lockfile.

import { existsSync, rmSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import which from 'which';
import { asRecord } from '../base/files/json.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { listUntracked } from '../base/git/files.ts';
import { git, gitRecords } from '../base/git/git.ts';
import { runShell, type ShellOptions } from '../base/shell.ts';
import { quote } from '../base/text/shell.ts';
import { hashOf } from './copied-files.ts';
import { copyInstalled } from './installed-copy.ts';
import { newRequirements } from './pip.ts';
import { type CloneRecord, cloneAt } from './records.ts';

const NPM_FLAGS = '--no-audit --no-fund';
const NODE = /(^|\/)(node_modules\/|\.yarn\/|\.pnp\.)/;
/** Any folder, if it has a pyvenv.cfg. */
const PYTHON = /(^|\/)[^/]+\/$/;

/** Each file that pins dependencies, the command that installs from it, and where that puts them. The first that fits wins. */
const INSTALLERS = [
  { file: 'pnpm-lock.yaml', command: 'pnpm install --frozen-lockfile', makes: NODE },
  { file: 'yarn.lock', command: 'yarn install --frozen-lockfile', makes: NODE },
  { file: 'bun.lock', command: 'bun install --frozen-lockfile', makes: NODE },
  { file: 'bun.lockb', command: 'bun install --frozen-lockfile', makes: NODE },
  { file: 'package-lock.json', command: `npm ci ${NPM_FLAGS}`, makes: NODE },
  { file: 'npm-shrinkwrap.json', command: `npm ci ${NPM_FLAGS}`, makes: NODE },
  { file: 'package.json', command: `npm install --no-package-lock ${NPM_FLAGS}`, makes: NODE },
  // Without `--inexact`, uv would remove the extras and groups that the person chose to install.
  { file: 'uv.lock', command: 'uv sync --frozen --inexact', makes: PYTHON },
  { file: 'poetry.lock', command: 'poetry install --no-interaction', makes: PYTHON },
  { file: 'Pipfile.lock', command: 'pipenv sync --dev', makes: PYTHON },
  { file: 'Gemfile.lock', command: 'bundle install', makes: /(^|\/)(vendor\/(bundle\/)?|\.bundle\/)$/ },
  { file: 'composer.lock', command: 'composer install --no-interaction', makes: /(^|\/)vendor\/$/ },
  { file: 'mix.lock', command: 'mix deps.get', makes: /(^|\/)deps\/$/ },
];
/** A change to one of these, in any folder, makes setup due again. Python's manifests count, since it may have no lockfile. */
const NAMES_PACKAGES =
  /(^|\/)(requirements\/?[^/]*\.txt|pyproject\.toml|setup\.(py|cfg)|go\.sum|[^/]+[.-]lock(b|file|\.json|\.yaml)?)$/;
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml)$/;
/** What installers leave besides packages, and that holds none of the project's code. */
const NOT_BUILT = /(^|\/)(\.[^/]+|__pycache__|[^/]+\.egg-info)(\/|$)|\.(log|lock)$|-lock\.(json|yaml)$/;
const OUTPUT_CHARACTERS = 4_000;

/** The command that installs from the first lockfile that is there. */
export const installerFor = (has: (file: string) => boolean) =>
  INSTALLERS.find(({ file, makes }) => makes === NODE && has(file))?.command;

export interface Installation extends Omit<ShellOptions, 'cwd' | 'env'> {
  /** Called before each command, since PATH can only lead to a copied folder once that exists. */
  env(): NodeJS.ProcessEnv;
  /** The policy's `commands.setup`. */
  setup?: string;
  /** The person's active virtual environment. */
  virtualEnv?: string;
  /** Whether the person's checkout is sparse. */
  isSparse: boolean;
  tracked: Set<string>;
  /** What the person's checkout has that git does not track. */
  theirs: string[];
  say(text: string): void;
}

/** Does nothing while the lockfiles are as they were and all that it made is there. Answers with why it failed, if it did. */
export async function installDependencies(checkout: Checkout, record: CloneRecord, asked: Installation) {
  const { setup, tracked, virtualEnv } = asked;
  if (setup === 'off') return undefined;
  const clone = cloneAt(record);
  const theirs = asked.theirs
    .flatMap((path) => asInstalled(checkout, path) ?? [])
    // The person may be on a branch with a package that this commit lacks.
    .filter(({ folder }) => folder === '.' || [...tracked].some((path) => path.startsWith(`${folder}/`)));
  const installers = chooseInstallers(clone, tracked, theirs);
  const pins = [...installers.map(({ path }) => path), ...[...tracked].filter((path) => NAMES_PACKAGES.test(path))];
  const hashIn = ({ root }: Checkout, path: string) => hashOf(join(root, path)) ?? false;
  const from = JSON.stringify([setup ?? theirs.map(({ path }) => path), pins.map((path) => hashIn(clone, path))]);
  const isThere = (path: string) => existsSync(join(clone.root, path));
  if (record.installedFrom === from && record.installed.every(isThere)) return undefined;

  const run = async (command: string, folder = '.') => {
    asked.say(`setup in ${record.name}: ${command}`);
    const cwd = join(clone.root, folder);
    const { exitCode, timedOut, output } = await runShell(command, { ...asked, env: asked.env(), cwd });
    const how = timedOut ? 'ran out of time' : `failed with exit ${exitCode}`;
    return exitCode === 0 ? undefined : `\`${command}\` ${how}:\n${output.trim().slice(-OUTPUT_CHARACTERS)}`;
  };
  const install = async () => {
    // The policy's command would otherwise install into the person's active environment, and point that at the clone.
    const isActive = ({ path }: Installed) => virtualEnv && resolve(checkout.root, path) === resolve(virtualEnv);
    const copied: Installed[] = [];
    for (const each of setup ? theirs.filter(isActive) : theirs)
      if (await copyInstalled(checkout, clone, each.path)) copied.push(each);
    if (setup) return run(setup);
    // An install in a sparse checkout leaves out what the packages outside it need.
    const isLeftOut = (path: string) => MANIFEST.test(path) && !existsSync(join(checkout.root, path));
    const isPartial = asked.isSparse && [...tracked].some(isLeftOut);
    const serves = (one: Omit<Installed, 'path'>) => (other: typeof one) =>
      one.makes === other.makes && one.folder === other.folder;
    const byLockfile = installers.filter(
      (each) => !copied.some(serves(each)) || isPartial || hashIn(checkout, each.path) !== hashIn(clone, each.path),
    );
    const byPip = copied
      .filter((each) => each.makes === PYTHON && !installers.some(serves(each)))
      .flatMap(({ path, folder }) => {
        const wanted = newRequirements(checkout, clone, folder, [...tracked]).map(quote);
        // Any other pip would install for the whole machine.
        const command = `./${posix.basename(path)}/bin/pip install ${wanted.join(' ')}`;
        return wanted.length > 0 ? { command, folder } : [];
      });
    for (const { command, folder } of [...byLockfile, ...byPip]) {
      const [program = ''] = command.split(' ');
      // A check that needs the missing program will say so itself.
      const executable = program.includes('/') ? join(clone.root, folder, program) : program;
      const failure = which.sync(executable, { nothrow: true }) && (await run(command, folder));
      if (failure) return failure;
    }
    return undefined;
  };
  const isNeeded = setup || theirs.length > 0 || installers.length > 0;
  const failure = isNeeded ? await noteWhatItMakes(record, install) : undefined;
  record.installedFrom = failure ? undefined : from;
  return failure;
}

/**
 * Setup may also build the project, as npm's `prepare` does. That output is of one commit, and a check of another must not
 * load it. Answers whether there was any, in which case setup is due again.
 */
export function removeBuildOutput(record: CloneRecord): boolean {
  const built = record.installed.filter((path) => !asInstalled(cloneAt(record), path) && !NOT_BUILT.test(path));
  for (const path of built) rmSync(join(record.path, path), { recursive: true, force: true });
  return built.length > 0;
}

/** Installed packages, the folder of the project that they serve, and the kind of installer that makes them. */
interface Installed {
  path: string;
  folder: string;
  makes: RegExp;
}

/** Source folders are also called `env`, `vendor` or `deps`, so those names alone do not count. */
export function asInstalled({ root }: Checkout, path: string): Installed | undefined {
  for (const { file, makes } of INSTALLERS.filter((each) => each.makes.test(path))) {
    const folder = path.slice(0, path.search(makes)) || '.';
    const mark = makes === PYTHON ? join(path, 'pyvenv.cfg') : join(folder, file);
    if (makes === NODE || existsSync(join(root, mark))) return { path, folder, makes };
  }
  return undefined;
}

/** Installs in the top folder, and in any other where the person has. Other lockfiles belong to fixtures or examples. */
function chooseInstallers({ root }: Checkout, tracked: Set<string>, theirs: Installed[]) {
  const { dependencies, devDependencies } = asRecord(readJsonIfSound(join(root, 'package.json'))) ?? {};
  const needsPackages = Object.keys({ ...asRecord(dependencies), ...asRecord(devDependencies) }).length > 0;
  return [...new Set(['.', ...theirs.map(({ folder }) => folder)])].flatMap((folder) =>
    INSTALLERS.map((installer) => ({ ...installer, folder, path: posix.join(folder, installer.file) }))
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
    !untracked.includes(path) || record.installed.includes(path) || asInstalled(clone, path);
  record.installed = untrackedNow.filter(isSetups);
  const input = modifiedNow.flatMap((path) => (modified.includes(path) ? [] : `${path}\0`)).join('');
  if (input) await git(clone.root, ['checkout-index', '--force', '-z', '--stdin'], { input });
  return result;
}
