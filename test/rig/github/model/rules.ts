// Branch protection and rulesets. Both are kept in one shape; `classic` tells them apart.
import picomatch from 'picomatch';
import { refusePushes } from '../git/refs.ts';

/** `checks` holds names, or `{ name, app }` for one that is pinned to an app. */
export function addRule(hub, pattern: string, { checks = [], ...settings }) {
  const rule = {
    pattern,
    matches: picomatch(pattern, { dot: true }),
    checks: checks.map((check) => (typeof check === 'string' ? { name: check } : check)),
    approvals: 0,
    strict: false,
    linear: false,
    signed: false,
    scanning: false,
    resolvedThreads: false,
    dismissStale: false,
    ...settings,
  };
  hub.rules.push(hub.create(settings.classic ? 'BranchProtectionRule' : 'RepositoryRuleset', rule));
  const closed = hub.rules.filter(needsPullRequest).map((each) => each.pattern);
  if (closed.length > 0) refusePushes(hub.git, closed);
}

export const needsPullRequest = (rule) => Boolean(rule.approvals || rule.methods || rule.queue || rule.resolvedThreads);

export const rulesOn = (hub, branch: string) => hub.rules.filter((rule) => rule.matches(branch));

/** Every member of a native stack answers to the rules of the stack's trunk. */
export const rulesFor = (hub, pull) => rulesOn(hub, pull.stack?.base ?? pull.base);

export const hasQueue = (hub, pull) => rulesFor(hub, pull).some((rule) => rule.queue);

export const requiredChecks = (hub, pull) => rulesFor(hub, pull).flatMap((rule) => rule.checks);
