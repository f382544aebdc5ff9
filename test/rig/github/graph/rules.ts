import { appId, may } from '../model/access.ts';
import { needsPullRequest } from '../model/rules.ts';

/** A ruleset as the separate rules that GitHub lists. */
export function rulesIn(ruleset) {
  const { checks, strict, approvals, methods, dismissStale, resolvedThreads, linear, signed, queue } = ruleset;
  const rules = {
    DELETION: null,
    NON_FAST_FORWARD: null,
    REQUIRED_LINEAR_HISTORY: linear && null,
    CODE_SCANNING: ruleset.scanning && null,
    REQUIRED_SIGNATURES: signed && null,
    REQUIRED_STATUS_CHECKS: (checks.length > 0 || strict) && {
      __typename: 'RequiredStatusChecksParameters',
      strictRequiredStatusChecksPolicy: strict,
      doNotEnforceOnCreate: false,
      requiredStatusChecks: checks.map(({ name, app }) => ({ context: name, integrationId: app ? appId(app) : null })),
    },
    PULL_REQUEST: needsPullRequest(ruleset) && {
      __typename: 'PullRequestParameters',
      allowedMergeMethods: (methods ?? ['merge', 'squash', 'rebase']).map((method) => method.toUpperCase()),
      requiredApprovingReviewCount: approvals,
      dismissStaleReviewsOnPush: dismissStale,
      requiredReviewThreadResolution: resolvedThreads,
      requireCodeOwnerReview: false,
      requireLastPushApproval: false,
    },
    MERGE_QUEUE: Boolean(queue) && {
      __typename: 'MergeQueueParameters',
      mergeMethod: (methods?.[0] ?? 'merge').toUpperCase(),
    },
  };
  return Object.entries(rules)
    .filter(([, parameters]) => parameters !== false)
    .map(([type, parameters]) => ({ id: `${ruleset.id}_${type}`, type, parameters, repositoryRuleset: ruleset }));
}

const protection = {
  allowsDeletions: () => false,
  allowsForcePushes: () => false,
  blocksCreations: () => false,
  requiredApprovingReviewCount: ({ approvals }) => approvals || null,
  requiredStatusCheckContexts: ({ checks }) => checks.map(({ name }) => name),
  requiresCodeOwnerReviews: () => false,
  requiresConversationResolution: ({ resolvedThreads }) => resolvedThreads,
  requiresLinearHistory: ({ linear }) => linear,
};

export const ruleResolvers = {
  RefUpdateRule: {
    ...protection,
    requiresSignatures: ({ signed }) => signed,
    viewerCanPush: (_rule, _, { hub, viewer }) => may(hub, viewer, 'contents'),
  },
  BranchProtectionRule: {
    ...protection,
    dismissesStaleReviews: ({ dismissStale }) => dismissStale,
    isAdminEnforced: () => true,
    lockBranch: () => false,
    requireLastPushApproval: () => false,
    restrictsPushes: () => false,
    requiresDeployments: () => false,
    requiresApprovingReviews: ({ approvals }) => approvals > 0,
    requiresStatusChecks: ({ checks }) => checks.length > 0,
    requiresStrictStatusChecks: ({ strict }) => strict,
  },
  RepositoryRuleset: {
    name: ({ pattern }) => `Protect ${pattern}`,
    enforcement: () => 'ACTIVE',
    target: () => 'BRANCH',
    rules: (ruleset, { type }) => rulesIn(ruleset).filter((rule) => rule.type === (type ?? rule.type)),
  },
  MergeQueue: {
    id: ({ branch }) => `MergeQueue_${branch}`,
    entries: ({ branch }, _, { hub }) => hub.queue.filter(({ pullRequest }) => pullRequest.base === branch),
  },
  MergeQueueEntry: {
    position: (entry, _, { hub }) => hub.queue.indexOf(entry) + 1,
    enqueuedAt: ({ createdAt }) => createdAt,
  },
};
