import { isSample } from '../areas.ts';
import type { Change } from '../files.ts';
import {
  CHECK_KINDS,
  type CheckKind,
  isSourceOf,
  membersOf,
  type Package,
  type Project,
  packagesOf,
  quote,
  type RepoCommand,
  type RepoMap,
  withTargets,
} from '../map/map.ts';
import { isInside, seenFrom } from '../paths.ts';
import { someOf } from '../wording.ts';
import { type Affected, isPlainSource } from './affected.ts';
import type { PolicyCommand } from './policy-commands.ts';
import type { Reach } from './reach.ts';
import { selectTests } from './test-selection.ts';
import type { Tier } from './tier.ts';

export interface Check {
  /** The kind and what it covers, such as `test:@shop/api`. */
  name: string;
  kind: CheckKind;
  command: string;
  cwd: string;
  /** What runs instead when `command` finds nothing to work on. */
  fallback?: string;
  failsOnOutput?: boolean;
}

export interface Plan {
  checks: Check[];
  /** Commands that apply but are never run, as they would publish or deploy. */
  withheld: (Check & { publishes: string })[];
}

export interface PlanInput {
  map: RepoMap;
  /** The changes that are not documentation. With none, everything is checked. */
  code: Change[];
  tier: Tier;
  affected: Affected;
  reach: Reach;
  policyCommands: PolicyCommand[];
}

type Planned = Check & { publishes?: string };
interface Chosen {
  command: RepoCommand;
  label?: string;
}

// Below the limit of cmd.exe, the tightest shell.
const MAX_COMMAND_CHARACTERS = 7000;

/** The smallest set of the repository's own commands that covers the change. */
export function planChecks(input: PlanInput): Plan {
  const scoped = plan(input, false);
  // Changed code is never passed by running nothing, or by a linter alone, while the repository has tests.
  const planned = scoped.some(({ kind }) => kind !== 'format' && kind !== 'lint') ? scoped : widen(scoped, plan(input, true));
  return {
    checks: planned.filter(({ publishes }) => !publishes).map(({ publishes: _, ...check }) => check),
    withheld: planned.flatMap(({ publishes, ...check }) => (publishes ? [{ ...check, publishes }] : [])),
  };
}

function widen(scoped: Planned[], everything: Planned[]): Planned[] {
  return scoped.length === 0 ? everything : [...scoped, ...everything.filter(({ kind }) => kind === 'test')];
}

function plan(input: PlanInput, widened: boolean): Planned[] {
  const { map, code, tier, affected, reach, policyCommands } = input;
  const ownersOf = packagesOf(map);
  const everything = widened || code.length === 0 || code.some(({ path }) => ownersOf(path).length === 0);
  const touched = new Set([...affected.changed.keys(), ...affected.dependents]);

  const scopes = map.projects.flatMap((project) => {
    const members = membersOf(map, project);
    const root = members.find(({ path }) => path === project.path);
    const atRoot = code.filter(({ path }) => root && ownersOf(path).includes(root));
    const whole =
      everything ||
      (tier === 'critical' &&
        (members.some((each) => touched.has(each)) || code.some(({ path }) => isInside(path, project.path)))) ||
      // What lies at a workspace's root, such as shared settings, can bear on every member.
      atRoot.some(
        ({ path }) => root && members.length > 1 && !(root.commands.length > 0 && isPlainSource(path, root)),
      ) ||
      // The package that held a deleted file may be gone, and cannot be named.
      (members.length > 1 && atRoot.some(({ status }) => status === 'deleted'));
    const reached = members.filter((each) => whole || touched.has(each));
    if (reached.length === 0) return [];
    // A root's end-to-end tests use the members without importing them.
    const drivesMembers = root?.commands.length === 0 && reach.opaque.some((path) => ownersOf(path).includes(root));
    return [{ project, whole, packages: drivesMembers && !reached.includes(root) ? [...reached, root] : reached }];
  });

  const named = new Set(policyCommands.map(({ replaces }) => replaces));
  return CHECK_KINDS.flatMap((kind) => {
    const own = policyCommands.filter((command) => command.kind === kind);
    const fromPolicy = choosePolicyCommands(
      own,
      scopes.flatMap(({ packages }) => packages),
      scopes.length === 0 || scopes.some(({ whole }) => whole),
    );
    if (named.has(kind)) return fromPolicy;
    const detected = scopes.flatMap(({ project, packages, whole }) => {
      const prefix =
        map.projects.length > 1 ? `${project.stack}${project.path === '.' ? '' : `:${project.path}`}` : undefined;
      const slow = kind === 'build' && !whole && tier === 'standard';
      const chosen = choose(
        kind,
        project,
        slow ? packages.filter((each) => needsBuild(each, project)) : packages,
        whole,
        prefix,
      );
      const filled = chosen.flatMap((each) =>
        each.command.forChangedFiles ? overChangedFiles(each, project, input) : each,
      );
      return merge(filled).map((each) => toCheck(each, whole || tier === 'critical' ? undefined : input));
    });
    return [...detected, ...fromPolicy];
  });
}

