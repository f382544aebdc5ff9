// Works out what `yah init` would write. It writes nothing itself.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { patternFor } from '../../../../action/src/rails/filter-pattern.ts';
import { POLICY_PATH, RAILS_JOB, WORKFLOW_PATH } from '../../../../action/src/rails/names.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { Refusal } from '../../base/refusal.ts';
import { readPolicy } from '../../repo/policy.ts';
import { parseAction } from './action-source.ts';
import { type Change, changeTo } from './change.ts';
import { HOSTED_WORKFLOWS, updateHosted } from './hosted-workflows.ts';
import { renderPolicy } from './policy-file.ts';
import { instructionsFile, SETTINGS_PATH, withInstructions, withPluginEnabled } from './teammates.ts';
import { isPinned, renderWorkflow, updateWorkflow } from './workflow.ts';
import {
  actionStepOf,
  checksPulls,
  landingBranches,
  readWorkflowFiles,
  type WorkflowFile,
  wakes,
} from './workflow-files.ts';

export interface InitRequest {
  action?: string;
  /** Asked only when neither `action` nor an existing workflow says where the Action is. */
  findAction: () => Promise<string>;
  plugin: boolean;
  claudeMd: boolean;
  judge?: boolean;
  build?: boolean;
  /** Without its flag, a workflow that spends money is offered only to a person. */
  canAsk?: boolean;
}

export interface Proposal {
  action: string;
  changes: Change[];
  notes: string[];
}

export async function proposeInit(checkout: Checkout, request: InitRequest): Promise<Proposal> {
  const { root } = checkout;
  const { own, others, unreadable } = readWorkflowFiles(root);
  const broken = unreadable.find(({ path }) => path === WORKFLOW_PATH);
  if (broken) throw new Refusal(`${WORKFLOW_PATH} cannot be read: ${broken.problem}. Fix or delete it first.`);
  const trunks = await landingBranches(checkout, await readPolicy(checkout));

  const existing = own && settingsOf(own);
  const action = request.action ?? existing?.action ?? (await request.findAction());
  // A name that no file has may be that of a workflow which GitHub runs itself, such as CodeQL.
  const kept = (existing?.wakeOn ?? []).map((entry) =>
    others.some(({ name }) => name === entry) ? patternFor(entry) : entry,
  );
  const unheard = others.filter((workflow) => checksPulls(workflow, trunks) && !wakes(kept, workflow));
  const wanted = { action, wakeOn: [...kept, ...new Set(unheard.map(({ name }) => patternFor(name)))] };

  const hosted = HOSTED_WORKFLOWS.map((workflow) => {
    const isWanted = request[workflow.key] || existsSync(join(root, workflow.path));
    const change = changeTo(root, workflow.path, (text) =>
      updateHosted(workflow, text, existing?.action ?? action, action),
    );
    if (isWanted) return change;
    // Only while first setting up, so that a no is not asked for again.
    return request.canAsk && !existing && change && { ...change, question: workflow.question, costsMoney: true };
  });
  const repository = parseAction(action)?.repository;
  const instructions = instructionsFile(root);
  const changes = [
    changeTo(root, WORKFLOW_PATH, (text) =>
      existing ? updateWorkflow(text, existing.step, existing, wanted) : renderWorkflow(wanted),
    ),
    !existsSync(join(root, POLICY_PATH)) && { path: POLICY_PATH, after: renderPolicy(action) },
    ...hosted,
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
  ];
  return { action, changes: changes.flatMap((change) => change || []), notes: notes.flatMap((note) => note || []) };
}

function settingsOf(own: WorkflowFile) {
  const step = actionStepOf(own);
  if (!step?.uses) {
    throw new Refusal(
      `${WORKFLOW_PATH} has no job \`${RAILS_JOB}\` with a step that is clearly yah's, so it was left alone. ` +
        'Move it away, then run yah init again.',
    );
  }
  return { action: step.uses, wakeOn: own.on.workflow_run?.workflows ?? [], step: step.index };
}

function offer(question: string, change: Change | undefined): Change | undefined {
  return change && { ...change, question };
}
