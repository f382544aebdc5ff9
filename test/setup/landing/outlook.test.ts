import { expect, test } from 'vitest';
import { parsePolicy } from '../../../action/src/rails/policy.ts';
import { renderWorkflow } from '../../../companion/src/setup/init/workflow.ts';
import { readWorkflowFiles } from '../../../companion/src/setup/init/workflow-files.ts';
import { adviceOf, outlookOf } from '../../../companion/src/setup/landing.ts';

const MERGING = 'auto_merge: true\nauthors: [owner]\n';
const STARTER = '{push: {branches: [main]}, pull_request: {branches: [main]}}';

function outlook({ policy = MERGING, ci = 'pull_request', more, app, isInstalled, statuses = 'write', ...settings }) {
  const files = {
    'yah.yml': renderWorkflow({ action: 'acme/yah@v1', wakeOn: ['CI'], app }).replace(
      ' statuses: write',
      ` statuses: ${statuses}`,
    ),
    'ci.yml': `name: CI\non: ${ci}\n`,
    'more.yml': `name: More\non: ${more ?? 'workflow_dispatch'}\n`,
  };
  const pending = Object.entries(files).map(([name, after]) => ({ path: `.github/workflows/${name}`, after }));
  return outlookOf({
    trunk: 'main',
    policy: parsePolicy(policy),
    workflows: readWorkflowFiles(import.meta.dirname, pending),
    settings: { methods: ['merge', 'squash', 'rebase'], requiredChecks: [], ...settings },
    isInstalled,
  });
}

const required = { requiredChecks: ['test'] };
const squash = { methods: ['squash'] };
const [APP, APPROVE_RUN, MERGE] = [/^run `yah init --app`$/, /^approve the CI run/, /^merge each/];
const LANDS = [];

// Each row: the kind, its settings, the smallest change and what a person does until then, and the change with an App.
test.each([
  ['merge commits', {}, LANDS, LANDS],
  ['merge commits with required checks', required, LANDS, LANDS],
  ['squash only', squash, LANDS, LANDS],
  ['rebase only', { methods: ['rebase'] }, LANDS, LANDS],
  ['required reviews', { needsApproval: true }, LANDS, LANDS],
  ['signed commits', { ...squash, needsSignatures: true }, LANDS, LANDS],
  ['a release on pushes to the trunk', { more: '{push: {branches: [main]}}' }, LANDS, LANDS],
  ['squash with required checks from outside CI', { ...squash, ...required, ci: 'workflow_dispatch' }, LANDS, LANDS],
  ['stale reviews dismissed, where none is required', { dismissesStaleReviews: true }, LANDS, LANDS],
  ['approval of the last push, with merge commits', { needsApprovalOfLastPush: true }, LANDS, LANDS],
  ['squash with required checks', { ...squash, ...required }, [APP, APPROVE_RUN], LANDS],
  ['linear history with required checks', { methods: ['squash', 'rebase'], ...required }, [APP, APPROVE_RUN], LANDS],
  ['squash with required code scanning', { ...squash, requiredChecks: ['code scanning'] }, [APP, APPROVE_RUN], LANDS],
  ["CodeQL's default setup, required", { requiredChecks: ['CodeQL'] }, [APP, /^close and reopen/], LANDS],
  ["an organisation's workflows", { requiredChecks: ['required workflows'] }, [APP, /^close and reopen/], LANDS],
  ["squash, with only yah's statuses required", { ...squash, requiredChecks: ['yah/judge'] }, LANDS, LANDS],
  [
    'the same, in a workflow that may only read them',
    { ...squash, requiredChecks: ['yah/judge'], statuses: 'read' },
    [/`statuses: write`/, MERGE],
    LANDS,
  ],
  ['strict checks', { ...required, strict: true }, [APP, APPROVE_RUN], LANDS],
  ['a merge queue', { mergeQueue: true }, [APP, /^add each .* merge queue/], LANDS],
  ['the starter workflow', { ci: STARTER }, [/branches: \["\*\*"\].*ci\.yml/, APPROVE_RUN], LANDS],
  [
    'squash by choice, with required checks',
    { ...required, policy: `${MERGING}merge_method: squash` },
    [/^take merge_method out/, APPROVE_RUN],
    LANDS,
  ],
  [
    'stale reviews dismissed',
    { needsApproval: true, dismissesStaleReviews: true },
    [/^stop dismissing/, /^approve each/],
  ],
  [
    'approval of the last push, with squashes',
    { ...squash, needsApprovalOfLastPush: true },
    [/most recent push/, /^approve each/],
  ],
  ['signed commits by rebase', { methods: ['rebase'], needsSignatures: true }, [/^allow squash/, MERGE]],
  ['no method left', { methods: [] }, [/^allow squash/, MERGE]],
  ['a method that is off', { ...squash, policy: `${MERGING}merge_method: merge` }, [/^take merge_method out/, MERGE]],
  ["yah's own job required", { requiredChecks: ['rails'] }, [/^take rails off/, MERGE]],
  ['the policy that init writes', { policy: '' }, [/^set `auto_merge: true` and list the logins/, MERGE]],
  ['auto-merge for nobody', { policy: 'auto_merge: true' }, [/^list the logins/, /^label each/]],
  ['a disabled workflow', { isInstalled: false }, [/^enable /, MERGE]],
])('%s', (_, kind, withoutApp, withApp = withoutApp) => {
  for (const [app, [change, byHand]] of [
    [undefined, withoutApp],
    ['Iv23abc', withApp],
  ]) {
    const one = (pattern) => (pattern ? [expect.stringMatching(pattern)] : []);
    expect(outlook({ ...kind, app })).toMatchObject({ lands: !change, changes: one(change), byHand: one(byHand) });
  }
});

