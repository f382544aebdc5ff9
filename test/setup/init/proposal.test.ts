import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { matchesFilter, patternFor } from '../../../action/src/rails/filter-pattern.ts';
import { findCheckout } from '../../../companion/src/base/git/checkout.ts';
import { applyChanges } from '../../../companion/src/setup/init/change.ts';
import { proposeInit } from '../../../companion/src/setup/init/proposal.ts';
import { renderWorkflow } from '../../../companion/src/setup/init/workflow.ts';
import { readWorkflowFiles } from '../../../companion/src/setup/init/workflow-files.ts';
import { loadedText, seeded } from '../../action/map/samples.ts';
import { sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

const WORKFLOW = '.github/workflows/yah.yml';
const SETTINGS = '.claude/settings.json';
const action = 'acme/you-are-here@v1';
const written = (wakeOn = ['CI']) => renderWorkflow({ action, wakeOn });
const inWorkflows = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`.github/workflows/${name}`, text]));
const twoCis = inWorkflows({ 'ci.yml': 'name: CI\non: push\n', 'lint.yml': 'name: Lint\non: push\n' });

/** A folder that counts as a checkout. Its policy names the trunk, so git is never asked. */
function folderWith(files) {
  const sandbox = sandboxForTest();
  const folder = sandbox.at(sandbox.home);
  folder.write({ '.git/HEAD': 'ref: refs/heads/main\n', '.github/yah.yml': 'trunks: [main] # mine\n', ...files });
  return folder;
}

const propose = (path: string, request = {}) =>
  proposeInit(findCheckout(path), { findAction: async () => action, plugin: true, claudeMd: true, ...request });

async function init(files, request = {}) {
  const folder = folderWith(files);
  const { changes, notes } = await propose(folder.path, request);
  applyChanges(folder.path, changes);
  expect((await propose(folder.path, request)).changes).toEqual([]);
  return { ...folder, notes };
}

test('wakes on each workflow that can check a pull request, by the name that GitHub gives it', async () => {
  const repo = await init(
    inWorkflows({
      'a.yml': '\uFEFFname: "Tests: unit"\r\non:\r\n  pull_request:\r\n    branches: main\r\n',
      'b.yaml': 'on: [push, workflow_dispatch]\n',
      'c.yml': 'name: C++ [é]\non: {push: {branches-ignore: [main]}}\n',
      'd.yml': 'name: 2027\n"on": pull_request_target\n',
      'twin.yml': 'name: 2027\non: push\n',
      'deploy.yml': 'name: Deploy\non: {push: {branches: [main]}}\n',
      'release.yml': 'name: Release\non: {push: {tags: ["v*"]}}\n',
      'nightly.yml': 'name: Nightly\non: {schedule: [{cron: "0 0 * * *"}], workflow_call: null}\n',
      'broken.yml': 'name: [\n',
      'notes.md': 'name: Notes\non: push\n',
    }),
  );
  const names = ['Tests: unit', '.github/workflows/b.yaml', 'C\\+\\+ \\[é\\]', '2027'];
  expect(parse(repo.read(WORKFLOW)).on.workflow_run.workflows).toEqual(names);
  expect(repo.notes[0]).toContain('broken.yml cannot be read');
  expect(repo.read('.github/yah.yml')).toBe('trunks: [main] # mine\n');
});

test('with no CI it leaves workflow_run out, since an empty list is invalid, and says so', async () => {
  const repo = await init({});
  expect(parse(repo.read(WORKFLOW)).on).not.toHaveProperty('workflow_run');
  expect(repo.notes[0]).toContain('No workflow here checks pull requests');
});

const edited = (text: string) => text.replace('ubuntu-latest', 'self-hosted   # ours');
const crlf = (text: string) => text.replaceAll('\n', '\r\n');

test.each([
  ['as it was written', written(), written(['CI', 'Lint'])],
  ['written before there was CI', written([]), written(['CI', 'Lint'])],
  ['that was edited', edited(written()), edited(written(['CI', 'Lint']))],
  ['with CRLF', crlf(edited(written())), crlf(edited(written(['CI', 'Lint'])))],
  ['that names a workflow with no file', written(['CodeQL']), written(['CodeQL', 'CI', 'Lint'])],
  ['that names them all by a pattern', written(['*']), written(['*'])],
])('brings the list up to date in a workflow %s', async (_, before, after) => {
  expect((await init({ ...twoCis, [WORKFLOW]: before })).read(WORKFLOW)).toBe(after);
});

test.each([
  ['a block list', written().replace(' ["CI"]', '\n      - CI')],
  ['a block list level with its key', written().replace(' ["CI"]', '\n    - CI')],
  ['one bare name', written().replace('["CI"]', 'CI')],
  ['an empty list', written().replace('["CI"]', '[]')],
  ['a workflow_run with no list', written().replace('    workflows: ["CI"]\n', '')],
  ['no workflow_run', edited(written([]))],
  ['no workflow_run, and CRLF', crlf(edited(written([])))],
])('an edited workflow with %s gains the names and keeps its meaning', async (_, before) => {
  const { on, ...rest } = parse(before);
  const workflow_run = { workflows: ['CI', 'Lint'], types: ['completed'] };
  const repo = await init({ ...twoCis, [WORKFLOW]: before });
  expect(parse(repo.read(WORKFLOW))).toEqual({ ...rest, on: { ...on, workflow_run } });
});

