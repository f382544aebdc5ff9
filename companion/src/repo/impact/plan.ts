// Which of the checks a change calls for. This is advice for the inner loop: a proof runs them all.
import { quote } from '../../base/text/shell.ts';
import { type Check, exercisesCode } from '../checks/check.ts';
import type { ListedCheck } from '../checks/list.ts';
import { isInside } from '../paths.ts';
import { narrow } from './narrow.ts';
import { type ChangeFacts, type Scope, scopeOf } from './scope.ts';

export interface ChosenChecks {
  checks: Check[];
  /** The commands that a proof runs and this plan does not, or only in part. */
  narrowed: string[];
}

export function planChecks(all: ListedCheck[], findings: ChangeFacts): ChosenChecks {
  const scope = scopeOf(findings);
  const planned = findings.tier === 'docs' ? [] : all.map((check) => partOf(check, scope, findings));
  // Changed code is never passed by a linter alone while the repository has more.
  const isTooLittle =
    findings.tier !== 'docs' && !planned.flat().some((each) => exercisesCode(each) && !each.alwaysPasses);
  const parts = isTooLittle ? all.map((check) => [check]) : planned;
  return {
    checks: parts.flat().map((check) => asCheck(check, findings.base)),
    narrowed: all
      .filter((check, at) => parts[at]?.[0] !== check && !check.isBackup)
      .map(({ command, cwd }) => (cwd === '.' ? command : `${command} (in ${cwd})`)),
  };
}

/** The check as it is run, with the commit in place of the policy's `{base}`. */
export function asCheck(
  { name, kind, command, cwd, alsoTests, fallback, isOptional, isBackup }: ListedCheck,
  base: string,
): Check {
  const filled = command.replace(/(?<!\$)(["']?)\{base\}\1/g, () => quote(base));
  return { name, kind, command: filled, cwd, alsoTests, fallback, isOptional, isBackup };
}

function partOf(check: ListedCheck, scope: Scope, findings: ChangeFacts): ListedCheck[] {
  const { folder, stack, kind, parts } = check;
  const packages = (kind === 'build' ? scope.built : scope.packages).filter(
    (each) => isInside(each.path, folder) && (stack ?? each.stack) === each.stack,
  );
  if (check.isForPackage) return packages.some(({ path }) => path === folder) ? [check] : [];
  const isReached = packages.length > 0 || (!stack && [...findings.reach.all].some((path) => isInside(path, folder)));
  if (scope.whole.some((each) => isInside(folder, each) || (isReached && isInside(each, folder)))) return [check];
  if (!isReached) return [];
  if (parts) return parts.flatMap((part) => partOf(part, scope, findings));
  const command = narrow(check, packages, findings);
  return [command === undefined || command === check.command ? check : { ...check, command, fallback: check.command }];
}
