import { expect, onTestFinished, test, vi } from 'vitest';
import { findCheckout } from '../../../companion/src/base/git/checkout.ts';
import { ciCheck } from '../../../companion/src/setup/doctor/ci.ts';
import { policyCheck } from '../../../companion/src/setup/doctor/policy.ts';
import { verifyCheck } from '../../../companion/src/setup/doctor/verify.ts';
import { workflowCheck } from '../../../companion/src/setup/doctor/workflow.ts';
import { renderWorkflow } from '../../../companion/src/setup/init/workflow.ts';
import { githubForTest, sandboxForTest } from '../../rig/for-test.ts';

const [WORKFLOW, CI, POLICY] = ['.github/workflows/yah.yml', '.github/workflows/ci.yml', '.github/yah.yml'];
const OTHER = '.github/workflows/other.yml';
const workflow = renderWorkflow({ action: 'acme/you-are-here@v1', wakeOn: ['CI'] });
const sound = {
  'package.json': '{ "scripts": { "test": "mocha" } }',
  [WORKFLOW]: workflow,
  [CI]: 'name: CI\non: pull_request\n',
  [POLICY]: 'auto_merge: true\nauthors: [owner]\n',
};
const withAppToken = `${workflow}        with: {token: "\${{ steps.app.outputs.token }}"}\n`;

const ciOn = (events: string) => ({ [CI]: `name: CI\non: ${events}\n` });
const troubles = (findings) =>
  findings.filter(({ level }) => level !== 'ok').map(({ level, message }) => `${level}: ${message}`);
const matching = (patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test.each([
  ['a sound repository', {}, []],
  ['CI filtered to the trunk', ciOn('{pull_request: {branches: [main]}}'), [/^problem: "CI".*filtered by branch/]],
  ['CI for bases with no slash', ciOn('{pull_request: {branches: ["*"]}}'), [/^problem: .*filtered by branch/]],
  ['CI on pushes to the trunk alone', ciOn('{push: {branches: [main]}}'), [/^problem: .*filtered by branch/]],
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
    [policyCheck, verifyCheck, workflowCheck, ciCheck].map(({ run }) => run(checkout)),
  );
  expect(troubles(findings.flat())).toEqual(matching(expected));
});

const OF_THE_MACHINE = ['claude', 'plugin', 'statusline'];
const protect = (github) => github.protect('main');

test.each([
  ['a sound repository', {}, protect, 0, []],
  ['no branch protection', {}, () => {}, 0, [/^warning: main has no branch protection/]],
  ['squash only', { mergeMethods: ['squash'] }, protect, 0, [/^warning: .*squash-only.*yah restack/]],
  ['linear history', {}, (github) => github.ruleset('main', { linear: true }), 0, [/squash-only/]],
  [
    'no method left',
    { mergeMethods: ['merge'] },
    (github) => github.protect('main', { linear: true }),
    1,
    [/no merge method/],
  ],
  [
    'a merge queue',
    { enterprise: true },
    (github) => github.ruleset('main', { queue: true }),
    1,
    [/^problem: .*merge queue/],
  ],
  [
    'a disabled workflow',
    {},
    (github) => github.disableWorkflow('yah.yml'),
    1,
    [/^problem: .*disabled/, /no branch protection/],
  ],
])('on GitHub: %s', async (_, options, arrange, exitCode, expected) => {
  const sandbox = sandboxForTest();
  const [repo, github] = [await sandbox.repo(sound), await githubForTest(sandbox, { workflows: false, ...options })];
  await github.adopt(repo);
  arrange(github);
  const result = await repo.yah(['doctor', '--json']);
  const findings = JSON.parse(result.stdout).findings.filter(({ check }) => !OF_THE_MACHINE.includes(check));
  expect([result.exitCode, troubles(findings)]).toEqual([exitCode, matching(expected)]);
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
});

test('a token that GitHub refuses leaves that check unchecked, and the others still report', async () => {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo({ ...sound, ...ciOn('{pull_request: {branches: [main]}}') });
  await githubForTest(sandbox, { workflows: false });
  const { stdout, exitCode } = await repo.yah(['doctor'], { env: { GH_TOKEN: 'made-up' } });
  expect(stdout).toMatch(
    /✗ ci .*\n +Remove `branches:`.*\n✗ token .*\n +Set GH_TOKEN.*\n\? github +GitHub does not accept the token/,
  );
  expect([exitCode, stdout.split('\n').at(-1)]).toEqual([1, '2 problems, 3 warnings, 1 not checked.']);
});

test('before init, and with no remote, it says what is missing', async () => {
  const { stdout } = await (await sandboxForTest().repo()).yah(['doctor']);
  expect(stdout).toMatch(/! workflow +There is no .*\n +Run `yah init`/);
  expect(stdout).toMatch(/\? github +The remote "origin" is not on GitHub/);
});
