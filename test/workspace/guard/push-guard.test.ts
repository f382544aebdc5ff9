import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { guardRefusal } from '../../../companion/src/workspace/guard/denial.ts';
import { judgeCommand, judgeToolCall } from '../../../companion/src/workspace/guard/push-guard.ts';
import { projectPath } from '../../rig/project.ts';
import { createSandbox } from '../../rig/sandbox.ts';
import { seededRuns } from '../../rig/seeded.ts';
import { PROTECTED, shopWithRemote } from './shop.ts';

const fixture = (name) => readFileSync(projectPath('test/fixtures', name), 'utf8').trim();

// Both sets are model-written and model-labelled. In the second, ⏎ is a line break.
const corpus = fixture('push-guard.jsonl')
  .split('\n')
  .map((line) => JSON.parse(line));
const spellings = fixture('push-guard-spellings.txt')
  .split('\n\n')
  .flatMap((section) => {
    const [heading, ...commands] = section.split('\n');
    const [, verdict, , branch] = heading.split(' ');
    return commands.map((command) => ({ command: command.replaceAll('⏎', '\n'), branch, expect: verdict }));
  });
const cases = [...corpus, ...spellings];

const sandbox = createSandbox();
let repo;
let remote;

beforeAll(async () => {
  const files = {
    'merge.graphql': 'mutation { mergeBranch(input: {}) { id } }',
    'read.graphql': '{ viewer { login } }',
  };
  ({ repo, remote } = await shopWithRemote(sandbox, { files }));
  await repo.git('worktree', 'add', '--quiet', '../tree', 'feat/main-menu');
  for (const name of ['HOME', 'GIT_CONFIG_NOSYSTEM']) vi.stubEnv(name, sandbox.env[name]);
});
afterAll(sandbox.remove);

function judge(command, branch = 'feat/x') {
  repo.write({ '.git/HEAD': `ref: refs/heads/${branch}\n` });
  return judgeCommand(command, { cwd: repo.path, home: sandbox.home, protectedBranches: PROTECTED, checkout: [] });
}

test.each(cases)('$expect on $branch: $command', ({ command, branch, expect: kind }) => {
  expect(judge(command, branch)).toMatchObject({ kind });
});

test.each([
  ['hook', 'yah push guard: main is a protected branch.', 'push'],
  ['hook', 'node /plugin/dist/push-guard.cjs timed out', 'push'],
  ['hook', "[node /plugin/dist/push-guard.cjs]: yah checkout guard: /shop is in the person's own", 'checkout'],
  ['hook', 'My own hook refuses git push origin main', undefined],
  ['rule', 'Permission to use Bash with command git push origin main has been denied.', undefined],
  [undefined, 'yah push guard: git push origin main', undefined],
])('a refusal by %s that says %j is about: %s', (refusedBy, reason, kind) => {
  expect(guardRefusal({ refusedBy, reason })).toBe(kind);
});

test.each([
  ['mcp__github__merge_pull_request', undefined, /never merges/],
  ['Read', undefined, undefined],
  ['Bash', 7, /holds no command/],
  ['Bash', 'git status', undefined],
  ['PowerShell', 'git push -f', /^A force push/],
  ['Bash', 'git push origin :', /many branches/],
  ['Bash', 'f() { f; }; f', undefined],
  ['Bash', 'f() { f; }; f; git push', /too long or too deeply nested/],
  ['Bash', `${'true; '.repeat(300)} git push origin feat/x`, undefined],
  ['Bash', `git push origin feat/x #${'a'.repeat(1_000_000)}`, /longer than/],
  ['Bash', 'git status; echo "', undefined],
  ['Bash', 'echo push merge "', undefined],
  ['Bash', 'gh pr view "', undefined],
])('a call of %s, number %#', (tool_name, command, reason) => {
  const verdict = judgeToolCall({ cwd: repo.path, tool_name, tool_input: { command } }, { HOME: sandbox.home });
  expect(verdict).toEqual(
    reason ? { kind: 'deny', about: 'push', reason: expect.stringMatching(reason) } : { kind: 'allow' },
  );
});

