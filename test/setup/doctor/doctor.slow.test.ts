import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findCheckout } from '../../../companion/src/base/git/checkout.ts';
import { githubCheck } from '../../../companion/src/setup/doctor/github.ts';
import { policyCheck, verifyCheck } from '../../../companion/src/setup/doctor/policy.ts';
import { ciCheck, workflowCheck } from '../../../companion/src/setup/doctor/workflow.ts';
import { renderWorkflow } from '../../../companion/src/setup/init/workflow.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

const [WORKFLOW, CI, POLICY] = ['.github/workflows/yah.yml', '.github/workflows/ci.yml', '.github/yah.yml'];
const OTHER = '.github/workflows/other.yml';
const workflow = renderWorkflow({ action: 'acme/you-are-here@v1', wakeOn: ['CI'] });
const sound = {
  'package.json': '{ "scripts": { "test": "mocha" } }',
  [WORKFLOW]: workflow,
  [CI]: 'name: CI\non: pull_request\n',
  [POLICY]: 'auto_merge: true\nauthors: [owner]\n',
};
const firstRelease = readFileSync(projectPath('test/fixtures/workflows/first-release.yml'), 'utf8');
const withAppToken = `${workflow}        with: {token: "\${{ steps.app.outputs.token }}"}\n`;

const ciOn = (events: string) => ({ [CI]: `name: CI\non: ${events}\n` });
const troubles = (findings) =>
  findings.filter(({ level }) => level !== 'ok').map(({ level, message }) => `${level}: ${message}`);
const matching = (patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test.each([
  ['a sound repository', {}, []],
  ['CI filtered to the trunk', ciOn('{pull_request: {branches: [main]}}'), [/^problem: "CI".*filtered by branch/]],
  ['CI for bases with no slash', ciOn('{pull_request: {branches: ["*"]}}'), [/^problem: .*filtered by branch/]],
  ['only a release on pushes to the trunk', ciOn('{push: {branches: [main]}}'), [/^warning: No workflow here checks/]],
  ['CI that a push to any branch runs', ciOn('{push: null, pull_request: {branches: [main]}}'), []],
  ['CI for every base', ciOn('{push: {branches: [main]}, pull_request: {branches: ["**"]}}'), []],
  ['CI filtered by path', ciOn('{pull_request: {paths: [src/**]}}'), [/^warning: All CI is filtered by path/]],
  ['no checks', { 'package.json': '{}' }, [/^warning: No check/]],
  ['a test that publishes', { 'package.json': '{ "scripts": { "test": "npm publish" } }' }, [/^problem: .*never run/]],
  ['a check whose program is missing', { 'bun.lock': '' }, [/^warning: The checks need bun, not found on PATH/]],
  ['no CI', ciOn('workflow_dispatch'), [/^warning: No workflow here checks/]],
  ['a deploy beside CI', { [OTHER]: 'name: Deploy\non: {push: {branches: [main]}}\n' }, []],
  ['a workflow missing from the list', { [OTHER]: 'name: Lint\non: push\n' }, [/^problem: "Lint".*workflow_run list/]],
  ['a workflow that does not parse', { [OTHER]: 'on: [' }, [/^problem: .*other.yml cannot be read/]],
  [
    'a missing permission',
    { [WORKFLOW]: workflow.replace('contents: write', 'contents: read') },
    [/lacks contents: write/],
  ],
  [
    'an App token in place of permissions',
    { [WORKFLOW]: withAppToken.replace('contents: write', 'contents: read') },
    [],
  ],
  ['a renamed job', { [WORKFLOW]: workflow.replace('  rails:', '  land:') }, [/^problem: .*wait for itself/]],
  ['a concurrency group', { [WORKFLOW]: `${workflow}concurrency: yah\n` }, [/^warning: .*concurrency group/]],
  ['a workflow of the first release', { [WORKFLOW]: firstRelease }, [/^warning: .*starts for every event/]],
  ['a dropped event', { [WORKFLOW]: workflow.replace('  status:\n', '') }, [/^warning: .*does not wake on status/]],
  ['a mistyped policy', { [POLICY]: 'map: both\nautomerge: true\n' }, [/^problem: .github\/yah.yml:2: unknown key/]],
  ['a policy saved as UTF-16', { [POLICY]: Buffer.from('\uFEFFmap: both', 'utf16le') }, [/^problem: .*is not UTF-8/]],
  ['auto-merge for nobody', { [POLICY]: 'auto_merge: true\n' }, [/^warning: .*authors is empty/]],
  ['an after_merge with no dispatch', { [POLICY]: 'after_merge: [ci.yml]\n' }, [/^problem: after_merge/]],
])('in the files: %s', async (_, files, expected) => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo({ ...sound, ...files });
  vi.stubEnv('PATH', sandbox.bin);
  onTestFinished(() => void vi.unstubAllEnvs());
  const checkout = findCheckout(repo.path);
  const findings = await Promise.all(
    [policyCheck, verifyCheck, workflowCheck, ciCheck, githubCheck].map((check) => check(checkout)),
  );
  const found = findings.flat().filter(({ check, level }) => check !== 'landing' && level !== 'unchecked');
  expect(troubles(found)).toEqual(matching(expected));
});

