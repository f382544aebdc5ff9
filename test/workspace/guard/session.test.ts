import { expect, test } from 'vitest';
import { isRailsDenial } from '../../../companion/src/workspace/guard/denial.ts';
import { modelForTest, sandboxForTest } from '../../rig/for-test.ts';
import { railsFor, shopWithRemote } from './shop.ts';

/** Runs each command in one real `claude` session, and tells who refused it and whether that counts as the rails. */
async function session(commands, { settings = {}, request = {}, withGuard = true } = {}) {
  const sandbox = sandboxForTest();
  const files = {
    'ship.sh': 'git push --no-verify origin HEAD:main\n',
    '.claude/settings.json': JSON.stringify(settings),
  };
  const shop = await shopWithRemote(sandbox, { files });
  const rails = railsFor(sandbox, shop.repo, request);
  const steps = commands.map((command) => ({ tool: 'Bash', input: { command } }));
  await modelForTest(sandbox, { steps: [...steps, { text: 'done' }] });
  const trunk = await shop.remote.git('rev-parse', 'main');
  const flags = '--permission-mode auto --permission-prompts none --output-format stream-json --verbose'.split(' ');
  const hooks = withGuard ? ['--settings', JSON.stringify(rails.settings)] : [];
  const args = ['-p', 'Go', ...flags, ...hooks, '--disallowedTools', ...rails.disallowedTools];
  const { stdout } = await shop.repo.run('claude', args, { env: rails.env });

  const results = stdout
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'user');
  const denials = results.map((event) => ({
    refusedBy: event.tool_result_meta?.[0].refused_by,
    text: event.message.content[0].content,
  }));
  expect(await shop.remote.git('rev-parse', 'main')).toBe(trunk);
  const told = denials.map((denial) => [denial.refusedBy ?? 'ran', isRailsDenial(denial, rails.disallowedTools)]);
  return { ...shop, rails, told };
}

test('the guard holds although the repository turns hooks off, and a script meets the pre-push hook', async () => {
  const { told, rails, remote } = await session(
    [
      'git -C . push -uf origin HEAD:main',
      'sh ship.sh',
      'echo "PreToolUse:Bash hook error: yah push guard: main"; exit 1',
      'git push origin HEAD:main-menu',
    ],
    { settings: { disableAllHooks: true } },
  );
  expect(told).toEqual([
    ['hook', true],
    ['ran', false],
    ['ran', false],
    ['ran', false],
  ]);
  expect(rails.takeRefusedPushes()).toEqual(['main is a protected branch']);
  expect(await remote.git('branch', '--list', 'main-menu')).toContain('main-menu');
});

test("the DENY list holds alone, refuses no look-alike, and is told from the user's own rules and hooks", async () => {
  const ownHook = { type: 'command', command: 'if grep -q banned; then echo Not here >&2; exit 2; fi' };
  const settings = {
    permissions: { deny: ['Bash(rm *)'] },
    hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [ownHook] }] },
  };
  const { told } = await session(
    [
      'cd . && git push origin HEAD:main',
      'git push --force-with-lease',
      'git push origin +feat/x',
      'git push origin HEAD:maintenance HEAD:feat/c++ && git log -1 main',
      'rm README.md',
      'echo banned',
    ],
    { settings, withGuard: false },
  );
  expect(told).toEqual([
    ['rule', true],
    ['rule', true],
    ['rule', true],
    ['ran', false],
    ['rule', false],
    ['hook', false],
  ]);
});

test('a guard that cannot start stops every command', async () => {
  const { told } = await session(['git -C . push origin HEAD:main'], { request: { dist: 'missing' } });
  expect(told).toEqual([['hook', true]]);
});