test.each([
  ['[push]\ndefault = matching', 'git push', 'git push origin feat/x'],
  [
    '[push]\ndefault = upstream\n[branch "feat/x"]\nmerge = refs/heads/main',
    'git push origin feat/x',
    'git push origin HEAD',
  ],
  ['[push]\ndefault = tracking\n[branch "feat/x"]\nmerge = refs/heads/main', 'git push', 'git push origin HEAD'],
  ['[branch "feat/x"]\nmerge = refs/heads/main', 'git -c push.default=upstream push', 'git push'],
  ['[remote "origin"]\npush = +refs/heads/*:refs/heads/*', 'git push origin feat/x', 'git push origin HEAD:feat/x'],
  ['[remote "copy"]\nmirror = true\n[remote]\npushDefault = copy', 'git push', 'git push origin'],
  ['[alias]\npf = push --force-with-lease\nps = push', 'git pf', 'git ps'],
  ['[include]\npath = ../../home/more.gitconfig', 'git push', 'git push origin feat/x'],
])('follows the config %j', (config, harmful, harmless) => {
  const before = repo.read('.git/config');
  sandbox.at(sandbox.home).write({ 'more.gitconfig': '[remote "origin"]\npush = HEAD:main\n' });
  repo.write({ '.git/config': `${before}${config}\n` });
  const verdicts = [harmful, harmless].map((command) => judge(command).kind);
  repo.write({ '.git/config': before });
  expect(verdicts).toEqual(['deny', 'allow']);
});

describe('seeded properties', () => {
  const quoted = (code) => `'${code.replaceAll("'", "'\\''")}'`;
  const settings = [
    (code) => `( ${code}\n)`,
    (code) => `{ ${code}\n} 2>&1 | tail -1`,
    (code) => `x=$( ${code}\n)`,
    (code) => `if test -f x; then ${code}\nfi`,
    (code) => `for i in 1 2; do ${code}\ndone`,
    (code) => `npm test && { ${code}\n}`,
    (code) => `bash -c ${quoted(code)}`,
    (code) => `timeout 9 sh -ec ${quoted(code)}`,
    (code) => `eval ${quoted(code)}`,
  ];
  const nested = fc.array(fc.constantFrom(...settings), { maxLength: 4 });

  test('a command keeps its verdict wherever it is nested, and is harmless as text', () => {
    fc.assert(
      fc.property(fc.constantFrom(...corpus), nested, ({ command, branch, expect: kind }, wraps) => {
        const code = wraps.reduce((inner, wrap) => wrap(inner), command);
        expect(judge(code, branch).kind).toBe(kind);
        expect(judge(`git commit -m ${quoted(code)}`, branch).kind).toBe('allow');
      }),
      seededRuns(300),
    );
  });

  test('no text after a forbidden push hides it, and none makes the guard throw', () => {
    const pieces = [
      ...'\'"`$(){}[]<>|&;\\#*\n \0\uFDD0\uFDD3',
      '<<E',
      '$(',
      '${',
      'git',
      'push',
      'if',
      'do',
      'a=',
      'gh api',
    ];
    const noise = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(fc.oneof(noise, fc.string({ unit: 'binary' })), (text) => {
        expect(['allow', 'deny']).toContain(judge(text).kind);
        expect(judge(`git push -f\n${text}`).kind).toBe('deny');
      }),
      seededRuns(1000),
    );
  });

  test.each([
    ['nesting', `${'$('.repeat(5000)}git push -f${')'.repeat(5000)}`],
    ['recursion', 'f() { f; }; f; git push -f'],
    ['loops', `${'for i in 1 2 3 4 5 6 7 8 9; do '.repeat(9)} true; ${'done; '.repeat(9)} git push -f`],
    ['branches', `${Array.from({ length: 200 }, (_, n) => `test x && v${n}=1`).join('\n')}\ngit push -f`],
    ['braces', `echo ${'{a,b}'.repeat(40)}; git push -f`],
    ['growth', `a=xx; ${'a=$a$a; '.repeat(60)} git push -f`],
  ])('runaway %s ends in a denial', (_, command) => {
    expect(judge(command).kind).toBe('deny');
  });

  test('whatever the guard allows, real git does no harm with', async () => {
    const flags = '-u -q -f -qf -n -d --del --al --tags --mirr --force-w --no-force --atomic --prune -- --follow-tags';
    const refspecs = `HEAD @ feat/x +feat/x main heads/main HEAD:main HEAD:heads/main HEAD:main-menu main:copy :fix-f :
      fix-f +fix-f HEAD:fix-f refs/heads/main feat/x:refs/heads/release`;
    const configs = `a.b=c push.default=matching push.default=upstream push.default=current remote.origin.mirror=true
      remote.origin.push=HEAD:main remote.origin.push=refs/heads/feat/x:refs/heads/develop branch.feat/x.merge=refs/heads/main`;
    const some = (words, maxLength) => fc.array(fc.constantFrom(...words.split(/\s+/)), { maxLength });
    const pushes = fc.tuple(fc.constantFrom('feat/x', 'main'), some(configs, 2), some(flags, 2), some(refspecs, 2));
    const allowed = fc
      .sample(pushes, seededRuns(400))
      .map(([branch, config, options, refs]) => {
        const words = [...config.flatMap((each) => ['-c', each]), 'push', ...options, 'origin', ...refs];
        return { branch, command: `git ${words.join(' ')}` };
      })
      .filter(({ command, branch }) => judge(command, branch).kind === 'allow');
    expect(allowed.length).toBeGreaterThan(50);

    // Every local branch is ahead, but fix-f, which only a force push can move. The remote logs each update and takes none.
    await repo.git('branch', '--force', 'fix-f', await repo.git('commit-tree', '-m', 'Apart', 'feat/x^{tree}'));
    for (const branch of PROTECTED) await repo.git('update-ref', `refs/heads/${branch}`, 'feat/x');
    remote.write({ 'hooks/pre-receive': '#!/bin/sh\nsed "s|\\$| $TRIED|" >> updates\nexit 1\n', updates: '' });
    await remote.run('chmod', ['+x', 'hooks/pre-receive']);
    const script = [...allowed, { branch: 'main', command: 'git push' }]
      .map(
        ({ branch, command }) =>
          `echo 'ref: refs/heads/${branch}' > .git/HEAD; TRIED='${branch}: ${command}' ${command}`,
      )
      .join('\n');
    await repo.run('sh', [], { input: script });

    const apart = await repo.git('rev-parse', 'fix-f');
    const updates = remote
      .read('updates')
      .trim()
      .split('\n')
      .map((line) => line.split(' '));
    const harm = updates.filter(
      ([, next, ref]) => /^0+$/.test(next) || next === apart || PROTECTED.includes(ref.replace('refs/heads/', '')),
    );
    // The last push was not put to the guard, and shows that harm is seen.
    expect(harm.map((update) => update.slice(3).join(' '))).toEqual(['main: git push']);
    expect(updates.length).toBeGreaterThan(20);
  });
});

