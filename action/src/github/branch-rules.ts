import * as z from 'zod';
import { type BranchRules, MERGE_METHODS, type MergeMethod } from '../rails/pull-request.ts';
import { ifKnown } from './client.ts';
import { listed, maybe } from './fields.ts';
import { refShape } from './outline.ts';
import { list } from './pages.ts';

const rulesets = list(
  'rules',
  `type parameters {
    ... on RequiredStatusChecksParameters { requiredStatusChecks { context integrationId } }
    ... on PullRequestParameters { requiredReviewThreadResolution dismissStaleReviewsOnPush ${ifKnown('allowedMergeMethods')} }
  }`,
  z.object({
    type: z.string(),
    parameters: maybe(
      z.object({
        requiredStatusChecks: z.array(z.object({ context: z.string(), integrationId: maybe(z.number()) })).optional(),
        allowedMergeMethods: maybe(z.array(z.string())),
        dismissStaleReviewsOnPush: z.boolean().optional(),
        requiredReviewThreadResolution: z.boolean().optional(),
      }),
    ),
  }),
);

/** Classic protection, in the form that people who are no admins may see, and the active rulesets. */
export const RULED_REF = `{
  refUpdateRule { requiredStatusCheckContexts requiresLinearHistory requiresConversationResolution }
  ${rulesets.select()}
}`;

export const ruledRefSchema = z.object({
  ...refShape,
  refUpdateRule: maybe(
    z.object({
      requiredStatusCheckContexts: listed(z.string()),
      requiresLinearHistory: z.boolean(),
      requiresConversationResolution: z.boolean(),
    }),
  ),
  rules: rulesets.schema,
});
type RuledRef = z.infer<typeof ruledRefSchema>;

export function isProtected(ref: RuledRef | undefined): boolean {
  return ref?.refUpdateRule !== undefined || (ref?.rules.nodes.length ?? 0) > 0;
}

/** Whether a rule marks it as a branch to keep. A rule that every branch may have, such as signed commits, does not. */
export function isProtectedByName(ref: RuledRef | undefined): boolean {
  const keeps = ({ type }: { type: string }) => ['DELETION', 'PULL_REQUEST', 'UPDATE'].includes(type);
  return ref?.refUpdateRule !== undefined || ref?.rules.nodes.some(keeps) === true;
}

const RESULTS_BY_RULE = { CODE_SCANNING: 'code scanning', WORKFLOWS: 'required workflows' };

export function branchRulesOf(ref: RuledRef | undefined, mergeQueue: boolean): BranchRules {
  const classic = ref?.refUpdateRule;
  const rules = ref?.rules.nodes ?? [];
  const has = (type: string) => rules.some((rule) => rule.type === type);
  const isForbidden = (method: MergeMethod) =>
    (method === 'merge' && (classic?.requiresLinearHistory || has('REQUIRED_LINEAR_HISTORY'))) ||
    rules.some(({ parameters }) => parameters?.allowedMergeMethods?.includes(method.toUpperCase()) === false);
  return {
    requiredChecks: [
      ...(classic?.requiredStatusCheckContexts ?? []).map((name) => ({ name })),
      ...rules
        .flatMap(({ parameters }) => parameters?.requiredStatusChecks ?? [])
        .map(({ context, integrationId }) => ({ name: context, appId: integrationId })),
    ],
    requiredResults: Object.entries(RESULTS_BY_RULE).flatMap(([type, name]) => (has(type) ? name : [])),
    forbiddenMethods: MERGE_METHODS.filter(isForbidden),
    resolvedThreads:
      classic?.requiresConversationResolution === true ||
      has('REQUIRED_REVIEW_THREAD_RESOLUTION') ||
      rules.some(({ parameters }) => parameters?.requiredReviewThreadResolution),
    dismissesStaleReviews: rules.some(({ parameters }) => parameters?.dismissStaleReviewsOnPush),
    mergeQueue,
  };
}

/** Fields of a repository, each under its method's name. */
export const ALLOWED_METHODS = 'merge: mergeCommitAllowed squash: squashMergeAllowed rebase: rebaseMergeAllowed';

/** Those that both the repository and a branch's rules allow, a merge commit first. */
export function methodsAllowed(repository: Record<string, unknown>, { forbiddenMethods }: BranchRules) {
  return MERGE_METHODS.filter((method) => repository[method] && !forbiddenMethods.includes(method));
}
