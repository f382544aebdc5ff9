// The commands that could be a repository's checks, from the policy, CI, task runners and manifests.
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { quote } from '../../base/text/shell.ts';
import { checksAmong } from '../map/ecosystems/scripts.ts';
import { type Ecosystem, labelOf, linksOf, type Package, type RepoCommand, type RepoMap } from '../map/map.ts';
import { CHECK_KINDS, type Check, type CheckKind } from './check.ts';
import type { CiCommand } from './ci/commands.ts';
import type { RepoContents } from './shell/callees.ts';
import { readScript, type Script } from './shell/script.ts';

export interface CheckCandidate extends Check, Script {
  /** The file in which it was found. */
  source?: string;
  /** The ecosystem of the manifest in which it was found. */
  stack?: Ecosystem;
  isInferred?: boolean;
  /** The same check for each package alone, where the policy says how. */
  parts?: CheckCandidate[];
  /** The package that it is for. */
  folder?: string;
}

type CommandTable = Policy['commands'];

const NOT_A_CHECK =
  /^(setup|install|start|dev|serve|watch|clean|fix|fmt|migrate|seed|release|publish|deploy)(?![a-z])|[:_-](fix|watch)$/;

export const hasChecks = (commands: CommandTable) => Object.keys(commands).some((name) => !NOT_A_CHECK.test(name));

/** Whether the policy names a command for this kind, or turns it off. */
export const isReplaced = (kind: CheckKind, commands: CommandTable) => kind in commands || `${kind}Pkg` in commands;

/** `testPkg` runs for each affected package, and `test` takes its place when everything is checked. */
export function fromPolicy(repository: RepoContents, commands: CommandTable): CheckCandidate[] {
  const packages = repository.packages.length > 0 ? repository.packages : [{ name: '.', path: '.' }];
  const named = new Map(Object.entries(commands).filter(([name, text]) => !NOT_A_CHECK.test(name) && text !== 'off'));
  return [...new Set([...named.keys()].map((name) => name.replace(/Pkg$/, '')))].flatMap((name): CheckCandidate[] => {
    // A name that does not start with a kind is one more test.
    const kind = CHECK_KINDS.find((each) => each === name.split(':')[0]) ?? 'test';
    const candidate = (label: string, command: string) => ({
      name: label,
      kind,
      command,
      cwd: '.',
      ...readScript(repository, command),
    });
    const forEach = (text: string) => {
      const byCommand = new Map(packages.map((each) => [forPackage(text, each), each]));
      return [...byCommand].map(([command, each]) => ({
        ...candidate(`${name}:${each.name}`, command),
        folder: byCommand.size < packages.length ? undefined : each.path,
      }));
    };
    const [whole, part] = [named.get(name), named.get(`${name}Pkg`)];
    if (whole === undefined || /(?<!\$)\{(pkg|path)\}/.test(whole)) return forEach(whole ?? part ?? '');
    return [{ ...candidate(name, whole), parts: part === undefined ? undefined : forEach(part) }];
  });
}

function forPackage(text: string, { name, path }: Pick<Package, 'name' | 'path'>): string {
  return text.replace(/(?<!\$)(["']?)\{(pkg|path)\}\1/g, (_, _quotes, key) => quote(key === 'pkg' ? name : path));
}

export function fromCi(repository: RepoContents, { command, kind = 'test', workflow }: CiCommand): CheckCandidate {
  return { name: kind, kind, command, cwd: '.', source: workflow, ...readScript(repository, command) };
}

/** The targets of a Makefile, justfile or Taskfile at the top. */
export function fromTaskRunner(repository: RepoContents, map: RepoMap): CheckCandidate[] {
  // Beside a manifest, a task runner's `build` usually packs a release and checks nothing.
  const hasStack = map.projects.some(({ path }) => path === '.');
  return (['make', 'just', 'task'] as const)
    .flatMap((runner) => checksAmong(repository.tree, '.', runner, runner))
    .filter(({ kind }) => kind !== 'build' || !hasStack)
    .map((command) => asCandidate(repository, command));
}

/** The scripts of each manifest, and where there are none the usual commands of its ecosystem. */
export function fromManifests(repository: RepoContents, map: RepoMap): CheckCandidate[] {
  const ofProjects = map.projects.flatMap(({ path, stack, commands }) => {
    const label = map.projects.length > 1 ? (path === '.' ? stack : path) : undefined;
    return commands.map((command) => ({ ...asCandidate(repository, command, label), stack }));
  });
  const ofMembers = inBuildOrder(map.packages).flatMap((each) =>
    each.commands.map((command) => ({ ...asCandidate(repository, command, labelOf(each)), stack: each.stack })),
  );
  return [...ofProjects, ...ofMembers];
}

function asCandidate(
  repository: RepoContents,
  { kind, run, cwd, source, isInferred }: RepoCommand,
  label?: string,
): CheckCandidate {
  const name = label ? `${kind}:${label}` : kind;
  return { name, kind, command: run, cwd, source, isInferred, ...readScript(repository, run, cwd) };
}

/** Each package after those that it depends on. */
export function inBuildOrder(packages: Package[]): Package[] {
  const { dependenciesOf } = linksOf({ packages });
  const waiting = new Set(packages);
  const visit = (each: Package): Package[] =>
    waiting.delete(each) ? [...dependenciesOf(each).flatMap(visit), each] : [];
  return packages.flatMap(visit);
}

/** A name for each check that no other has, which adds the script or program to the kind where it must. */
export function withOwnNames<T extends CheckCandidate>(checks: T[], taken = new Set<string>()): T[] {
  return checks.map((check) => {
    const subject = subjectOf(check);
    const numbered = Array.from({ length: taken.size + 1 }, (_, index) => index + 2);
    const endings = [...(subject && subject !== check.kind ? [subject] : []), ...numbered];
    const name =
      [check.name, ...endings.map((ending) => `${check.name}:${ending}`)].find((each) => !taken.has(each)) ?? '';
    taken.add(name);
    return { ...check, name };
  });
}

function subjectOf({ calls, kind }: CheckCandidate): string {
  const { words = [], scripts = [] } = calls.at(-1) ?? {};
  const [program = '', verb = ''] = words.filter((word) => !/^(uv|poetry|bundle|run|exec|[-+].*)$/.test(word));
  const subject = scripts.find(({ isHook }) => !isHook)?.name ?? (/^(go|cargo)$/.test(program) ? verb : program);
  return subject
    .replace(/.*\/|\.\w+$/g, '')
    .replace(`${kind}:`, '')
    .replace(/[^\w:-]|^:+/g, '')
    .replace(/(fix|watch)$/, '$1s');
}
