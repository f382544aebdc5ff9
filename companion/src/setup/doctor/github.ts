// The repository's settings on GitHub, which no file shows.
import { branchRulesOf, isProtected } from '../../../../action/src/github/branch-rules.ts';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { readTrunkSettings, type TrunkSettings } from '../../../../action/src/github/trunk-settings.ts';
import { defaultBranchOf, isActionInstalled } from '../../../../action/src/github/workflows.ts';
import { POLICY_PATH, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import { connectCheckout } from '../../base/github/connect.ts';
import { Refusal } from '../../base/refusal.ts';
import { type Finding, ok, orElse, problem, unchecked, warning } from './check.ts';
import { type Repository, repositoryCheck } from './repository.ts';
import { hasOwnToken } from './workflow.ts';

export const githubCheck = repositoryCheck('github', async (repository) => {
  const client = await connectCheckout(repository.checkout).catch((error: unknown) => {
    // The token check has said why.
    throw error instanceof Refusal
      ? new Refusal("The repository's settings cannot be read until the token check passes.")
      : error;
  });
  if (!client) return [unchecked('The remote "origin" is not on GitHub, so no settings were read.')];
  const findings = repository.workflows.own ? [await installation(client)] : [];
  for (const trunk of repository.policy.trunks ?? [await defaultBranchOf(client)])
    findings.push(...trunkFindings(trunk, await readTrunkSettings(client, trunk), repository));
  return findings;
});

async function installation(client: GitHub): Promise<Finding> {
  if (await isActionInstalled(client)) return ok('The workflow is on the default branch and enabled.');
  return problem(
    `${WORKFLOW_PATH} is not on the default branch, or is disabled, so the Action does not run.`,
    'Get it onto the default branch, and see that it is enabled on the Actions tab.',
  );
}

function trunkFindings(trunk: string, settings: TrunkSettings, { policy, workflows: { own } }: Repository): Finding[] {
  if (!settings.ref)
    return [problem(`GitHub has no branch ${trunk}.`, `Push it, or correct trunks in ${POLICY_PATH}.`)];
  const rules = branchRulesOf(settings.ref, settings.mergeQueue !== undefined);
  const allowed = (['merge', 'squash', 'rebase'] as const).filter(
    (method) => settings[method] && !rules.forbiddenMethods.includes(method),
  );
  const method = policy.merge_method ?? allowed[0];
  const isUsable = method !== undefined && allowed.includes(method);
  return orElse(
    [
      !isUsable &&
        problem(
          `${trunk} allows ${allowed.join(' and ') || 'no merge method'}${method ? `, but merge_method is ${method}` : ''}.`,
          `Change the repository's settings or rules, or merge_method in ${POLICY_PATH}.`,
        ),
      isUsable &&
        method !== 'merge' &&
        warning(
          `Merges into ${trunk} are ${method}-only, so each child waits for \`yah restack\` once its parent lands.`,
          'Allow and use merge commits, and a whole stack lands in one run.',
        ),
      !isProtected(settings.ref) &&
        warning(
          `${trunk} has no branch protection, so nothing on GitHub stops a direct or forced push.`,
          'Add a ruleset that requires a pull request and your CI checks.',
        ),
      rules.mergeQueue &&
        policy.auto_merge &&
        own &&
        !hasOwnToken(own) &&
        problem(
          `${trunk} has a merge queue, which runs no CI for a pull request that GITHUB_TOKEN adds.`,
          `Give the Action an App's token as its \`token\` input in ${WORKFLOW_PATH}.`,
        ),
    ],
    `${trunk} is protected and takes merge commits.`,
  );
}