/** An ordinary change is built only where neither a type check nor tests would compile it. */
function needsBuild(each: Package, project: Project): boolean {
  const commands = [...each.commands, ...project.commands.filter(({ fansOut }) => fansOut !== 'only')];
  return !commands.some(({ kind }) => kind === 'typecheck' || kind === 'test');
}

function choose(kind: CheckKind, project: Project, packages: Package[], whole: boolean, label?: string): Chosen[] {
  const ofKind = ({ commands }: Package | Project) => commands.filter((command) => command.kind === kind);
  const own = packages.flatMap((each) => ofKind(each).map((command) => ({ command, label: each.name })));
  const uncovered = packages.some((each) => ofKind(each).length === 0);
  const tooLong = own.reduce((sum, { command }) => sum + (command.target?.length ?? 0) + 1, 0) > MAX_COMMAND_CHARACTERS;
  const shared = ofKind(project).filter(
    ({ fansOut }) => whole || (fansOut && tooLong) || (uncovered && fansOut !== 'only'),
  );
  return [...shared.map((command) => ({ command, label })), ...(shared.some(({ fansOut }) => fansOut) ? [] : own)];
}

function overChangedFiles({ command, label }: Chosen, project: Project, { map, code }: PlanInput): Chosen[] {
  const ownersOf = packagesOf(map);
  const files = code
    .filter(({ path, status }) => status !== 'deleted' && isSourceOf(project.stack, path) && !isSample(path))
    .filter(({ path }) => ownersOf(path).some((owner) => owner.project === project.path))
    .map(({ path }) => quote(`./${seenFrom(project.path, path)}`));
  const chunks: string[][] = [];
  for (const file of files) {
    const last = chunks.at(-1);
    if (last && last.join(' ').length + file.length < MAX_COMMAND_CHARACTERS) last.push(file);
    else chunks.push([file]);
  }
  return chunks.map((chunk) => ({ command: { ...command, run: withTargets(command.run, chunk) }, label }));
}

/** Packages that one process can check together. */
function merge(chosen: Chosen[]): Chosen[] {
  const groups = new Map<string, [Chosen, ...Chosen[]]>();
  for (const each of chosen) {
    const key = `${each.command.cwd} ${each.command.run} ${each.command.publishes}`;
    if (!groups.get(key)?.push(each)) groups.set(key, [each]);
  }
  return [...groups.values()].map((group) => {
    const [{ command }] = group;
    const labels = group.flatMap(({ label }) => label ?? []);
    const run = withTargets(
      command.run,
      group.flatMap((each) => each.command.target ?? []),
    );
    return { command: { ...command, run }, label: labels.length > 0 ? someOf(labels, 2) : undefined };
  });
}

function toCheck({ command, label }: Chosen, narrowTo?: PlanInput): Planned {
  const { kind, run, cwd, publishes, fallback, failsOnOutput } = command;
  const narrowed = narrowTo && selectTests(command, narrowTo);
  return {
    name: label ? `${kind}:${label}` : kind,
    kind,
    cwd,
    ...(narrowed && narrowed.length < MAX_COMMAND_CHARACTERS
      ? { command: narrowed, fallback: run }
      : { command: run, fallback }),
    ...(publishes && { publishes }),
    ...(failsOnOutput && { failsOnOutput }),
  };
}

/** `testPkg` runs for each affected package, and `test` takes its place when a whole project is checked. */
function choosePolicyCommands(commands: PolicyCommand[], packages: Package[], whole: boolean): Planned[] {
  const names = new Set(commands.map(({ name }) => name));
  return commands.flatMap(({ name, kind, publishes, run }): Planned[] => {
    if (!run) return [];
    const check = { kind, cwd: '.', publishes };
    const plain = name.replace(/Pkg$/, '');
    if (names.has(plain) && names.has(`${plain}Pkg`) && whole !== (name === plain)) return [];
    const runs = new Map(
      (packages.length > 0 ? packages : [{ name: '.', path: '.' }]).map((each) => [run(each), each.name]),
    );
    return [...runs].map(([command, label]) => ({
      ...check,
      name: runs.size > 1 || name !== plain ? `${plain}:${label}` : name,
      command,
    }));
  });
}