test('where an App is needed anyway, it is the one change for all that it removes', () => {
  const { obstacles, changes } = outlook({ ...squash, ...required, strict: true, ci: STARTER });
  expect([obstacles.length, changes]).toEqual([3, ['run `yah init --app`']]);
});

test('someone who merges by hand is told of no other chore', () => {
  expect(adviceOf(outlook({ policy: 'authors: [owner]', ...required, strict: true }))).toBe(
    'The smallest change: set `auto_merge: true` in .github/yah.yml; and run `yah init --app`. Until then, a person must merge each pull request.',
  );
});

test.each([
  [{ needsApproval: true }, true, /unattended, once it is approved\.$/],
  [{ methods: ['rebase'] }, true, /if GitHub can replay its commits/],
  [{ restrictsUpdates: true }, false, /will not land/],
  [{ restrictsUpdates: true, app: 'Iv23abc' }, undefined, /if the App is on the list/],
  [{ ci: 'workflow_dispatch' }, undefined, /if an outside service checks it/],
  [{ isPartlyHidden: true }, true, /unattended\.$/],
  [{ isPartlyHidden: true, ...required }, undefined, /Only an admin can see/],
  [{ isPartlyHidden: true, ...required, app: 'Iv23abc' }, true, /unattended\.$/],
  [{ isPartlyHidden: true, needsApproval: true, app: 'Iv23abc' }, undefined, /Only an admin can see/],
])('the verdict names its conditions, and claims nothing of rules that it cannot see: %j', (kind, lands, verdict) => {
  expect(outlook(kind)).toMatchObject({ lands, verdict: expect.stringMatching(verdict) });
});

test.each([
  [{ needsDeployment: true }, 'if something deploys each pull request'],
  [
    { ci: "pull_request\njobs: { test: { if: github.base_ref == 'main' } }" },
    'the `if:` of a job in .github/workflows/ci.yml',
  ],
])('with %j, landing is not promised', (given, doubt) => {
  expect(outlook(given)).toMatchObject({ lands: undefined, verdict: expect.stringContaining(doubt) });
});
