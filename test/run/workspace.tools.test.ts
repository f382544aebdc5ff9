// The workspace with programs that not every machine has: git-lfs, and those of Claude Code's sandbox.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, finish, result, textOf } from '../rig/slices.ts';
import { scene } from './scene.ts';

test('large files are there though the checkout never fetched them, and new ones reach origin', async () => {
  const script = () => [bash('grep -q old old.bin && echo new > new.bin'), result('phase-done')];
  const files = { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' };
  const { run, repo, sandbox } = await scene({ script, github: false, files });
  const origin = join(sandbox.root, 'origin.git');
  await repo.git('lfs', 'install');
  await repo.git('init', '--quiet', '--bare', origin);
  await repo.git('remote', 'add', 'origin', `file://${origin}`);
  await repo.commit({ 'old.bin': 'old' });
  await repo.git('push', '--quiet', 'origin', 'main');
  rmSync(join(repo.path, '.git/lfs/objects'), { recursive: true });

  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(0);
  const [, object] = (await repo.git('show', 'origin/shop/p1:new.bin')).match(/sha256:(\w+)/);
  expect(readdirSync(join(origin, 'lfs/objects'), { recursive: true }).join()).toContain(object);
});

test("with the sandbox on in the person's settings, a slice wraps, and its message and NEXT arrive", async () => {
  const wrapping = finish({ 'a.js': '// a' }, { done: false, message: 'Add a', next: 'Add b' });
  const slices = [
    [bash('echo "sandboxed=$SANDBOX_RUNTIME"'), ...wrapping],
    [bash('touch b.js; git add -A; git commit -m "Add b"'), result('phase-done')],
  ];
  const { run, repo, sandbox, sessions, model } = await scene({ script: () => slices.shift(), github: false });
  const settings = { sandbox: { enabled: true, failIfUnavailable: true } };
  sandbox.at(sandbox.env.CLAUDE_CONFIG_DIR).write({ 'settings.json': JSON.stringify(settings) });
  const { exitCode, all } = await run('P1');
  expect(exitCode, all).toBe(0);
  expect(textOf(model.requests)).toContain('sandboxed=1');
  expect(sessions.seen[1].text).toContain('NEXT: Add b');
  expect(await repo.git('log', '--format=%s', '--name-only', 'main..shop/p1')).toBe('Add b\n\nb.js\nAdd a\n\na.js');
});
