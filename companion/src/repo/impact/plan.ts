import { quote } from '../../base/text/shell.ts';
import { someOf } from '../../base/text/wording.ts';
import { isSample } from '../areas.ts';
import {
  CHECK_KINDS,
  type CheckKind,
  isSourceOf,
  labelOf,
  membersOf,
  type Package,
  type Project,
  packagesOf,
  type RepoCommand,
  withTargets,
} from '../map/map.ts';
import { isInside, seenFrom } from '../paths.ts';
import type { PolicyCommand } from './policy-commands.ts';
import { type Findings, inBuildOrder, type Scope, scopesOf, wholeRepository } from './scope.ts';
import { selectTests } from './test-selection.ts';

export interface Check {
  /** The kind and what it covers, such as `test:@shop/api`. */
  name: string;
  kind: CheckKind;
  command: string;
  cwd: string;
  /** What runs instead when `command` finds nothing to work on. */
  fallback?: string;
  failsOnOutput?: boolean;
  /** It exits 0 whatever the code does. */
  hollow?: boolean;
  /** Only what it does not also find on the base counts. */
  unchosen?: boolean;
  /** It may never have worked, and then gives way to these commands, of which the same holds. */
  tentative?: { narrower: string[] };
  /** The folders that Python must search before what is installed. */
  importsFrom?: string[];
}

export interface Plan {
  checks: Check[];
  /** Commands that apply but are never run, as they would publish or deploy. */
  withheld: (Check & { publishes: string })[];
}

type Planned = Check & { publishes?: string };

interface Chosen {
  command: RepoCommand;
  label?: string;
}

// Below the limit of cmd.exe, the tightest shell.
const MAX_COMMAND_CHARACTERS = 7000;

/** The smallest set of the repository's own commands that covers the change. */
export function planChecks(
  findings: Findings,
  policyCommands: PolicyCommand[],
  forLeftOut: (checked: Package[]) => Check[],
): Plan {
  const planFor = (scopes: Scope[]): Planned[] => {
    const leftOut = forLeftOut(scopes.flatMap(({ packages }) => packages));
    return CHECK_KINDS.flatMap((kind) => {
      const named = policyCommands.filter((command) => command.kind === kind);
      const isReplaced = named.some(({ replaces }) => replaces);
      const detected = isReplaced ? [] : scopes.flatMap((scope) => detectedChecks(kind, scope, findings));
      const extra = leftOut.filter(
        (check) => check.kind === kind && !detected.some((each) => isSameCommand(each, check)),
      );
      return [...(isReplaced ? [] : [...detected, ...extra]), ...policyChecks(named, scopes)];
    });
  };

  const planned = planFor(scopesOf(findings));
  // Changed code is never passed by running nothing, or by a linter alone, while the repository has more.
  if (!planned.some(exercisesCode)) {
    planned.push(
      ...planFor(wholeRepository(findings.map)).filter((check) => planned.length === 0 || exercisesCode(check)),
    );
  }
  return {
    checks: planned.filter(({ publishes }) => !publishes),
    withheld: planned.flatMap(({ publishes, ...check }) => (publishes ? [{ ...check, publishes }] : [])),
  };
}

export function isSameCommand(a: Pick<Check, 'command' | 'cwd'>, b: Pick<Check, 'command' | 'cwd'>): boolean {
  return a.command === b.command && a.cwd === b.cwd;
}

export function exercisesCode({ kind, hollow }: Check): boolean {
  return !hollow && kind !== 'format' && kind !== 'lint';
}

function detectedChecks(kind: CheckKind, scope: Scope, findings: Findings): Planned[] {
  const { project, whole } = scope;
  const ofKind = ({ commands }: Package | Project) => commands.filter((command) => command.kind === kind);
  const packages = kind === 'build' && !whole ? worthBuilding(scope, findings) : scope.packages;
  const own = packages.flatMap((each) => ofKind(each).map((command) => ({ command, label: labelOf(each) })));

  const hasGap = packages.some((each) => ofKind(each).every(({ hollow }) => hollow));
  const isTooLong =
    own.reduce((sum, { command }) => sum + (command.target?.length ?? 0) + 1, 0) > MAX_COMMAND_CHARACTERS;
  const membersHaveKind = findings.map.packages.some(
    (each) => each.project === project.path && each.stack === project.stack && ofKind(each).length > 0,
  );
  const doesMore = ({ programs = [] }: RepoCommand) =>
    packages.some((each) => programs.some((name) => !ofKind(each).some((own) => own.programs?.includes(name))));
  const shared = ofKind(project).filter(
    (command) =>
      whole ||
      (command.fansOut && isTooLong) ||
      (kind !== 'build' && doesMore(command)) ||
      (hasGap && (command.fansOut !== 'only' || !membersHaveKind)),
  );
  const isCovered = ({ command: { script = '' } }: Chosen) =>
    shared.some(
      ({ fansOut, starts }) => (fansOut && (starts?.includes(script) ?? true)) || (whole && kind === 'build'),
    );

  const where = project.path === '.' ? project.stack : project.path;
  const label = findings.map.projects.length > 1 ? where : undefined;
  const chosen = [
    ...shared
      .flatMap((command) => (command.forChangedFiles ? overChangedFiles(command, project, findings) : command))
      .map((command) => ({ command, label })),
    ...merge(own.filter((each) => !isCovered(each))),
  ];
  const startsPrograms = findings.reach.opaque.some(
    (path) => isSourceOf(project.stack, path) && isInside(path, project.path),
  );
  return chosen.map(({ command, label }) => {
    const { cwd, publishes, hollow, fallback, failsOnOutput, unchosen, importsFrom } = command;
    const run = startsPrograms && command.uncached ? `${command.run} ${command.uncached}` : command.run;
    const narrowed = whole ? undefined : selectTests(command, findings);
    const fits = narrowed !== undefined && narrowed.length < MAX_COMMAND_CHARACTERS;
    const name = label ? `${kind}:${label}` : kind;
    return {
      name,
      kind,
      cwd,
      ...(fits ? { command: narrowed, fallback: run } : { command: run, fallback }),
      publishes,
      hollow,
      failsOnOutput,
      unchosen,
      importsFrom,
    };
  });
}

