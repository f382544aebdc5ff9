import { canWrite, readViewer } from '../../../../action/src/github/access.ts';
import { isFailure } from '../../../../action/src/github/errors.ts';
import { canReadChecks } from '../../../../action/src/github/token-reach.ts';
import { Refusal } from '../../base/errors.ts';
import { connectCheckout } from '../../base/github/connect.ts';
import { type Check, ok, problem, unchecked } from './check.ts';

const FIX = 'Set GH_TOKEN to a token that may push here, or unset it and run `gh auth login`.';

export const tokenCheck: Check = {
  name: 'token',
  async run(checkout) {
    try {
      const client = checkout && (await connectCheckout(checkout));
      if (!client) return [];
      const { viewer, repository } = await readViewer(client);
      if (!(await canReadChecks(client))) {
        return [
          problem(
            `It is ${viewer.login}'s, and cannot read check runs, so a run could not tell whether CI passed.`,
            'A fine-grained token cannot be given that. Run `gh auth login`, or use a classic token with the repo scope.',
          ),
        ];
      }
      const permission = repository.viewerPermission;
      if (!permission) return [unchecked(`GitHub does not say what ${viewer.login} may do here.`)];
      if (canWrite(permission)) return [ok(`It is ${viewer.login}'s, who may push.`)];
      return [problem(`It is ${viewer.login}'s, who may not push here.`, FIX)];
    } catch (error) {
      if (error instanceof Refusal) return [problem(error.message, 'Until then, no run can start.')];
      if (isFailure(error, 'unauthorized', 'forbidden', 'not-found')) return [problem(error.message, FIX)];
      throw error;
    }
  },
};
