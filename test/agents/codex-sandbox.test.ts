import { expect, test } from 'vitest';
import { describeGuard } from '../../companion/src/workspace/guard/guard.ts';

test('the sandbox hides the same keys from Codex as from Claude', () => {
  const guard = (sandbox: boolean) =>
    describeGuard('/clone', { protectedBranches: [], sandbox, dist: '/dist', inherited: {} });
  const { offLimits, settings } = guard(true);
  expect(offLimits.unreadable).toEqual(settings.sandbox.filesystem.denyRead);
  expect(offLimits.unreadable).toEqual(expect.arrayContaining(['~/.ssh', '~/.npmrc', '~/.netrc']));
  expect(guard(false).offLimits.unreadable).not.toContain('~/.npmrc');
});