describe('the bundle', () => {
  const env = { YAH_PROTECTED_BRANCHES: 'main prod' };
  const call = (command) => ({ cwd: repo.path, tool_name: 'Bash', tool_input: { command } });

  test('allows in silence, and denies with exit 2 and the reason', async () => {
    expect(await repo.hook('push-guard', call('git push origin feat/x'), { env })).toMatchObject({
      exitCode: 0,
      all: '',
    });
    expect(await repo.hook('push-guard', call('git push origin prod'), { env })).toMatchObject({
      exitCode: 2,
      stdout: '',
      stderr: "yah push guard: prod is a protected branch. Push the work's own branch instead.",
    });
  });

  test('gives the same verdicts with its bytecode cache damaged, or impossible to write', async () => {
    const verdicts = async (more = {}) => {
      const exitOf = async (command) =>
        (await repo.hook('push-guard', call(command), { env: { ...env, ...more } })).exitCode;
      return [await exitOf('git push -f'), await exitOf('git status')];
    };
    await verdicts();
    const cache = join(sandbox.data.path, 'cache', readdirSync(join(sandbox.data.path, 'cache'))[0]);
    writeFileSync(cache, readFileSync(cache).fill(0xff, 1000, 9000));
    expect(await verdicts()).toEqual([2, 0]);
    expect(await verdicts({ CLAUDE_CONFIG_DIR: join(repo.path, 'README.md') })).toEqual([2, 0]);
  });

  test.each([
    '',
    '{"tool_input":',
    '[]',
    '{"tool_name":"Bash","tool_input":{"command":7}}',
    '{"tool_name":"mcp__github__merge_pull_request"}',
  ])('denies the input %j', async (input) => {
    expect((await repo.hook('push-guard', undefined, { input })).exitCode).toBe(2);
  });
});
