import { GitProblem, type Objects, SCRATCH_IDENTITY } from '../../../action/src/restack/objects.ts';
import { messageOf } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { git, gitBytes } from '../base/git/git.ts';

/** Lends a checkout's objects to the merge rules. They move no ref there and touch no file. */
export function objectsOf({ root }: Checkout): Objects {
  const explain = (error: unknown): never => {
    throw new GitProblem(messageOf(error));
  };
  return {
    git: (args) => gitBytes(root, args, { accept: [1], env: SCRATCH_IDENTITY }).catch(explain),
    remote: (args) => git(root, args).catch(explain),
  };
}
