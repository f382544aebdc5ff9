import type { Checkout } from '../base/git/checkout.ts';
import { gitLine } from '../base/git/git.ts';
import { pathInRepo } from './plan-file-path.ts';
import type { Plan } from './state.ts';

/** The commit that brought the plan's file to origin's trunk, if one has. */
export async function arrivalOf(checkout: Checkout, trunk: string, plan: Plan): Promise<string | undefined> {
  const path = plan.file && pathInRepo(checkout, plan.file);
  const lastAdded = [
    '--literal-pathspecs',
    'log',
    '-1',
    '--first-parent',
    '--no-renames',
    '--diff-filter=A',
    '--format=%H',
  ];
  const commit =
    path && (await gitLine(checkout.root, [...lastAdded, '--no-patch', `refs/remotes/origin/${trunk}`, '--', path]));
  return commit || undefined;
}
