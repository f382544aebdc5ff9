// A member of a workspace may have a test script and no tests of its own, and its runner then exits 1.
// The root's suite answers for it.
import type { Checkout } from '../../base/git/checkout.ts';
import type { Check } from '../../repo/impact/plan.ts';
import type { RepoMap } from '../../repo/map/map.ts';
import { type CheckOptions, type CheckResult, NO_TESTS } from './check.ts';
import { failureOnBase } from './on-base.ts';
import { withholdPublishing } from './publishing.ts';

/** For a member's tests, those of its root that do not just start the members' again. */
export function suitesAbove(root: string, { packages, projects }: RepoMap, { kind, cwd }: Check): Check[] {
  const member = packages.find(({ stack, path, project }) => stack === 'node' && path === cwd && project !== cwd);
  const workspace = projects.find(({ stack, path }) => stack === 'node' && path === member?.project);
  if (kind !== 'test' || !workspace) return [];
  const checks = workspace.commands
    .filter((each) => each.kind === kind && !each.fansOut && !each.hollow && !each.publishes)
    .map(({ run }) => ({ name: kind, kind, command: run, cwd: workspace.path }));
  return withholdPublishing(root, { checks, withheld: [] }).checks;
}

/** Where the base has tests to find, the change has lost them, and the failure stands. */
export async function excuseIfAlwaysEmpty(
  checkout: Checkout,
  base: string,
  check: Check,
  result: CheckResult,
  options: CheckOptions,
): Promise<CheckResult> {
  const old = await failureOnBase(checkout, base, check, options);
  return old?.some((line) => NO_TESTS.test(line)) ? { ...result, status: 'passed', evidence: undefined } : result;
}