/** Builds are slow, and mostly prove what a type check or the tests already do. */
function worthBuilding({ project, packages }: Scope, { map, tier, affected, reach }: Findings): Package[] {
  const onBuild = new Set(reach.onBuild.flatMap(packagesOf(map)));
  const used = new Set(packages.flatMap(({ dependsOn }) => dependsOn));
  const atRoot = project.commands.filter(({ fansOut }) => fansOut !== 'only');
  const worthwhile = packages.filter((each) => {
    const commands = [...each.commands, ...atRoot];
    const isCompiled = commands.some(({ kind }) => kind === 'typecheck' || (kind === 'test' && !each.hasTypes));
    // A .NET build compiles all that it refers to.
    if (project.stack === 'dotnet') return !used.has(each.path) && !each.commands.some(({ kind }) => kind === 'test');
    // What loads its output would be tested against the old one.
    const hasUsers = used.has(each.path) || (affected.changed.get(each) ?? 0) > 0;
    const feedsOthers = hasUsers && (each.isLoadedBuilt || each.commands.some(({ kind }) => kind === 'build'));
    const isTestedItself = affected.changed.has(each) || each.commands.some(({ kind }) => kind === 'test');
    const mayBeStarted = reach.opaque.length > 0 && commands.some(({ makesProgram }) => makesProgram);
    const feedsTests =
      isTestedItself && (onBuild.has(each) || mayBeStarted || commands.some(({ readsBuild }) => readsBuild));
    return !isCompiled || feedsOthers || feedsTests || (tier !== 'standard' && affected.changed.has(each));
  });
  // The output of what they use is missing from a new worktree, and in an old one may be another branch's.
  const members = membersOf(map, project);
  const byPath = new Map(members.map((each) => [each.path, each]));
  for (const path of used) for (const next of byPath.get(path)?.dependsOn ?? []) used.add(next);
  const needed = new Set([...worthwhile, ...members.filter((each) => each.isLoadedBuilt && used.has(each.path))]);
  if (needed.size === worthwhile.length) return worthwhile;
  return inBuildOrder(members).filter((each) => needed.has(each));
}

function overChangedFiles(command: RepoCommand, project: Project, { map, code }: Findings): RepoCommand[] {
  const ownersOf = packagesOf(map);
  const files = code
    .filter(({ path, status }) => status !== 'deleted' && isSourceOf(project.stack, path) && !isSample(path))
    .filter(({ path }) => ownersOf(path).some((owner) => owner.project === project.path))
    .map(({ path }) => quote(`./${seenFrom(project.path, path)}`));
  const batches: string[][] = [];
  for (const file of files) {
    const last = batches.at(-1);
    if (last && last.join(' ').length + file.length < MAX_COMMAND_CHARACTERS) last.push(file);
    else batches.push([file]);
  }
  return batches.map((batch) => ({ ...command, run: withTargets(command.run, batch) }));
}

/** Joins the packages that one process can check together. */
function merge(chosen: Required<Chosen>[]): Chosen[] {
  const groups = new Map<string, { command: RepoCommand; labels: string[]; targets: string[] }>();
  for (const { command, label } of chosen) {
    const key = `${command.cwd} ${command.run} ${command.publishes}`;
    const group = groups.get(key) ?? { command, labels: [], targets: [] };
    groups.set(key, group);
    group.labels.push(label);
    if (command.target) group.targets.push(command.target);
  }
  return [...groups.values()].map(({ command, labels, targets }) => ({
    command: { ...command, run: withTargets(command.run, targets) },
    label: someOf(labels, 2),
  }));
}

/** `testPkg` runs for each affected package, and `test` takes its place when a whole project is checked. */
function policyChecks(commands: PolicyCommand[], scopes: Scope[]): Planned[] {
  const names = new Set(commands.filter(({ run }) => run).map(({ name }) => name));
  const whole = scopes.length === 0 || scopes.some((scope) => scope.whole);
  const packages = scopes.length > 0 ? scopes.flatMap((scope) => scope.packages) : [{ name: '.', path: '.' }];
  return commands.flatMap(({ name, kind, publishes, run }) => {
    const plain = name.replace(/Pkg$/, '');
    if (!run || (names.has(plain) && names.has(`${plain}Pkg`) && whole !== (name === plain))) return [];
    const runs = new Map(packages.map((each) => [run(each), each.name]));
    return [...runs].map(([command, label]) => ({
      name: runs.size > 1 || name !== plain ? `${plain}:${label}` : name,
      kind,
      command,
      cwd: '.',
      publishes,
    }));
  });
}
