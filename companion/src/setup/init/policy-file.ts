import { parseAction } from './action-source.ts';

/** A policy that merges nothing, with the keys that most repositories go on to set. */
export function renderPolicy(action: string): string {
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
