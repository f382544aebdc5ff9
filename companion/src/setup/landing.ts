// Whether a green stack lands on a trunk unattended, and if not, the smallest change that would let it.
import type { TrunkSettings } from '../../../action/src/github/trunk-settings.ts';
import { AUTO_MERGE_LABEL, POLICY_PATH, RAILS_JOB, WORKFLOW_PATH } from '../../../action/src/rails/names.ts';
import type { Policy } from '../../../action/src/rails/policy.ts';
import { isYahContext } from '../../../action/src/rails/statuses.ts';
import { someOf } from '../base/text/wording.ts';
import { isFilteredToTrunk, triggersFor } from './init/ci-triggers.ts';
import { hasOwnToken, hasPermission, type WorkflowFiles } from './init/workflow-files.ts';

export interface LandingFacts {
  trunk: string;
  policy: Policy;
  workflows: WorkflowFiles;
  /** Undefined where GitHub could not be asked. */
  settings?: TrunkSettings;
  /** Whether the workflow is enabled on the default branch. Undefined where that is not the question. */
  isInstalled?: boolean;
}

export interface Obstacle {
  /** The check of `yah doctor` that reports it. */
  check: 'policy' | 'workflow' | 'ci' | 'github';
  why: string;
  /** The change that removes it. There is none when only a GitHub App does. */
  change?: string;
  /** What a person must do for as long as it stands. */
  byHand: string;
  /** Its cause is that GITHUB_TOKEN's pushes start no CI, so an App removes it. */
  appRemovesIt?: boolean;
  /** It is a team's choice about reviews, which slows a stack down and is no mistake. */
  isReview?: boolean;
}

export interface Outlook {
  trunk: string;
  /** Undefined when no obstacle was found, but a setting that could be one cannot be read. */
  lands: boolean | undefined;
  verdict: string;
  obstacles: Obstacle[];
  /** The fewest changes that remove every obstacle. */
  changes: string[];
  /** What a person must do until then. */
  byHand: string[];
}

export const USE_AN_APP = 'run `yah init --app`';
const FREE_THE_METHOD = `take merge_method out of ${POLICY_PATH}`;
const ALLOW_SQUASH = "allow squash merging in the repository's settings";
const MERGE = 'merge each pull request';
const APPROVE_AGAIN = 'approve each pull request after the one below it has landed';
const APPROVE_RUN = 'approve the CI run that each restack leaves waiting';

export function outlookOf(situation: LandingFacts): Outlook {
  const { trunk, settings, workflows } = situation;
  const hasApp = workflows.own !== undefined && hasOwnToken(workflows.own);
  const obstacles = [...inFiles(situation), ...(settings ? inSettings(situation, settings) : [])].flatMap((obstacle) =>
    obstacle && !(hasApp && obstacle.appRemovesIt) ? obstacle : [],
  );
  const needsApp = obstacles.some(({ change }) => !change);
  const changes = obstacles.map(({ change, appRemovesIt }) =>
    !change || (needsApp && appRemovesIt) ? USE_AN_APP : change,
  );
  // A person who has to merge each pull request can do the other chores then, so those are not listed.
  const chores = obstacles.map(({ byHand }) => byHand);
  const byHand = chores.includes(MERGE) ? [MERGE] : [...new Set(chores)];
  const doubt = doubtAbout(situation, hasApp);
  const lands = obstacles.length > 0 ? false : doubt ? undefined : true;
  const verdict =
    lands === false
      ? `A stack will not land on ${trunk} unattended.`
      : `A green stack lands on ${trunk} unattended${conditionsOf(situation)}${doubt ? `, ${doubt}` : ''}.`;
  return { trunk, lands, verdict, obstacles, changes: [...new Set(changes)], byHand };
}

const methodOf = (policy: Policy, { methods }: TrunkSettings) => policy.merge_method ?? methods[0];

const hasActionsCi = ({ trunk, workflows }: LandingFacts) =>
  workflows.others.some((workflow) => triggersFor(workflow, trunk).length > 0);

