import { join } from 'node:path';
import { isFolder } from '../../base/files/stat.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import { isInstalled, withTrialCopy } from '../../base/git/trial-copy.ts';
import type { Check } from '../../repo/impact/plan.ts';
import { loadMap } from '../../repo/map/load.ts';
import { type CheckOptions, runCheck } from './check.ts';

/** All that a check prints when it fails on the base. Undefined where it passes there, or cannot run. */
export function failureOnBase(
  checkout: Checkout,
  base: string,
  check: Check,
  options: CheckOptions,
): Promise<string[] | undefined> {
  return withTrialCopy(checkout, async ({ root, git, bringIgnored }) => {
    await git(['checkout', '--quiet', '--detach', base]);
    if (!isFolder(join(root, check.cwd))) return undefined;
    // There the same command may run another script.
    const { projects, packages } = await loadMap(requireCheckout(root));
    const commands = [...projects, ...packages].flatMap((each) => each.commands);
    if (commands.some(({ kind, publishes }) => publishes && kind === check.kind)) return undefined;
    await bringIgnored(isInstalled);
    // The base may lack a package that the check names, so there it runs over the whole project.
    const whole = { ...check, command: check.fallback ?? check.command, fallback: undefined };
    // Cargo would take what the base built in a shared folder for the head's. uv would install the copy.
    const env = { ...options.env, CARGO_TARGET_DIR: join(root, 'target'), UV_NO_SYNC: '1' };
    const { status, evidence = '' } = await runCheck(whole, { ...options, env, cwd: root, verbose: true });
    return status === 'failed' ? linesOf(evidence.replaceAll(root, checkout.root)) : undefined;
  });
}

/** A failed check's output, less the line that says how it ended. */
export const linesOf = (evidence: string) => evidence.split(/\r?\n/).slice(1);

/** The lines that `old` has no match for. Each old line matches once. */
export function addedTo(old: string[], lines: string[], keyOf: (line: string) => string): string[] {
  const left = new Map<string, number>();
  for (const key of old.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return lines.filter((line) => {
    const key = keyOf(line);
    const count = left.get(key) ?? 0;
    left.set(key, count - 1);
    return count <= 0;
  });
}
