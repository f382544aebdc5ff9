import { posix } from 'node:path';
import { AUTO_MERGE_LABEL, POLICY_PATH } from '../../../../action/src/rails/names.ts';
import { orElse, problem, warning } from './check.ts';
import { repositoryCheck } from './repository.ts';

export const policyCheck = repositoryCheck('policy', ({ policy, policyError, workflows }) => {
  if (policyError) return [problem(policyError.message, 'Correct the file. Until then nothing merges.')];
  const canDispatch = (file: string) =>
    workflows.others.some(({ path, on }) => posix.basename(path) === posix.basename(file) && on.workflow_dispatch);
  return orElse(
    [
      policy.auto_merge &&
        policy.authors.length === 0 &&
        warning(
          `auto_merge is on but authors is empty, so only pull requests labelled ${AUTO_MERGE_LABEL} merge.`,
          `List the logins that open phase pull requests under authors in ${POLICY_PATH}.`,
        ),
      ...policy.after_merge
        .filter((file) => !canDispatch(file))
        .map((file) =>
          problem(
            `after_merge names ${file}, but no such workflow can be dispatched.`,
            'Give its file name, and add `workflow_dispatch:` to its events.',
          ),
        ),
    ],
    `Auto-merge is ${policy.auto_merge ? `on for ${policy.authors.join(', ')}` : 'off'}.`,
  );
});
