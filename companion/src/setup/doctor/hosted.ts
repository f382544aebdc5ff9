// Whether the judge and build workflows, where a repository has them, can run.
import { hasEnvironments, readSecretNames } from '../../../../action/src/github/secrets.ts';
import { isActionInstalled } from '../../../../action/src/github/workflows.ts';
import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import { botLogin } from '../../../../action/src/rails/trust.ts';
import type { WorkflowFile } from '../../../../action/src/rails/workflows.ts';
import { objectId } from '../../base/git/git.ts';
import { connectCheckout } from '../../base/github/connect.ts';
import { readPlanFile } from '../../plan/plan-file.ts';
import { readState } from '../../plan/store.ts';
import { ENVIRONMENT } from '../../run/hosted/names.ts';
import {
  appOf,
  describeSecrets,
  HOSTED_WORKFLOWS,
  type HostedWorkflow,
  usesEnvironment,
} from '../init/hosted-workflows.ts';
import {
  type DoctorFinding,
  orElse,
  problem,
  type RepositorySetup,
  repositoryCheck,
  unchecked,
  warning,
} from './check.ts';

/** Only someone with write access, or a schedule, can cause these events. */
const WRITERS_EVENTS = ['workflow_dispatch', 'status', 'schedule', 'push'];

export const hostedCheck = repositoryCheck(async (repository) => {
  const present = HOSTED_WORKFLOWS.flatMap((workflow) => {
    const file = repository.workflows.others.find(({ path }) => path === workflow.path);
    return file ? { workflow, file } : [];
  });
  if (present.length === 0) return [];
  const client = await connectCheckout(repository.checkout);
  const secrets = client && (await readSecretNames(client, ENVIRONMENT));
  const lacksEnvironments = client && !(await hasEnvironments(client));
  const findings: DoctorFinding[] = [];
  for (const { workflow, file } of present) {
    const suspected = [
      ...faultsOfFile(workflow, file),
      workflow.key === 'build' && (await faultOfPlan(repository)),
      appOf(file) !== undefined && faultOfAuthors(repository),
      client &&
        !(await isActionInstalled(client, workflow.file)) &&
        problem(
          `${file.path} is not on the default branch, or is disabled.`,
          'Get it there and enable it, or delete it.',
        ),
      usesEnvironment(file) &&
        lacksEnvironments &&
        problem(
          `${file.path} names an environment, and a private repository on a free plan has none.`,
          "Run `yah init`, which makes it use the repository's secrets.",
        ),
      faultOfSecrets(workflow, file, secrets),
    ];
    findings.push(...orElse(suspected, `${file.path} is enabled and has its secrets.`));
  }
  return findings;
});

function faultsOfFile({ key, path }: HostedWorkflow, { on, concurrency }: WorkflowFile) {
  const rewrite = `delete the file and run \`yah init --${key}\``;
  const open = Object.keys(on).filter((event) => !WRITERS_EVENTS.includes(event));
  const needed = key === 'judge' ? 'status' : 'workflow_dispatch';
  return [
    open.length > 0 &&
      problem(`${path} runs on ${open.join(', ')}, by which a stranger may start it.`, `Remove that, or ${rewrite}.`),
    !on[needed] &&
      problem(`${path} does not run on ${needed}, so nothing starts it.`, `Add that event, or ${rewrite}.`),
    key === 'build' &&
      !concurrency &&
      problem(
        `${path} has no concurrency group, so a phase could be built twice at once.`,
        `Put it back, or ${rewrite}.`,
      ),
  ];
}

function faultOfAuthors({ policy: { auto_merge, authors, app } }: RepositorySetup): DoctorFinding | false {
  const isListed = authors.some((author) => botLogin(author.replace(/^(@|app\/)/, '')) === botLogin(app ?? ''));
  return (
    auto_merge &&
    app !== undefined &&
    !isListed &&
    warning(
      'The App opens the pull requests of a hosted build, and is not one of the authors, so they do not merge.',
      `Add "${botLogin(app)}" to authors in ${POLICY_PATH}.`,
    )
  );
}

async function faultOfPlan({ checkout }: RepositorySetup): Promise<DoctorFinding | false> {
  const { plan, name } = await readState(checkout);
  if (!plan) return false;
  if (!(await objectId(checkout.root, `HEAD:${name}`))) {
    return warning(
      `${name} is not committed, so a runner sees no plan.`,
      `Run \`git add --force ${name}\`, and commit it with the plan file.`,
    );
  }
  const isUncapped = readPlanFile(checkout, plan)?.bet?.dollars === undefined;
  return (
    isUncapped &&
    warning('The plan has no appetite in dollars, so no runner builds it.', 'Add one under ## Bet in the plan file.')
  );
}

function faultOfSecrets(
  workflow: HostedWorkflow,
  file: WorkflowFile,
  present: string[] | undefined,
): DoctorFinding | false {
  const { path } = file;
  const secrets = workflow.secrets(appOf(file));
  const where = usesEnvironment(file) ? ` --env ${ENVIRONMENT}` : '';
  if (!present) return unchecked(`Only an admin can see whether ${path} has its secrets: ${describeSecrets(secrets)}.`);
  const missing = secrets.filter((names) => !names.some((name) => present.includes(name)));
  return (
    missing.length > 0 &&
    problem(`${path} lacks ${describeSecrets(missing)}.`, `Add each with \`gh secret set${where}\`.`)
  );
}
