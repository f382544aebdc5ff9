// Nothing says which of a crate's features work together, or on this machine. The base shows it.
import type { Checkout } from '../../base/git/checkout.ts';
import type { Check } from '../../repo/impact/plan.ts';
import { type CheckOptions, type CheckResult, runCheck } from './check.ts';
import { evidenceFrom } from './evidence.ts';
import { addedTo, failureOnBase, linesOf } from './on-base.ts';

/** The crate refuses these features together, they need a nightly compiler, or Gradle has no such task. */
const REFUSED = /\|\s+compile_error!|error\[E0554\]|^Cannot locate tasks that match|^Task '\w+' not found in /m;
const FAULT = /^error(?!: (could not compile|(doc)?test failed|\d+ targets? failed))|^test .* FAILED$/;

/** Runs a check that may never have worked. If so, its narrower commands take its place. */
export async function runTentatively(
  checkout: Checkout,
  base: string | undefined,
  check: Check,
  options: CheckOptions,
): Promise<CheckResult> {
  const { evidence = '', ...result } = await runCheck(check, { ...options, verbose: true });
  if (result.status === 'passed') return result;
  const lines = linesOf(evidence);
  const isOld = async () => {
    const faults = lines.filter((line) => FAULT.test(line));
    const old = faults.length > 0 && (await failureOnBase(checkout, base ?? 'HEAD', check, options));
    return old && addedTo(old, faults, (line) => line.replace(/\(line \d+\)/, '')).length === 0;
  };
  if (result.status !== 'failed' || !(REFUSED.test(evidence) || (await isOld()))) {
    const shown = options.verbose ? evidence : `${evidence.split('\n', 1)[0]}\n${evidenceFrom(lines.join('\n'))}`;
    return { ...result, evidence: shown };
  }
  for (const command of check.tentative?.narrower ?? []) {
    const narrow = await runTentatively(checkout, base, { ...check, command, tentative: { narrower: [] } }, options);
    if (narrow.status !== 'passed') return { ...narrow, command: check.command };
  }
  return { ...result, name: `${check.name} as far as it works here`, status: 'passed' };
}