function conditionsOf({ policy, settings }: LandingFacts): string {
  const isRebased = settings && methodOf(policy, settings) === 'rebase';
  return `${settings?.needsApproval ? ', once it is approved' : ''}${isRebased ? ', if GitHub can replay its commits without a conflict' : ''}`;
}

/** What could still stop a stack, and cannot be seen from here. */
function doubtAbout(situation: LandingFacts, hasApp: boolean): string | undefined {
  const { settings } = situation;
  if (!settings) return 'unless a setting on GitHub stops it. Those were not read';
  if (settings.isPartlyHidden && (settings.needsApproval || (!hasApp && settings.requiredChecks.length > 0)))
    return 'unless its branch protection has strict checks or dismisses stale reviews. Only an admin can see that';
  if (settings.restrictsUpdates) return 'if the App is on the list of who may update it';
  if (settings.needsDeployment) return 'if something deploys each pull request, as its rules require';
  const filtering = situation.workflows.others.find(
    (workflow) =>
      triggersFor(workflow).length > 0 &&
      Object.values(workflow.jobs).some((job) => /\bbase[._]ref\b/.test(String(job.if))),
  );
  if (filtering)
    return `unless the \`if:\` of a job in ${filtering.path}, which looks at the base branch, skips stacked pull requests`;
  if (!hasActionsCi(situation) && settings.requiredChecks.length === 0)
    return 'if an outside service checks it. No workflow here does, and nothing merges without a check';
  return undefined;
}

/** What to change, and what to do until then, as sentences. Undefined when nothing stands in the way. */
export function adviceOf({ changes, byHand }: Outlook): string | undefined {
  if (changes.length === 0) return undefined;
  return `The smallest change: ${changes.join('; and ')}. Until then, a person must ${byHand.join(', and ')}.`;
}

function inFiles({ trunk, policy, workflows, isInstalled }: LandingFacts): (Obstacle | false)[] {
  const listAuthors = 'list the logins that open phase pull requests under `authors`';
  return [
    (!workflows.own || isInstalled === false) && {
      check: 'workflow',
      why: `${WORKFLOW_PATH} does not run.`,
      change: workflows.own ? `enable ${WORKFLOW_PATH} on the default branch` : 'run `yah init`',
      byHand: MERGE,
    },
    !policy.auto_merge && {
      check: 'policy',
      why: 'Auto-merge is off.',
      change: `set \`auto_merge: true\`${policy.authors.length === 0 ? ` and ${listAuthors}` : ''} in ${POLICY_PATH}`,
      byHand: MERGE,
    },
    policy.auto_merge &&
      policy.authors.length === 0 && {
        check: 'policy',
        why: 'The policy names no authors.',
        change: `${listAuthors} in ${POLICY_PATH}`,
        byHand: `label each pull request ${AUTO_MERGE_LABEL}`,
      },
    ...workflows.others
      .filter((workflow) => isFilteredToTrunk(workflow, [trunk]))
      .map(
        ({ name, path }): Obstacle => ({
          check: 'ci',
          why: `"${name}" (${path}) is filtered by branch, so it never runs on a stacked pull request.`,
          change: `give its pull request event \`branches: ["**"]\` in ${path}`,
          byHand: APPROVE_RUN,
          appRemovesIt: true,
        }),
      ),
  ];
}

/** True for a ruleset's required workflows and for CodeQL's default setup, neither of which has a file here. */
function runsOnlyForTrunk(check: string, { others }: WorkflowFiles): boolean {
  const steps = others.flatMap(({ jobs }) => Object.values(jobs)).flatMap((job) => job.steps);
  const hasScanFile = steps.some(({ uses }) => uses?.startsWith('github/codeql-action/'));
  return check === 'required workflows' || (!hasScanFile && /^(code scanning|CodeQL|Analyze \(.+\))$/.test(check));
}

