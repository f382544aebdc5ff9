import { text } from '@clack/prompts';
import { InvalidArgumentError } from 'commander';
import { Refusal } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { readPolicy } from '../../repo/policy.ts';
import { ACTION_FORMS, installedAction, isAction } from '../../setup/init/action-source.ts';
import { applyChanges, diffOf, type ProposedChange } from '../../setup/init/change.ts';
import { readGitHubFacts } from '../../setup/init/github-facts.ts';
import { describeSecrets, HOSTED_WORKFLOWS } from '../../setup/init/hosted-workflows.ts';
import { proposeInit } from '../../setup/init/proposal.ts';
import { readWorkflowFiles } from '../../setup/init/workflow-files.ts';
import { adviceOf, type Outlook, outlookOf } from '../../setup/landing.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { asLines, notify, print, report } from '../output.ts';
import { answer, canAsk, confirmed, requireTerminal } from '../prompts.ts';

interface Options extends CommonOptions {
  yes?: boolean;
  dryRun?: boolean;
  action?: string;
  plugin: boolean;
  claudeMd: boolean;
  judge?: boolean;
  build?: boolean;
  ci: boolean;
  app?: boolean;
  runner?: string[];
}

export default reportingCommand(
  'init',
  "Set up this repository: the Action's workflow and its policy.",
  'yah init --yes --action acme/you-are-here@v1',
)
  .option('-y, --yes', 'accept every change without asking')
  .option('--dry-run', 'show the changes and write nothing')
  .option('--action <owner/repo@ref>', 'where the Action is (default: where yah was installed from)')
  .option('--app', 'create a GitHub App for the workflows, so that CI runs again after a restack')
  .option(
    '--runner <labels>',
    'where the jobs run (default: ubuntu-latest; self-hosted on Enterprise Server)',
    parseLabels,
  )
  .option('--judge', 'add the workflow that has a model judge each phase on a runner')
  .option('--build', 'add the workflow that builds a committed plan on runners')
  .option('--no-ci', 'do not offer to let CI that is filtered to the trunk run on stacked pull requests')
  .option('--no-plugin', 'do not offer to enable the plugin for teammates')
  .option('--no-claude-md', "do not offer to add yah's block to CLAUDE.md or AGENTS.md")
  .action(async (options: Options) => {
    const checkout = requireCheckout(options.cwd);
    if (options.action !== undefined && !isAction(options.action)) {
      throw new Refusal(`--action takes ${ACTION_FORMS}, not ${JSON.stringify(options.action)}.`);
    }
    const policy = await readPolicy(checkout);
    const github = await readGitHubFacts(checkout, policy);
    const apps = options.app ? await import('../../setup/app/register.ts') : undefined;
    const appPlace = await apps?.placeForNewApp(checkout.root, github);
    const request = {
      ...options,
      github,
      findAction: async () => (await installedAction()) ?? askForAction(options),
      canAsk: canAsk(options) && !options.dryRun,
    };
    const proposal = await proposeInit(checkout, { ...request, newApp: appPlace && apps?.FUTURE_APP });
    const { action, notes } = proposal;
    let { changes } = proposal;
    // The workflows that cost money are long and usually declined, so their text is not printed.
    const shown = changes.filter(({ costsMoney }) => !costsMoney);
    if (!options.json) print(shown.map(diffOf).join('\n'));

    const paths = (options.dryRun ? [] : await accept(changes, options)).map(({ path }) => path);
    const newApp = appPlace && paths.length > 0 ? await apps?.registerApp(appPlace, notify) : undefined;
    if (newApp) ({ changes } = await proposeInit(checkout, { ...request, action, newApp }));
    const accepted = changes.filter(({ path }) => paths.includes(path));
    applyChanges(checkout.root, accepted);
    // So that `yah` lists the project, and opens it by name.
    if (!options.dryRun) await (await import('../../session/where/parsed.ts')).parsePlan(checkout);

    const isDeclined = changes.length > 0 && accepted.length === 0;
    const commands =
      options.dryRun || isDeclined
        ? undefined
        : await (await import('../draft-commands.ts')).offerFirstDraft(checkout, options);

    const leftToDo = apps && appPlace && newApp ? await apps.finishApp(appPlace, newApp, notify) : [];
    if (leftToDo.length > 0) process.exitCode = 1;
    notes.push(...leftToDo, ...secretsNeededBy(accepted, proposal.app));
    if (github.unread) notes.push(`The repository's settings were not read. ${github.unread}`);
    const workflows = readWorkflowFiles(checkout.root, options.dryRun ? shown : []);
    const landing = github.trunks.map((trunk) => outlookOf({ ...trunk, policy, workflows }));
    const files = changes.map((change) => ({
      path: change.path,
      written: accepted.includes(change),
      diff: diffOf(change),
    }));
    report(options, { action, files, notes, landing, commands }, () =>
      asLines([
        ...notes,
        ...landing.flatMap(describeOutlook),
        ...(changes.length === 0 && commands?.written ? [] : outcome(changes, accepted)),
      ]),
    );
  });

function parseLabels(text: string): string[] {
  const labels = text.split(',').map((label) => label.trim());
  if (labels.every((label) => /^[\w][\w.:=/@+ -]*$/.test(label))) return labels;
  throw new InvalidArgumentError('Give labels with commas between them, such as self-hosted,linux.');
}

function describeOutlook(outlook: Outlook) {
  return [outlook.verdict, ...outlook.obstacles.map(({ why }) => `- ${why}`), adviceOf(outlook)];
}

async function askForAction(options: Options): Promise<string> {
  if (!canAsk(options))
    throw new Refusal(
      `The workflow must name the GitHub repository that yah comes from, and this copy cannot tell where it was installed from. Pass --action: run the same command with \`--action <owner>/<repo>@<commit>\`, naming the repository that you cloned yah from, or your own copy of it on GitHub. \`git remote -v\` and \`git rev-parse HEAD\` in that clone show both.`,
    );
  const validate = (value = '') => (isAction(value.trim()) ? undefined : `Give ${ACTION_FORMS}.`);
  return answer<string>(
    await text({ message: 'Which GitHub repository holds yah, for the workflow to use? (owner/repo@ref)', validate }),
  ).trim();
}

async function accept(changes: ProposedChange[], options: Options): Promise<ProposedChange[]> {
  if (options.yes || changes.length === 0) return changes;
  requireTerminal(options);
  const needed = changes.filter(({ question }) => !question);
  const message = `Write ${needed.map(({ path }) => path).join(' and ')}?`;
  if (needed.length > 0 && !(await confirmed(message))) return [];
  const accepted = [...needed];
  for (const change of changes) {
    const { question: message, costsMoney } = change;
    if (message && (await confirmed(message, !costsMoney))) accepted.push(change);
  }
  return accepted;
}

function secretsNeededBy(accepted: ProposedChange[], app: string | undefined): string[] {
  return HOSTED_WORKFLOWS.filter(({ path }) => accepted.some((change) => change.path === path && !change.before)).map(
    ({ path, secrets }) => `${path} needs these secrets: ${describeSecrets(secrets(app))}.`,
  );
}

function outcome(changes: ProposedChange[], accepted: ProposedChange[]): string[] {
  if (changes.length === 0) return ['This repository is already set up. Nothing to change.'];
  if (accepted.length === 0) return ['Nothing was written.'];
  const paths = accepted.map(({ path }) => path).join(', ');
  return [`Wrote ${paths}.`, 'Next: commit the changes, get them onto the default branch, and run yah doctor.'];
}
