// A branch must not pass by removing or emptying a check that its base has.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { POLICY_PATH, PolicyError, parsePolicy } from '../../../../action/src/rails/policy.ts';
import { readIfPresent } from '../../files/read.ts';
import type { Checkout } from '../../git/checkout.ts';
import { isTestCase } from '../areas.ts';
import { listFiles, readBlobs } from '../files.ts';
import type { ChangeSet } from '../impact/changes.ts';
import { type PolicyCommand, readPolicyCommands } from '../impact/policy-commands.ts';
import { mapAt } from '../map/load.ts';
import { shapesMap } from '../map/manifest-names.ts';
import { isSourceOf, type Package, type Project, type RepoCommand, type RepoMap, withTargets } from '../map/map.ts';
import { isInside } from '../paths.ts';

/** One sentence for each check that the base has and the working tree lacks. */
export async function findLostChecks(
  checkout: Checkout,
  { base, changes }: ChangeSet,
  map: RepoMap,
  inForce: PolicyCommand[],
): Promise<string[]> {
  if (!base) return [];
  const isBlank = (path: string) => statSync(join(checkout.root, path), { throwIfNoEntry: false })?.size === 0;
  const policyChanged = changes.some(({ path }) => path === POLICY_PATH);
  const mayLose = changes.some(({ path, status }) => status === 'deleted' || shapesMap(path) || isBlank(path));
  if (!policyChanged && !mayLose) return [];

  const [before, files, policies] = await Promise.all([
    mapAt(checkout, base.commit),
    listFiles(checkout),
    policyChanged ? readBothPolicies(checkout, base.commit) : { before: inForce, after: inForce },
  ]);
  const paths = files.map(({ path }) => path);
  // What the policy names stands in for a detected command, unless this very branch put an empty one there.
  const replaced = new Set(
    [...policies.before, ...policies.after.filter(({ hollow }) => !hollow)].map(({ replaces }) => replaces),
  );
  const silenced = new Set(inForce.map(({ replaces }) => replaces));

  const fromPolicy = policies.before
    .filter(({ name, hollow }) => !hollow && !policies.after.some((each) => each.name === name && !each.hollow))
    .map(({ name }) => `commands.${name} in ${POLICY_PATH}`);
  const fromManifests = [...before.map.projects, ...before.map.packages].flatMap((owner) =>
    owner.commands
      .filter(({ kind, hollow }) => !hollow && !replaced.has(kind))
      .filter((command) => silenced.has(command.kind) || !isKept(command, owner, map))
      // A package that was removed or moved takes its checks with it.
      .filter(() =>
        paths.some((path) => isInside(path, owner.path) && (owner.path === '.' || isSourceOf(owner.stack, path))),
      )
      .map(({ run, target = '', source }) => `\`${withTargets(run, [target])}\` (${source})`),
  );
  const hadTests = before.paths.some(isTestCase);
  const noTestsLeft = hadTests && !paths.some((path) => isTestCase(path) && !isBlank(path));
  return [
    ...[...fromPolicy, ...fromManifests].map(
      (what) => `${base.name} has ${what}, which this branch removes or makes unable to fail.`,
    ),
    ...(noTestsLeft ? [`${base.name} has test files, and this branch removes or empties them all.`] : []),
  ];
}

function isKept({ kind, fansOut }: RepoCommand, owner: Package | Project, map: RepoMap): boolean {
  const real = ({ commands }: Package | Project) => commands.filter((each) => each.kind === kind && !each.hollow);
  const inPlace = [...map.projects, ...map.packages].filter(({ path }) => path === owner.path).flatMap(real);
  const above = map.projects
    .filter(({ stack, path }) => stack === owner.stack && isInside(owner.path, path))
    .flatMap(real);
  const below = map.packages
    .filter(({ stack, path }) => stack === owner.stack && isInside(path, owner.path))
    .flatMap(real);
  // An emptied script is what would run, even where the root has a check of that kind.
  const emptied = map.packages.some(
    ({ path, commands }) => path === owner.path && commands.some((each) => each.kind === kind && each.hollow),
  );
  const isHandedUp = !emptied && above.some((each) => each.fansOut !== 'only');
  return (
    inPlace.length > 0 ||
    isHandedUp ||
    (fansOut === 'only' &&
      below.length > 0 &&
      above.length === 0 &&
      !map.projects.some(({ commands }) => commands.some((each) => each.kind === kind && each.hollow)))
  );
}

async function readBothPolicies({ root }: Checkout, base: string) {
  const [committed] = await readBlobs(root, [`${base}:${POLICY_PATH}`]);
  const commandsOf = (text = '') => {
    try {
      return readPolicyCommands(parsePolicy(text));
    } catch (error) {
      if (error instanceof PolicyError) return [];
      throw error;
    }
  };
  return {
    before: await commandsOf(committed?.toString()),
    after: await commandsOf(readIfPresent(join(root, POLICY_PATH))),
  };
}
