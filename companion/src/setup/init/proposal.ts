// Works out what `yah init` would write. It writes nothing itself.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { patternFor } from '../../../../action/src/rails/filter-pattern.ts';
import { POLICY_PATH, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import { wakes } from '../../../../action/src/rails/workflows.ts';
import { Refusal } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { withEntry } from '../../base/text/yaml-edit.ts';
import { readPolicy } from '../../repo/policy.ts';
import { parseAction } from './action-source.ts';
import { changeTo, type ProposedChange } from './change.ts';
import { isFilteredToTrunk, unfilteredCi } from './ci-triggers.ts';
import type { GitHubFacts } from './github-facts.ts';
import { companionOf, HOSTED_WORKFLOWS, updateHosted, withoutEnvironment } from './hosted-workflows.ts';
import { instructionsFile, SETTINGS_PATH, withInstructions, withPluginEnabled } from './teammates.ts';
import { isPinned, renderWorkflow, type WorkflowSettings } from './workflow.ts';
import { checksPulls, landingBranches, readWorkflowFiles, type WorkflowFiles } from './workflow-files.ts';
import { settingsOf, updateWorkflow } from './workflow-update.ts';

export interface InitRequest {
  action?: string;
  /** Asked only when neither `action` nor an existing workflow says where the Action is. */
  findAction: () => Promise<string>;
  plugin: boolean;
  claudeMd: boolean;
  /** Whether to offer the edit for CI that is filtered to the trunk. */
  ci?: boolean;
  judge?: boolean;
  build?: boolean;
  runner?: string[];
  /** A GitHub App for the workflows to start using. */
  newApp?: { slug: string; client_id: string };
  github?: GitHubFacts;
  /** Without its flag, a workflow that spends money is offered only to a person. */
  canAsk?: boolean;
}

export interface InitProposal {
  action: string;
  /** The client id of the App that the workflows use. */
  app?: string;
  changes: ProposedChange[];
  notes: string[];
}

/** Enterprise Server has none of GitHub's own runners, and gives this label to each of the company's. */
const ENTERPRISE_RUNNER = ['self-hosted'];

export async function proposeInit(checkout: Checkout, request: InitRequest): Promise<InitProposal> {
  const { root } = checkout;
  const files = readWorkflowFiles(root);
  const { own, others, unreadable } = files;
  const broken = unreadable.find(({ path }) =>
    [{ path: WORKFLOW_PATH }, ...HOSTED_WORKFLOWS].some((ours) => ours.path === path),
  );
  if (broken) throw new Refusal(`${broken.path} cannot be read: ${broken.problem}. Fix or delete it first.`);
  const trunks =
    request.github?.trunks.map(({ trunk }) => trunk) ?? (await landingBranches(checkout, await readPolicy(checkout)));

  const existing = own && settingsOf(own);
  const action = request.action ?? existing?.action ?? (await request.findAction());
  // A name that no file has may be that of a workflow which GitHub runs itself, such as CodeQL.
  const kept = (existing?.wakeOn ?? []).map((entry) =>
    others.some(({ name }) => name === entry) ? patternFor(entry) : entry,
  );
  const unheard = others.filter((workflow) => checksPulls(workflow, trunks) && !wakes(kept, workflow));
  const isOnServer = request.github?.isEnterpriseServer === true;
  const wanted = {
    action,
    wakeOn: [...kept, ...new Set(unheard.map(({ name }) => patternFor(name)))],
    runner: request.runner ?? (existing ? existing.runner : isOnServer ? ENTERPRISE_RUNNER : undefined),
    app: request.newApp?.client_id ?? existing?.app,
    appName: request.newApp?.slug ?? existing?.appName,
  };

  const repository = parseAction(action)?.repository;
  const instructions = instructionsFile(root);
  const filtered = request.ci ? others.filter((workflow) => isFilteredToTrunk(workflow, trunks)) : [];
  const changes = [
    changeTo(root, WORKFLOW_PATH, (text) => (own ? updateWorkflow(text, own, wanted) : renderWorkflow(wanted))),
    policyChange(root, action, request),
    ...filtered.map((workflow) => unfilteredCi(root, workflow)),
    ...(await hostedChanges(root, files, request, existing, wanted)),
    request.plugin &&
      repository &&
      offer(
        'Enable the yah plugin for everyone who opens this repository in Claude Code?',
        changeTo(root, SETTINGS_PATH, (text) => withPluginEnabled(text, repository)),
      ),
    request.claudeMd && offer(`Add yah's block to ${instructions}?`, changeTo(root, instructions, withInstructions)),
  ];
  const notes = [
    ...unreadable.map(({ path, problem }) => `${path} cannot be read, so its ending will not wake yah: ${problem}.`),
    wanted.wakeOn.length === 0 && 'No workflow here checks pull requests. Run yah init again once one does.',
    !isPinned(action) && `${action} can be moved, and the job can merge. Give --action a full commit SHA to pin it.`,
    isOnServer &&
      !existing &&
      repository &&
      `Enterprise Server finds ${repository} only through GitHub Connect, or in a copy of its own that --action names.`,
  ];
  return {
    action,
    app: wanted.app,
    changes: changes.flatMap((change) => change || []),
    notes: notes.flatMap((note) => note || []),
  };
}

function policyChange(root: string, action: string, { newApp }: InitRequest): ProposedChange | undefined {
  const isNew = !existsSync(join(root, POLICY_PATH));
  if (!isNew && !newApp) return undefined;
  return changeTo(root, POLICY_PATH, (old) => {
    const text = isNew ? renderPolicy(action) : old;
    const edited = newApp ? withEntry(text, ['app'], JSON.stringify(newApp.slug)) : text;
    if (edited !== undefined) return edited;
    throw new Refusal(
      `yah cannot add \`app\` to ${POLICY_PATH}. Nothing was written. Give each key a line of its own.`,
    );
  });
}

async function hostedChanges(
  root: string,
  { others }: WorkflowFiles,
  request: InitRequest,
  was: WorkflowSettings | undefined,
  wanted: WorkflowSettings,
): Promise<(ProposedChange | undefined)[]> {
  // Offered only the first time, so that someone who said no is not asked again.
  const isOffered = request.canAsk && !was;
  const relevant = HOSTED_WORKFLOWS.map((workflow) => ({
    workflow,
    file: others.find(({ path }) => path === workflow.path),
  })).filter(({ workflow, file }) => file || request[workflow.key] || isOffered);
  if (relevant.length === 0) return [];
  const lacksEnvironments = (await request.github?.hasEnvironments()) === false;
  return relevant.map(({ workflow, file }) => {
    const change = changeTo(root, workflow.path, (old) => {
      const text = file
        ? updateHosted(workflow, old, file, was ?? wanted, wanted)
        : workflow.render(companionOf(wanted.action), wanted);
      return lacksEnvironments ? withoutEnvironment(text) : text;
    });
    return file || request[workflow.key]
      ? change
      : change && { ...change, question: workflow.question, costsMoney: true };
  });
}

function offer(question: string, change: ProposedChange | undefined): ProposedChange | undefined {
  return change && { ...change, question };
}

/** A policy that merges nothing, with the keys that most repositories go on to set. */
function renderPolicy(action: string): string {
  const source = parseAction(action);
  const home = source ? `https://raw.githubusercontent.com/${source.repository}/${source.ref}` : '..';
  return `# yaml-language-server: $schema=${home}/docs/yah.schema.json
# yah's rules for this repository. They are read from the default branch, so a branch cannot loosen them.

# Merge a pull request once every gate passes. While this is false, yah only draws maps and retargets.
auto_merge: false
# The logins whose phase pull requests may merge.
authors: []

# judge: required            # hold a pull request that was never judged
# checks: [test]             # checks that must have reported, besides those that GitHub requires
# sensitive: [migrations/**] # paths whose changes wait for a person
# after_merge: [deploy.yml]  # workflows to dispatch, since a merge by GITHUB_TOKEN starts none
# map: both                  # or body, comment, off
`;
}
