import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parsePolicy } from '../../../action/src/rails/policy.ts';
import { draftCommands } from '../../../companion/src/setup/commands/draft.ts';
import { keptCommands, withDraft } from '../../../companion/src/setup/commands/policy-text.ts';
import { verifyCheck } from '../../../companion/src/setup/doctor/policy.ts';
import { ciWith, json, repoWith } from '../../repo/rig.ts';
import { INIT, testCases } from './cases.ts';

const POLICY = '.github/yah.yml';
const shop = (scripts = {}) => ({
  'package.json': json({ name: 'shop', scripts: { test: 'node --test', ...scripts } }),
  'total.js': 'module.exports = 3;\n',
  'total.test.js': "require('node:assert').equal(require('./total.js'), 3);\n",
});
const draftOf = async (files, kept = {}) => {
  const repo = await repoWith(files);
  const draft = await draftCommands(repo.checkout, { commit: await repo.git('rev-parse', 'main'), kept, say() {} });
  return { repo, ...draft, table: Object.fromEntries(draft.commands.map(({ name, command }) => [name, command])) };
};

describe('the shared cases', () => testCases());

describe('the draft', () => {
  test('keeps what passes on the trunk, and gives the reason for each step that it leaves out', async () => {
    const scripts = { lint: 'node --check gone.js', tidy: `node -e "fs.writeFileSync('total.js', '')"` };
    const steps = [
      'npm run lint',
      'npm run tidy',
      'no-such-linter .',
      'test ! -s findings',
      'rm total.test.js',
      'npm test',
    ];
    const { repo, table, notRun } = await draftOf({ ...shop(scripts), ...ciWith(steps) });
    expect(table).toEqual({ test: 'npm test', lint: 'off' });
    expect(notRun).toMatchObject([
      { step: 'rm total.test.js', reason: 'it deletes files' },
      { step: 'test ! -s findings', reason: 'the step before it did not pass' },
      { step: 'npm run lint', reason: 'it failed on the trunk', evidence: expect.stringContaining('gone.js') },
      { step: 'npm run tidy', evidence: expect.stringContaining('changed total.js') },
      { step: 'no-such-linter .', reason: 'it could not run on the trunk' },
    ]);
    expect(await repo.git('status', '--porcelain', '--ignored')).toBe('');
  });

  test("turns to the project's scripts when CI's setup and tests do not work here", async () => {
    const { table, notRun } = await draftOf({ ...shop(), ...ciWith(['npm ci', 'tox -e py']) });
    expect(table).toEqual({ test: 'npm run test' });
    expect(notRun.map(({ step }) => step)).toEqual(['npm ci', 'tox -e py']);
  });

  test('tells of an installation that fails, and turns it off when the tests pass without it', async () => {
    const { table, notRun } = await draftOf({ ...shop(), 'package-lock.json': '{', ...ciWith(['npm test']) });
    expect(table).toEqual({ setup: 'off', test: 'npm test' });
    expect(notRun).toMatchObject([{ step: 'setup', evidence: expect.stringContaining('npm ci') }]);
  });

  test("adds the project's tests when only a side suite of CI's can run", async () => {
    const steps = ['npm run test:docs', { run: 'mocha', env: { KEY: '${{ secrets.KEY }}' } }];
    const { table } = await draftOf({ ...shop({ 'test:docs': 'node --test total.test.js' }), ...ciWith(steps) });
    expect(Object.values(table)).toEqual(['npm run test:docs', 'npm run test']);
  });

  test('keeps a test that fails on the trunk, since without one anything would pass', async () => {
    const { commands } = await draftOf({
      ...shop({ lint: 'node --check total.js' }),
      'total.js': 'module.exports = 4;',
    });
    expect(commands).toMatchObject([{ name: 'lint' }, { name: 'test', trial: { status: 'failed' } }]);
  });

  test('keeps a linter after the build whose output it reads', async () => {
    const scripts = { build: `node -e "fs.writeFileSync('out.js', '')"`, lint: 'node --check out.js' };
    const { repo, table } = await draftOf({
      ...shop(scripts),
      ...ciWith(['npm run build', 'npm run lint', 'npm test']),
    });
    const { kind, checks } = await repo.verify({ policy: json({ commands: table }) });
    expect([kind, ...checks.map(({ command }) => command)]).toEqual([
      'passed',
      'npm run build',
      'npm run lint',
      'npm test',
    ]);
  });
});

test('yah doctor notices when CI has moved on, and a new draft follows it', async () => {
  const repo = await repoWith({ ...shop(), ...ciWith(['node --check total.js', 'nosuchlint', 'npm test']) });
  await repo.git('switch', 'main');
  const troubles = async () =>
    (await verifyCheck({ ...repo.checkout })).flatMap(({ level, message }) => (level === 'ok' ? [] : message));
  expect(await troubles()).toEqual([expect.stringMatching(/^No commands are confirmed, and CI runs `node --check/)]);
  expect((await repo.yah(['verify', '--draft'])).stdout).toMatch(/test: npm test {2}\(passed.*were not written/s);
  expect(existsSync(join(repo.path, POLICY))).toBe(false);
  expect((await repo.yah(INIT)).stderr, 'a yes is to the draft that was shown').not.toContain('Trying');
  expect(await troubles()).toEqual([]);

  await repo.commit(ciWith(['node --check total.test.js', 'npm test']));
  expect(await troubles()).toEqual([
    'CI has moved on: it runs `node --check total.test.js`, which yah does not.',
    expect.stringContaining('no longer runs `node --check total.js`'),
  ]);
  await repo.yah(['verify', '--draft', '--yes']);
  expect(await troubles()).toEqual([]);
  expect(Object.values(parsePolicy(repo.read(POLICY)).commands)).toEqual(['node --check total.test.js', 'npm test']);
});

test.each([
  ['an empty file', '', {}],
  ['comments and no last newline', '# Ours\nmap: body # why', {}],
  [
    'Windows line endings',
    'commands:\r\n    # slow\r\n    smoke: ./smoke # why\r\nmap: body\r\n',
    { smoke: './smoke' },
  ],
  ['a script of several lines', 'commands:\n  smoke: |\n    a\n    b\n\nmap: body # why\n', { smoke: 'a\nb\n' }],
  ['commands on one line', 'commands: { setup: make deps } # why\nmap: body\n', { setup: 'make deps' }],
  ['JSON', '{"map": "body", "commands": {"setup": "make deps"}}', { setup: 'make deps' }],
])('a draft is written into a policy with %s, and a second takes its place', (_, text, kept) => {
  const command = `bash -c 'echo "a: #b"\n! grep x'`;
  const draft = {
    commands: [{ name: 'test', command, source: 'ci.yml' }],
    notRun: [{ step: 'a\nauto_merge: true', reason: 'no' }],
  };
  const edited = withDraft(text, draft);
  expect(parsePolicy(edited)).toEqual({ ...parsePolicy(text), commands: { ...kept, test: command } });
  expect(edited.includes('# why')).toBe(text.includes('# why'));
  expect(keptCommands(edited)).toEqual(kept);
  expect(withDraft(edited, draft)).toBe(edited);
});