const OF_THE_MACHINE = ['claude', 'plugin', 'statusline'];
const protect = (github) => github.protect('main');

async function doctorOn(options, arrange, files = {}) {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo({ ...sound, ...files });
  const github = await githubForTest(sandbox, { workflows: false, ...options });
  await github.adopt(repo);
  const { token = github.tokens.owner } = arrange(github) ?? {};
  const { stdout, exitCode } = await repo.yah(['doctor', '--json'], { env: { GH_TOKEN: token } });
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
  return { exitCode, findings: JSON.parse(stdout).findings.filter(({ check }) => !OF_THE_MACHINE.includes(check)) };
}

const WILL_NOT = /^warning: A stack will not land on main unattended/;
const STALE = /^warning: main dismisses stale reviews/;
const reviewed = { approvals: 1, dismissStale: true };

// The table of all kinds is in outlook.test.ts. These show that each setting is read from where GitHub keeps it.
test.each([
  ['a sound repository that only squashes', { mergeMethods: ['squash'] }, protect, 0, []],
  ['no branch protection', {}, () => {}, 0, [/^warning: main has no branch protection/]],
  [
    'a ruleset with linear history, strict checks and stale reviews dismissed',
    {},
    (github) => github.ruleset('main', { linear: true, strict: true, checks: ['test'], ...reviewed }),
    1,
    [/^problem: .*up to date/, /^problem: After a squash.*requires test/, STALE, WILL_NOT],
  ],
  [
    'classic protection that dismisses stale reviews',
    {},
    (github) => github.protect('main', reviewed),
    0,
    [STALE, WILL_NOT],
  ],
  [
    'the same, to someone who is no admin',
    {},
    (github) => {
      github.protect('main', reviewed);
      return { token: github.tokens.writer };
    },
    0,
    [/^unchecked: .*Only an admin can see that/],
  ],
  [
    'a merge queue on Enterprise Server',
    { enterprise: true },
    (github) => github.ruleset('main', { queue: true }),
    1,
    [/^problem: .*merge queue/, WILL_NOT],
  ],
  [
    'a disabled workflow',
    {},
    (github) => void github.disableWorkflow('yah.yml'),
    1,
    [/^problem: .*disabled/, /no branch protection/, WILL_NOT],
  ],
  [
    'a fine-grained token, which cannot read check runs',
    {},
    (github) => {
      protect(github);
      const permissions = { actions: 'read', contents: 'write', 'pull-requests': 'write', statuses: 'write' };
      return { token: github.token({ login: 'owner', permissions }) };
    },
    1,
    [/^problem: It is owner's, and cannot read check runs/],
  ],
])('on GitHub: %s', async (_, options, arrange, exitCode, expected) => {
  const result = await doctorOn(options, arrange);
  expect([result.exitCode, troubles(result.findings)]).toEqual([exitCode, matching(expected)]);
});

test('with an App, strict checks and filtered CI are no problem, but a missing key is', async () => {
  const files = {
    [WORKFLOW]: renderWorkflow({ action: 'acme/you-are-here@v1', wakeOn: ['CI'], app: 'Iv23abc' }),
    ...ciOn('{pull_request: {branches: [main]}}'),
  };
  const { findings } = await doctorOn(
    {},
    (github) => github.protect('main', { strict: true, checks: ['test'] }),
    files,
  );
  expect(troubles(findings)).toEqual(matching([/^problem: .*no secret YAH_APP_KEY/]));
  expect(findings.at(-1)).toEqual({
    check: 'landing',
    level: 'ok',
    message: 'A green stack lands on main unattended.',
  });
});

test('a token that GitHub refuses leaves the settings unchecked, and what the files show is still said', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo({ ...sound, ...ciOn('{pull_request: {branches: [main]}}') });
  await githubForTest(sandbox, { workflows: false });
  const { stdout, exitCode } = await repo.yah(['doctor'], { env: { GH_TOKEN: 'made-up' } });
  expect(stdout).toMatch(
    /✗ token .*\n +Set GH_TOKEN.*\n\? github +GitHub does not accept the token.*\n✗ ci .*\n +Give .*\n! landing .*\n +The smallest/,
  );
  expect([exitCode, stdout.split('\n').at(-1)]).toEqual([1, '2 problems, 4 warnings, 1 not checked.']);
});

test('before init, and with no remote, it says what is missing', async () => {
  const { stdout } = await (await sandboxForTest().repo()).yah(['doctor']);
  expect(stdout).toMatch(/! workflow +There is no .*\n +Run `yah init`/);
  expect(stdout).toMatch(/\? github +The remote "origin" is not on GitHub/);
});
