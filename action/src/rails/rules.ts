// The policy as it applies to one run: the file, or the user's settings where there is none.
import { DEFAULT_RAILS_JOB, POLICY_PATH, type RailsJob } from './names.ts';
import { heldPathMatcher } from './paths.ts';
import { type Policy, PolicyError, parsePolicy } from './policy.ts';
import type { Actor, MergeMethod } from './pull-request.ts';

/** Work is based on these for years, whatever pull request they are the head of today. */
const LONG_LIVED = ['main', 'master', 'develop', 'dev'];

export interface RepositoryFacts {
  id: string;
  defaultBranch: string;
  /** Those that it allows, in yah's order of preference. */
  methods: MergeMethod[];
  /** Whose token this is. */
  viewer: Actor;
  /** From the default branch. It has no text if GitHub cannot give it as text. */
  policyFile?: { text?: string };
  hasJudgeWorkflow: boolean;
  hasBuildWorkflow: boolean;
}

export interface RuleOptions {
  /** Set when a person's token stands in for the Action. */
  user?: { autoMerge: boolean };
  railsJob?: RailsJob;
  /** Ask GitHub again for a merge that it refused for good. */
  retryRefused?: boolean;
}

export interface Rules extends RuleOptions {
  policy: Policy;
  /** With this, `policy` holds the defaults and nothing may be merged or moved. */
  policyError?: PolicyError;
  railsJob: RailsJob;
  trunks: string[];
  /** Never deleted, and never the parent of a stack. */
  longLived: string[];
  isHeldPath(path: string): boolean;
}

export function rulesOf({ policyFile, defaultBranch, viewer }: RepositoryFacts, options: RuleOptions): Rules {
  let policy = parsePolicy('');
  let policyError: PolicyError | undefined;
  try {
    if (policyFile) policy = parsePolicy(policyFile.text ?? unreadable());
    else if (options.user) policy = { ...policy, auto_merge: options.user.autoMerge, authors: [viewer.login] };
  } catch (error) {
    policyError = error instanceof PolicyError ? error : new PolicyError(1, String(error));
  }
  const trunks = policy.trunks ?? [defaultBranch];
  return {
    ...options,
    policy,
    policyError,
    trunks,
    railsJob: options.railsJob ?? DEFAULT_RAILS_JOB,
    longLived: [...trunks, defaultBranch, ...LONG_LIVED],
    isHeldPath: heldPathMatcher([POLICY_PATH, ...policy.sensitive]),
  };
}

function unreadable(): never {
  throw new PolicyError(1, 'GitHub cannot read it as text. Save it as UTF-8');
}
