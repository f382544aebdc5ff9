import { expect, test } from 'vitest';
import { requireCheckout } from '../../../companion/src/base/git/checkout.ts';
import { findTrunk } from '../../../companion/src/base/git/trunk.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

test("origin's HEAD names the trunk, whether its branch is loose or packed, until that branch is gone", async () => {
  const repo = await sandboxForTest().repo();
  const trunk = () => findTrunk(requireCheckout(repo.path));
  const ref = 'refs/remotes/origin/release/2';
  await repo.git('update-ref', ref, 'HEAD');
  await repo.git('symbolic-ref', 'refs/remotes/origin/HEAD', ref);
  expect(await trunk()).toEqual({ name: 'release/2', ref });
  await repo.git('pack-refs', '--all');
  expect(await trunk()).toEqual({ name: 'release/2', ref });

  await repo.git('update-ref', '-d', ref);
  await repo.git('update-ref', `${ref}/fix`, 'HEAD');
  expect(await trunk()).toEqual({ name: 'main', ref: 'refs/heads/main' });
});
