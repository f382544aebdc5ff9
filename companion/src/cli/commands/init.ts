import { confirm, text } from '@clack/prompts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { Refusal } from '../../base/refusal.ts';
import { readState } from '../../plan/store.ts';
import { savePlanSummary } from '../../plan/summary.ts';
import { ACTION_FORMS, installedAction, isAction } from '../../setup/init/action-source.ts';
import { applyChanges, type Change, diffOf } from '../../setup/init/change.ts';
import { describeSecrets, HOSTED_WORKFLOWS } from '../../setup/init/hosted-workflows.ts';
import { proposeInit } from '../../setup/init/proposal.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { print, report } from '../output.ts';
import { answer, canAsk } from '../prompts.ts';

interface Options extends CommonOptions {
  yes?: boolean;
  dryRun?: boolean;
  action?: string;
  plugin: boolean;
  claudeMd: boolean;
  judge?: boolean;
  build?: boolean;
}

export default reportingCommand(
  'init',
  "Set up this repository: the Action's workflow and its policy.",
  'yah init --yes --action acme/you-are-here@v1',
)
  .option('-y, --yes', 'accept every change without asking')
  .option('--dry-run', 'show the changes and write nothing')
  .option('--action <owner/repo@ref>', 'where the Action is (default: where yah was installed from)')
  .option('--judge', 'add the workflow that has a model judge each phase on a runner')
  .option('--build', 'add the workflow that builds a committed plan on runners')
  .option('--no-plugin', 'do not offer to enable the plugin for teammates')
  .option('--no-claude-md', "do not offer to add yah's block to CLAUDE.md or AGENTS.md")
  .action(async (options: Options) => {
    const checkout = requireCheckout(options.cwd);
    if (options.action !== undefined && !isAction(options.action)) {
      throw new Refusal(`--action takes ${ACTION_FORMS}, not ${JSON.stringify(options.action)}.`);
    }
    const findAction = async () => (await installedAction()) ?? askForAction(options);
    const request = { ...options, findAction, canAsk: canAsk(options) && !options.dryRun };
    const { action, changes, notes } = await proposeInit(checkout, request);
    // Those are long, and mostly declined.
    const shown = changes.filter(({ costsMoney }) => !costsMoney);
    if (!options.json) print(shown.map(diffOf).join('\n'));

    const accepted = options.dryRun ? [] : await accept(changes, options);
    applyChanges(checkout.root, accepted);
    // So that `yah` lists the project, and opens it by name.
    if (!options.dryRun) savePlanSummary(checkout, await readState(checkout));
    notes.push(...secretsNeededBy(accepted));
    const files = changes.map((change) => ({
      path: change.path,
      written: accepted.includes(change),
      diff: diffOf(change),
    }));
    report(options, { action, files, notes }, () => [...notes, outcome(changes, accepted)].join('\n'));
  });

async function askForAction(options: Options): Promise<string> {
  if (!canAsk(options))
    throw new Refusal(
      `The workflow needs yah's own GitHub repository, and this copy cannot tell where it was installed from, which a global npm install never records. Pass --action ${ACTION_FORMS}.`,
    );
  const validate = (value = '') => (isAction(value.trim()) ? undefined : `Give ${ACTION_FORMS}.`);
  return answer<string>(
    await text({ message: 'Which GitHub repository holds yah, for the workflow to use? (owner/repo@ref)', validate }),
  ).trim();
}

async function accept(changes: Change[], options: Options): Promise<Change[]> {
  if (options.yes || changes.length === 0) return changes;
  if (!canAsk(options)) throw new Refusal('Nothing was written, since there is no terminal to ask on. Pass --yes.');
  const needed = changes.filter(({ question }) => !question);
  const message = `Write ${needed.map(({ path }) => path).join(' and ')}?`;
  if (needed.length > 0 && !answer(await confirm({ message }))) return [];
  const accepted = [...needed];
  for (const change of changes) {
    const { question: message, costsMoney } = change;
    if (message && answer(await confirm({ message, initialValue: !costsMoney }))) accepted.push(change);
  }
  return accepted;
}

function secretsNeededBy(accepted: Change[]): string[] {
  return HOSTED_WORKFLOWS.filter(({ path }) => accepted.some((change) => change.path === path && !change.before)).map(
    ({ path, secrets }) => `${path} needs these secrets: ${describeSecrets(secrets)}.`,
  );
}

function outcome(changes: Change[], accepted: Change[]): string {
  if (changes.length === 0) return 'This repository is already set up. Nothing to change.';
  if (accepted.length === 0) return 'Nothing was written.';
  const paths = accepted.map(({ path }) => path).join(', ');
  return `Wrote ${paths}.\nNext: commit the changes, get them onto the default branch, and run yah doctor.`;
}
