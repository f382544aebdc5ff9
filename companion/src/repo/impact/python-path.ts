import type { Package } from '../map/map.ts';
import type { Check } from './plan.ts';

/**
 * Any test may import a changed Python package, declared or not, and whatever command starts it.
 * What is installed may be an old copy, or lead to another worktree.
 */
export function importingChanged(checks: Check[], changed: Pick<Package, 'installs'>[]): Check[] {
  const folders = changed.flatMap(({ installs }) => installs ?? []);
  if (folders.length === 0) return checks;
  return checks.map((check) =>
    check.kind === 'test' ? { ...check, importsFrom: [...new Set([...(check.importsFrom ?? []), ...folders])] } : check,
  );
}
