// How a trunk takes merges, as far as that decides whether a stack can land with nobody there.
import * as z from 'zod';
import type { MergeMethod } from '../rails/pull-request.ts';
import {
  ALLOWED_METHODS,
  branchRulesOf,
  isProtected,
  methodsAllowed,
  RULED_REF,
  ruledRefSchema,
} from './branch-rules.ts';
import { type GitHub, literal } from './client.ts';
import type { GraphError } from './errors.ts';
import { maybe, nodesOf } from './fields.ts';

export interface TrunkSettings {
  /** Those that both the repository and the trunk's rules allow, in yah's order of preference. */
  methods: MergeMethod[];
  isProtected: boolean;
  mergeQueue: boolean;
  /** By name. A rule that requires the results of code scanning or of workflows is here too. */
  requiredChecks: string[];
  /** A branch has to be up to date with the trunk. */
  strict: boolean;
  needsApproval: boolean;
  dismissesStaleReviews: boolean;
  needsApprovalOfLastPush: boolean;
  needsSignatures: boolean;
  needsDeployment: boolean;
  /** Only those on a list may update it. */
  restrictsUpdates: boolean;
  /** It has classic protection, of which only an admin may read `strict` and what follows an approval. */
  isPartlyHidden: boolean;
}

const FINER_RULES = `{
  refUpdateRule { requiredApprovingReviewCount requiresCodeOwnerReviews requiresSignatures }
  branchProtectionRule { requiresStrictStatusChecks dismissesStaleReviews requireLastPushApproval restrictsPushes lockBranch requiresDeployments }
  rules(first: 100) { nodes { type parameters {
    ... on RequiredStatusChecksParameters { requiresStrictStatusChecks: strictRequiredStatusChecksPolicy }
    ... on PullRequestParameters {
      requiredApprovingReviewCount requireLastPushApproval
      requiresCodeOwnerReviews: requireCodeOwnerReview dismissesStaleReviews: dismissStaleReviewsOnPush
    }
  } } }
}`;

/** Classic protection and the parameters of rulesets, which the query gives the same names. */
const flagsSchema = z.partialRecord(
  z.enum([
    'requiredApprovingReviewCount',
    'requiresCodeOwnerReviews',
    'requiresSignatures',
    'requiresStrictStatusChecks',
    'dismissesStaleReviews',
    'requireLastPushApproval',
    'restrictsPushes',
    'lockBranch',
    'requiresDeployments',
  ]),
  z.coerce.boolean(),
);

const trunkSchema = z.object({
  repository: z.object({
    merge: z.boolean(),
    squash: z.boolean(),
    rebase: z.boolean(),
    mergeQueue: maybe(z.object({})),
    ref: maybe(ruledRefSchema),
    finer: maybe(
      z.object({
        refUpdateRule: maybe(flagsSchema),
        branchProtectionRule: maybe(flagsSchema),
        rules: maybe(nodesOf(z.object({ type: z.string(), parameters: maybe(flagsSchema) }))),
      }),
    ),
  }),
});

const isForAdmins = ({ path }: GraphError) => path?.includes('branchProtectionRule') === true;

/** Undefined when GitHub has no such branch. */
export async function readTrunkSettings(client: GitHub, trunk: string): Promise<TrunkSettings | undefined> {
  const ref = `ref(qualifiedName: ${literal(`refs/heads/${trunk}`)})`;
  const fields = `${ALLOWED_METHODS}
    mergeQueue(branch: ${literal(trunk)}) { id } ${ref} ${RULED_REF} finer: ${ref} ${FINER_RULES}`;
  const { repository } = await client.query(fields, trunkSchema, { expected: isForAdmins });
  if (!repository.ref) return undefined;

  const rules = branchRulesOf(repository.ref, repository.mergeQueue !== undefined);
  const { refUpdateRule, branchProtectionRule, rules: rulesets = [] } = repository.finer ?? {};
  const sources = [refUpdateRule, branchProtectionRule, ...rulesets.map(({ parameters }) => parameters)];
  const isSet = (flag: keyof z.infer<typeof flagsSchema>) => sources.some((source) => source?.[flag]);
  const hasRule = (type: string) => rulesets.some((rule) => rule.type === type);
  return {
    methods: methodsAllowed(repository, rules),
    isProtected: isProtected(repository.ref),
    mergeQueue: rules.mergeQueue,
    requiredChecks: [...new Set(rules.requiredChecks.map(({ name }) => name)), ...rules.requiredResults],
    // GitHub ignores the setting until a check is required.
    strict: isSet('requiresStrictStatusChecks') && rules.requiredChecks.length > 0,
    needsApproval: isSet('requiredApprovingReviewCount') || isSet('requiresCodeOwnerReviews'),
    dismissesStaleReviews: isSet('dismissesStaleReviews'),
    needsApprovalOfLastPush: isSet('requireLastPushApproval'),
    needsSignatures: isSet('requiresSignatures') || hasRule('REQUIRED_SIGNATURES'),
    needsDeployment: isSet('requiresDeployments') || hasRule('REQUIRED_DEPLOYMENTS'),
    restrictsUpdates: isSet('restrictsPushes') || isSet('lockBranch') || hasRule('UPDATE'),
    isPartlyHidden: refUpdateRule !== undefined && branchProtectionRule === undefined,
  };
}
