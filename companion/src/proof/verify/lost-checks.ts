// A branch must not pass by removing or emptying a check that its base has, nor by adding an empty one.

import { join } from 'node:path';
import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { readFileUpTo } from '../../base/files/stat.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { listFiles } from '../../base/git/files.ts';
import { isTestCase } from '../../repo/areas.ts';
import type { ChangeSet } from '../../repo/impact/changes.ts';
import { type PolicyCommand, readPolicyCommands } from '../../repo/impact/policy-commands.ts';
import { mapAt } from '../../repo/map/load.ts';
import { shapesMap } from '../../repo/map/manifest-names.ts';
import {
  isSourceOf,
  type Package,
  type Project,
  type RepoCommand,
  type RepoMap,
  shareLanguage,
  withTargets,
} from '../../repo/map/map.ts';
import { isInside, within } from '../../repo/paths.ts';
import { readPolicyAt, readWorkingPolicy } from '../../repo/policy.ts';

const MAX_BLANK_BYTES = 500;
const SHOWN = 10;
const ADVICE =
  'Restore it. To retire a check, first name its replacement, or `off`, under `commands` in .github/yah.yml on the base.';

interface Side {
  map: RepoMap;
  paths: string[];
  policy: PolicyCommand[];
}

/** How the working tree's checks fall short of the base's, and what to do about it. */
export async function findWeakening(
  checkout: Checkout,
  { base, changes }: ChangeSet,
  map: RepoMap,
  policy: Pick<Policy, 'commands'>,
): Promise<string | undefined> {
  const emptied = new Set(
    changes
      .filter(({ path, status }) => status === 'modified' && isBlank(join(checkout.root, path)))
      .map(({ path }) => path),
  );
  const policyChanged = changes.some(({ path }) => path === POLICY_PATH);
  const mayLose = emptied.size > 0 || changes.some(({ path, status }) => status === 'deleted' || shapesMap(path));
  if (!base || (!policyChanged && !mayLose)) return undefined;

  // A policy that cannot be read names no check.
  const commandsOf = async (read: () => Promise<Policy>) =>
    readPolicyCommands(policyChanged ? await read().catch(() => ({ commands: {} })) : policy);
  const before = {
    ...(await mapAt(checkout, base.commit)),
    policy: await commandsOf(() => readPolicyAt(checkout, base.commit)),
  };

  const paths = (await listFiles(checkout)).map(({ path }) => path);
  const after = { map, paths, policy: await commandsOf(() => readWorkingPolicy(checkout)) };
  const lost = compare(before, after, emptied).map(
    (check) => `${base.name} has ${check}, which this branch removes or makes unable to fail.`,
  );
  if (lost.length > 0) return [...lost.slice(0, SHOWN), ADVICE].join('\n');

  const [first, ...others] = commandsIn(map);
  const hadNone = commandsIn(before.map).length === 0 && after.policy.length === 0;
  return hadNone && first?.hollow && others.every(({ hollow }) => hollow)
    ? `This branch adds \`${first.run}\` (${first.source}), which cannot fail. Have it run real tests, or remove it.`
    : undefined;
}

function commandsIn({ projects, packages }: RepoMap): RepoCommand[] {
  return [...projects, ...packages].flatMap(({ commands }) => commands);
}

/** Nothing but white space, comments and a bare exit. */
function isBlank(file: string): boolean {
  const text = readFileUpTo(file, MAX_BLANK_BYTES)?.bytes?.toString();
  return text?.replace(/^\s*(#|\/\/).*|^(exit 0|process\.exit\(0?\);?)/gm, '').trim() === '';
}

function compare(before: Side, after: Side, emptied: Set<string>): string[] {
  const working = after.policy.filter(({ hollow }) => !hollow);
  const fromPolicy = before.policy.filter(({ name, hollow }) => !hollow && !working.some((each) => each.name === name));

  // What the policy names stands in for a detected command, unless this very branch put an empty one there.
  const replaced = new Set([...before.policy, ...working].map(({ replaces }) => replaces));
  const silenced = new Set(after.policy.map(({ replaces }) => replaces));
  // A package that was removed or moved takes its checks with it.
  const remains = (owner: Package | Project) =>
    after.paths.some(
      (path) =>
        isInside(path, owner.path) && (owner.stack === 'make' || isSourceOf(owner.stack, path) || owner.path === '.'),
    );
  // The map passes over a Makefile once the top has a stack's own tests.
  const isWrapped = ({ stack }: Package | Project) =>
    stack === 'make' &&
    !after.map.projects.some((each) => each.stack === 'make') &&
    after.map.projects.some(
      ({ path, commands }) => path === '.' && commands.some(({ kind, hollow }) => kind === 'test' && !hollow),
    );
  const fromManifests = [...before.map.projects, ...before.map.packages].flatMap((owner) =>
    (isWrapped(owner) ? [] : owner.commands)
      .filter(({ kind, hollow }) => !hollow && !replaced.has(kind))
      .filter((command) => (silenced.has(command.kind) || !isKept(command, owner, after.map)) && remains(owner)),
  );

  const scripts = [...commandsIn(after.map), ...after.policy.map(({ files }) => ({ files, cwd: '.' }))].flatMap(
    ({ files = [], cwd }) => files.map((file) => within(cwd, file)),
  );

  return [
    ...fromPolicy.map(({ name }) => `commands.${name} in ${POLICY_PATH}`),
    ...fromManifests.map(({ run, target = '', source }) => `\`${withTargets(run, [target])}\` (${source})`),
    ...[...emptied].filter((path) => scripts.includes(path)).map((path) => `the check ${path}`),
    ...(before.paths.some(isTestCase) && !after.paths.some((path) => isTestCase(path) && !emptied.has(path))
      ? ['test files']
      : []),
  ];
}

/** Whether a check of the same kind still covers the folder: in place, from the root above, or in the folder that the project moved to. */
function isKept({ kind }: RepoCommand, owner: Package | Project, map: RepoMap): boolean {
  // Linters such as ruff and Biome take over from formatters.
  const ofKind = (owners: (Package | Project)[]) =>
    owners
      .filter(({ stack }) => shareLanguage(stack, owner.stack))
      .flatMap(({ commands }) =>
        commands.filter((each) => each.kind === kind || (kind === 'format' && each.kind === 'lint')),
      );
  const inPlace = ofKind([...map.projects, ...map.packages].filter(({ path }) => path === owner.path));
  if (inPlace.length > 0) return inPlace.some(({ hollow }) => !hollow);
  // `./...` finds a Go package for as long as it has files, whereas a root that fans out needs the member's own script.
  const above = ofKind(map.projects.filter(({ path }) => isInside(owner.path, path))).filter(
    ({ fansOut }) => fansOut !== 'only' || owner.stack === 'go',
  );
  const below = ofKind([...map.projects, ...map.packages].filter(({ path }) => isInside(path, owner.path)));
  const hasMoved =
    !('project' in owner) &&
    below.length > 0 &&
    !map.packages.some(({ path, stack }) => path === owner.path && stack === owner.stack);
  return hasMoved || above.some(({ hollow }) => !hollow);
}
