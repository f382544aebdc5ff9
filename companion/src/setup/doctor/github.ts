// What only GitHub can tell: what the token may do, the repository's settings, and whether a stack lands under them.

import { canReadChecks, canWrite, readViewer } from '../../../../action/src/github/access.ts';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { isFailure } from '../../../../action/src/github/errors.ts';
import { readSecretNames } from '../../../../action/src/github/secrets.ts';
import { isActionInstalled } from '../../../../action/src/github/workflows.ts';
import { POLICY_PATH, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import { messageOf, Refusal } from '../../base/errors.ts';
import { connectCheckout } from '../../base/github/connect.ts';
import { APP_KEY } from '../../run/hosted/names.ts';
import { readTrunks } from '../init/github-facts.ts';
import { appStepOf } from '../init/workflow-update.ts';
import { adviceOf, type LandingFacts, type Obstacle, outlookOf, USE_AN_APP } from '../landing.ts';
import {
  type DoctorCheck,
  type DoctorFinding,
  ok,
  problem,
  type RepositorySetup,
  repositoryCheck,
  unchecked,
  warning,
} from './check.ts';

export const githubCheck = repositoryCheck(async (repository) => {
  // Without GitHub, doctor still reports what the files show.
  const withoutGitHub = (why: string) => [
    unchecked(why),
    ...repository.trunks.flatMap((trunk) => landingFindings({ ...repository, trunk })),
  ];
  try {
    const client = await connectCheckout(repository.checkout);
    if (!client) return withoutGitHub('The remote "origin" is not on GitHub, so no settings were read.');
    return await findingsOn(client, repository);
  } catch (error) {
    const lacksToken = error instanceof Refusal;
    return withoutGitHub(lacksToken ? 'The settings cannot be read until the token check passes.' : messageOf(error));
  }
});

async function findingsOn(client: GitHub, repository: RepositorySetup): Promise<DoctorFinding[]> {
  const { own } = repository.workflows;
  const isInstalled = own && (await isActionInstalled(client));
  const findings = [
    isInstalled && ok('The workflow is on the default branch and enabled.'),
    isInstalled === false &&
      problem(
        `${WORKFLOW_PATH} is not on the default branch, or is disabled, so the Action does not run.`,
        'Get it onto the default branch, and see that it is enabled on the Actions tab.',
      ),
    own && appStepOf(own) && (await findingOnApp(client, repository)),
  ].flatMap((finding) => finding || []);
  for (const { trunk, settings } of await readTrunks(client, repository.policy)) {
    if (!settings) {
      findings.push(problem(`GitHub has no branch ${trunk}.`, `Push it, or correct trunks in ${POLICY_PATH}.`));
      continue;
    }
    if (!settings.isProtected) {
      const message = `${trunk} has no branch protection, so nothing on GitHub stops a direct or forced push.`;
      findings.push(warning(message, 'If your plan has rulesets, add one that requires a pull request and your CI.'));
    }
    findings.push(...landingFindings({ ...repository, trunk, settings, isInstalled }));
  }
  return findings;
}

async function findingOnApp(client: GitHub, { policy }: RepositorySetup): Promise<DoctorFinding> {
  const secrets = await readSecretNames(client);
  if (secrets && !secrets.includes(APP_KEY))
    return problem(
      `The repository has no secret ${APP_KEY}, so the Action cannot work as its App.`,
      'Run `yah init --app`.',
    );
  if (!policy.app)
    return warning(
      "The policy names no App, so that App's statuses do not count.",
      `Set \`app\` in ${POLICY_PATH} to its slug.`,
    );
  return secrets
    ? ok(`The Action works as the App ${policy.app}.`)
    : unchecked(`Only an admin can see whether the App's key is in the secret ${APP_KEY}.`);
}

function landingFindings(situation: LandingFacts): DoctorFinding[] {
  const outlook = outlookOf(situation);
  const { lands, verdict, obstacles } = outlook;
  const level = lands === undefined ? 'unchecked' : lands ? 'ok' : 'warning';
  // The other checks have named what is wrong with the policy and the workflow.
  const causes = obstacles.filter(({ check }) => check === 'ci' || check === 'github');
  return [
    ...causes.map((obstacle) => findingOf(obstacle, situation)),
    { check: 'landing', level, message: verdict, fix: adviceOf(outlook) },
  ];
}

/** A repository's rules count as a problem only if merging is on and they stop yah from merging unattended. */
function findingOf({ check, why, change = USE_AN_APP, isReview }: Obstacle, { policy }: LandingFacts): DoctorFinding {
  const isProblem = check === 'ci' || (policy.auto_merge && !isReview);
  return { check, ...(isProblem ? problem : warning)(why, `${change.charAt(0).toUpperCase()}${change.slice(1)}.`) };
}

const FIX = 'Set GH_TOKEN to a token that may push here, or unset it and run `gh auth login`.';

export const tokenCheck: DoctorCheck = async (checkout) => {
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
};
