// A linter that the repository never chose may object to code that has long been there. That is no fault of a change.
import { join } from 'node:path';
import { isFolder } from '../../files/stat.ts';
import type { Checkout } from '../../git/checkout.ts';
import { withTrialCopy } from '../../git/trial-copy.ts';
import type { Check } from '../impact/plan.ts';
import { type CheckOptions, type CheckResult, runCheck } from './check.ts';
import { evidenceFrom } from './evidence.ts';

/** Lines move, so a finding is known by its file and its words. */
const unplaced = (line: string) => line.replace(/^\.[/\\]/, '').replace(/:\d+:\d+/g, '');
const isFinding = (line: string) => /^\S+:\d+:\d+: /.test(line);

/** Runs a check, and fails it only for what it does not also say of the base. */
export async function runAgainstBase(
  checkout: Checkout,
  base: string,
  check: Check,
  options: CheckOptions,
): Promise<CheckResult> {
  const { evidence = '', ...result } = await runCheck(check, { ...options, verbose: true });
  if (result.status === 'passed') return result;
  const [cause, ...lines] = evidence.split(/\r?\n/);
  const old = lines.some(isFinding) ? await findingsAt(checkout, base, check, options) : [];
  const added = lines.filter((line) => {
    const at = old.indexOf(unplaced(line));
    if (at >= 0) old.splice(at, 1);
    return at < 0 && !line.startsWith('# ');
  });
  if (result.status === 'failed' && lines.some(isFinding) && added.length === 0) return { ...result, status: 'passed' };
  const output = added.join('\n');
  return { ...result, evidence: `${cause}\n${options.verbose ? output : evidenceFrom(output)}`.trimEnd() };
}

/** The base may lack a package that the check names, so there it runs over the whole project. */
function findingsAt(checkout: Checkout, base: string, check: Check, options: CheckOptions): Promise<string[]> {
  return withTrialCopy(checkout, async ({ root, git }) => {
    await git(['checkout', '--quiet', '--detach', base]);
    if (!isFolder(join(root, check.cwd))) return [];
    const whole = { ...check, command: check.fallback ?? check.command, fallback: undefined };
    const { evidence = '' } = await runCheck(whole, { ...options, cwd: root, verbose: true });
    return evidence.split(/\r?\n/).filter(isFinding).map(unplaced);
  });
}
