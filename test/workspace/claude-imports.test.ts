import { basename, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findCheckout } from '../../companion/src/base/git/checkout.ts';
import { importsMissingFrom } from '../../companion/src/workspace/claude-imports.ts';
import { sandboxForTest } from '../rig/for-test.ts';

async function missingImports(record: object) {
  const sandbox = sandboxForTest();
  const tracked = {
    'CLAUDE.md':
      '@docs/style.md @STATE.md @docs @gone.md\n\nNot `see @code.md` or me@mail.md\n\n<!-- @comment.md -->\n',
    'docs/style.md': 'See @../my\\ notes.md#names',
    'docs/more.md': '@../CLAUDE.md',
  };
  const repo = await sandbox.repo(tracked);
  const others = ['STATE.md', 'code.md', 'mail.md', 'comment.md', '../outside.md'].map((name) => [name, 'Text.']);
  repo.write({ ...Object.fromEntries(others), 'my notes.md': '@docs/more.md', 'CLAUDE.local.md': '@../outside.md' });
  const clone = sandbox.at(join(sandbox.root, 'clone'));
  clone.write(tracked);
  vi.stubEnv('CLAUDE_CONFIG_DIR', sandbox.env.CLAUDE_CONFIG_DIR);
  const projects = { [repo.path]: record };
  sandbox.at(sandbox.env.CLAUDE_CONFIG_DIR).write({ '.claude.json': JSON.stringify({ projects }) });
  return importsMissingFrom(clone.path, findCheckout(repo.path), ['STATE.md']).map(({ path }) => basename(path));
}

test('a clone misses an untracked import, and whatever that imports', async () => {
  expect(await missingImports({})).toEqual(['my notes.md', 'more.md']);
});

test('an import from outside the project counts once the person has approved such imports', async () => {
  expect(await missingImports({ hasClaudeMdExternalIncludesApproved: true })).toContain('outside.md');
});