test('a listed name that GitHub would take for a broken pattern is escaped', async () => {
  const repo = await init({
    ...inWorkflows({ 'c.yml': 'name: C++\non: push\n' }),
    [WORKFLOW]: edited(written(['C++'])),
  });
  expect(repo.read(WORKFLOW)).toBe(edited(written(['C\\+\\+'])));
});

test('a new --action changes only that step, beside one that mints a token', async () => {
  const before = written().replace('steps:', 'steps:\n      - uses: actions/create-github-app-token@v2');
  const repo = await init({ [WORKFLOW]: before }, { action: 'acme/you-are-here@v2' });
  expect(repo.read(WORKFLOW)).toBe(before.replace('here@v1', 'here@v2'));
});

test('settings and instructions keep what they held, their layout and their byte-order mark', async () => {
  const settings =
    '\uFEFF{\r\n\t"model": "opus",\r\n\t"enabledPlugins": {\r\n\t\t"yah@you-are-here": false\r\n\t}\r\n}';
  const repo = await init({ [SETTINGS]: settings, 'CLAUDE.md': '\uFEFF# Règles\r\n* mine' });
  expect(repo.read(SETTINGS)).toContain(
    `${settings.slice(0, -3)},\r\n\t"extraKnownMarketplaces": {\r\n\t\t"you-are-here"`,
  );
  expect(repo.read('CLAUDE.md')).toMatch(/^\uFEFF# Règles\r\n\* mine\r\n\r\n<!-- yah:instructions -->(\r\n.*)+\r\n$/);
});

test.each([
  [[], 'CLAUDE.md'],
  [['AGENTS.md'], 'AGENTS.md'],
  [['.claude/AGENTS.md'], '.claude/AGENTS.md'],
  [['AGENTS.md', 'CLAUDE.md'], 'CLAUDE.md'],
  [['AGENTS.md', '.claude/CLAUDE.md'], '.claude/CLAUDE.md'],
])('beside %j the block goes in %s, which Claude Code reads already', async (present, expected) => {
  const folder = folderWith(Object.fromEntries(present.map((file) => [file, '# Rules\n'])));
  const { changes } = await propose(folder.path);
  expect(changes.map(({ path }) => path).filter((path) => path.endsWith('.md'))).toEqual([expected]);
});

test.each([
  [{ [SETTINGS]: '{\n"a": }' }, 'settings.json: line 2 is not valid JSON'],
  [{ [SETTINGS]: '// Ours\n{}' }, 'line 1 is not valid JSON (a comment)'],
  [{ [SETTINGS]: '{"model": "opus",}' }, 'line 1 is not valid JSON (a trailing comma)'],
  [{ [SETTINGS]: '{"enabledPlugins": []}' }, 'enabledPlugins is not an object'],
  [{ 'CLAUDE.md': Buffer.from('# Règles', 'latin1') }, 'CLAUDE.md is not UTF-8'],
  [{ 'CLAUDE.md': Buffer.from('# Rules', 'utf16le') }, 'CLAUDE.md is not UTF-8'],
  [{ '.github/yah.yml': 'map: both\nautomerge: true\n' }, 'yah.yml:2: unknown key'],
  [{ [WORKFLOW]: 'on: [\n' }, 'yah.yml cannot be read'],
  [{ [WORKFLOW]: 'on: push\njobs: {mine: {steps: [{run: make}]}}\n' }, 'was left alone'],
  [
    { ...twoCis, [WORKFLOW]: `on: [status]\njobs: {rails: {steps: [{uses: "${action}"}]}}\n` },
    'workflows: ["CI", "Lint"]',
  ],
])('refuses a file that it would have to guess at (%#)', async (files, message) => {
  await expect(propose(folderWith(files).path)).rejects.toThrow(message);
});

test('a file that changed after it was shown stops every write', async () => {
  const folder = folderWith({ 'CLAUDE.md': 'one' });
  const { changes } = await propose(folder.path);
  folder.write({ 'CLAUDE.md': 'two' });
  expect(() => applyChanges(folder.path, changes)).toThrow('CLAUDE.md changed');
  expect(() => folder.read(WORKFLOW)).toThrow('ENOENT');
});

test('this project’s own workflow is what init writes for it', () => {
  expect(readFileSync(projectPath(WORKFLOW), 'utf8')).toBe(renderWorkflow({ action: './', wakeOn: ['CI'] }));
});

const firstRelease = readFileSync(projectPath('test/fixtures/workflows/first-release.yml'), 'utf8');
const newApp = { slug: 'yah-acme-shop', client_id: 'Iv23abc' };
const withApp = renderWorkflow({ action, wakeOn: ['CI'], app: 'Iv23abc' });
const withNamedApp = renderWorkflow({ action, wakeOn: ['CI'], app: 'Iv23abc', appName: newApp.slug });
const writingStatuses = (text) => text.replace(/statuses: read.*/, /statuses: write.*/.exec(written())[0]);
const ownCondition = firstRelease.replace(
  '    runs-on',
  "    if: github.actor != 'x'\n    concurrency: mine\n    runs-on",
);

test.each([
  ['of the first release gains the condition', firstRelease, {}, written()],
  ['of the first release keeps its edits and CRLF', crlf(edited(firstRelease)), {}, crlf(edited(written()))],
  ['with a condition and a group of its own keeps them', ownCondition, {}, writingStatuses(ownCondition)],
  ['gains the App', firstRelease, { newApp }, withNamedApp],
  ['gains the App beside its edits', crlf(`${written()}# mine\n`), { newApp }, crlf(`${withApp}# mine\n`)],
  ['changes to another App', `${withApp.replace('abc', 'old')}# mine\n`, { newApp }, `${withApp}# mine\n`],
  ['keeps its App', withNamedApp, {}, withNamedApp],
  ['takes a runner', edited(written()), { runner: ['big'] }, edited(written()).replace('self-hosted', 'big')],
  ['takes several labels', written(), { runner: ['a', 'b'] }, written().replace('ubuntu-latest', '["a", "b"]')],
  ['quotes a label that is a number', written(), { runner: ['24'] }, written().replace('ubuntu-latest', '["24"]')],
])('a workflow %s', async (_, before, request, after) => {
  expect((await init({ [WORKFLOW]: before }, request)).read(WORKFLOW)).toBe(after);
});

test.each([
  ['trunks: [main] # mine', 'trunks: [main] # mine\napp: "yah-acme-shop"\n'],
  ['trunks: [main]\r\napp: old # ours\r\n', 'trunks: [main]\r\napp: "yah-acme-shop" # ours\r\n'],
])('the policy %j gains the App and keeps the rest', async (before, after) => {
  expect((await init({ '.github/yah.yml': before }, { newApp })).read('.github/yah.yml')).toBe(after);
});

const CI = '.github/workflows/ci.yml';

test.each([
  [
    "GitHub's starter workflow",
    'on:\n  push:\n    branches: [ "main" ]\n  pull_request:\n    branches: [ "main" ] # why\n',
    'on:\n  push:\n    branches: [ "main" ]\n  pull_request:\n    branches: ["**"] # why\n',
  ],
  [
    'a block list, with an exclusion and CRLF',
    crlf("on:\n  pull_request:\n    branches:\n    - main\n    - '!docs/**'\n    paths: [src]\n"),
    crlf('on:\n  pull_request:\n    branches:\n      ["**", "!docs/**"]\n    paths: [src]\n'),
  ],
  ['one line', 'on: {pull_request: {branches: main}}', 'on: {pull_request: {branches: ["**"]}}'],
  [
    "an alias of the push's filter",
    'on:\n  push: {branches: &b [main]}\n  pull_request: {branches: *b}\n',
    'on:\n  push: {branches: &b [main]}\n  pull_request: {branches: ["**"]}\n',
  ],
  ['a filter that the push borrows', 'on:\n  pull_request: {branches: &b [main]}\n  push: {branches: *b}\n'],
  ['a release on pushes to the trunk', 'on: {push: {branches: [main]}}\n'],
  ['a deploy when a pull request closes', 'on: {pull_request: {branches: [main], types: [closed]}}\n'],
  ['checks for another branch', 'on: {pull_request: {branches: [production]}}\n'],
])('the edit for CI that is filtered to the trunk, on %s', async (_, before, after = before) => {
  expect((await init({ [CI]: before }, { ci: true })).read(CI)).toBe(after);
});

test.each([
  [['release/*'], 'release/1', true],
  [['*'], 'a/b', false],
  [['**', '!docs/**'], 'docs/a', false],
  [['!docs/**', '**'], 'docs/a', true],
  [['v[0-9]+.x'], 'v12.x', true],
  [['v1.x'], 'v1-x', false],
  [['mains?'], 'main', true],
  [['C++'], 'C++', false],
])('the filter %j on %s is %s', (patterns, name, matches) => {
  expect(matchesFilter(patterns, name)).toBe(matches);
});

test('any workflow name is read, written and matched as itself', () => {
  const folder = folderWith({});
  fc.assert(
    fc.property(loadedText, (text) => {
      const name = `${text.replace(/[\r\n\u2028]/g, '')}x`;
      folder.write(inWorkflows({ 'ci.yml': stringify({ name, on: 'push' }), 'noise.yml': text }));
      const [ci] = readWorkflowFiles(folder.path).others;
      const { workflows } = parse(written([patternFor(ci.name)])).on.workflow_run;
      expect([matchesFilter(workflows, name), matchesFilter(workflows, `${name}x`)]).toEqual([true, false]);
    }),
    { ...seeded, numRuns: 100 },
  );
});