function inSettings(situation: LandingFacts, settings: TrunkSettings): (Obstacle | false)[] {
  const { trunk, policy, workflows } = situation;
  const { methods, mergeQueue } = settings;
  const requiredChecks = settings.requiredChecks.filter((name) => !isYahContext(name));
  const ownStatuses = settings.requiredChecks.filter(isYahContext);
  const forTrunkOnly = requiredChecks.filter((name) => runsOnlyForTrunk(name, workflows));
  const method = methodOf(policy, settings);
  const canMerge = mergeQueue || (method !== undefined && methods.includes(method));
  // Either gives each child a new head once its parent has landed.
  const isRestacked = (canMerge && method !== 'merge') || settings.strict;
  const inSettingsOf = `in the rules of ${trunk}`;
  const found: (Omit<Obstacle, 'check'> | false)[] = [
    !canMerge && {
      why: `${trunk} allows ${methods.join(' and ') || 'no merge method'}${method ? `, but merge_method is ${method}` : ''}.`,
      change: methods.length > 0 ? FREE_THE_METHOD : ALLOW_SQUASH,
      byHand: MERGE,
    },
    requiredChecks.includes(RAILS_JOB) && {
      why: `${trunk} requires the check ${RAILS_JOB}, which is the job that merges.`,
      change: `take ${RAILS_JOB} off the required checks ${inSettingsOf}`,
      byHand: MERGE,
    },
    settings.restrictsUpdates && {
      why: `Only those on a list may update ${trunk}, and GITHUB_TOKEN cannot be on it. An App has to be added there.`,
      byHand: MERGE,
      appRemovesIt: true,
    },
    mergeQueue && {
      why: `${trunk} has a merge queue, which runs no CI for a pull request that GITHUB_TOKEN adds.`,
      byHand: 'add each pull request to the merge queue',
      appRemovesIt: true,
    },
    settings.strict && {
      why: `${trunk} takes only branches that are up to date, and an update by GITHUB_TOKEN starts no CI.`,
      byHand: APPROVE_RUN,
      appRemovesIt: true,
    },
    canMerge &&
      method !== 'merge' &&
      requiredChecks.length > 0 &&
      // An outside service hears of every push. Only GitHub's own workflows ignore one by GITHUB_TOKEN.
      hasActionsCi(situation) && {
        why: `After a ${method} the next pull request gets a new head, on which ${trunk} requires ${someOf(requiredChecks)}. A push by GITHUB_TOKEN starts no CI.`,
        change: methods.includes('merge') ? FREE_THE_METHOD : undefined,
        byHand: APPROVE_RUN,
        appRemovesIt: true,
      },
    !isRestacked &&
      forTrunkOnly.length > 0 && {
        why: `${trunk} requires ${someOf(forTrunkOnly)}, which GitHub does not run on a stacked pull request, or after a retarget.`,
        byHand: `close and reopen each pull request once it targets ${trunk}`,
        appRemovesIt: true,
      },
    isRestacked &&
      ownStatuses.length > 0 &&
      workflows.own !== undefined &&
      !hasPermission(workflows.own, 'statuses', 'write') && {
        why: `${trunk} requires ${someOf(ownStatuses)}, which the ${RAILS_JOB} job may not repeat after a restack.`,
        change: `give that job \`statuses: write\` in ${WORKFLOW_PATH}`,
        byHand: MERGE,
        appRemovesIt: true,
      },
    canMerge &&
      method === 'rebase' &&
      settings.needsSignatures && {
        why: `${trunk} requires signed commits, and GitHub cannot sign those of a rebase.`,
        change: methods.length > 1 ? FREE_THE_METHOD : ALLOW_SQUASH,
        byHand: MERGE,
      },
    settings.needsApproval &&
      settings.dismissesStaleReviews && {
        why: `${trunk} dismisses stale reviews, and the retarget alone makes an approval stale.`,
        change: `stop dismissing stale approvals ${inSettingsOf}`,
        byHand: APPROVE_AGAIN,
        isReview: true,
      },
    settings.needsApprovalOfLastPush &&
      isRestacked && {
        why: `${trunk} wants the last push approved, and a restack is a push.`,
        change: `stop requiring approval of the most recent push ${inSettingsOf}`,
        byHand: APPROVE_AGAIN,
        isReview: true,
      },
  ];
  return found.map((obstacle) => obstacle && { check: 'github', ...obstacle });
}
