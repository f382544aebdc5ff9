import { expect, test } from 'vitest';
import { readRef } from '../../../companion/src/base/git/refs.ts';
import { repoWith } from '../../repo/rig.ts';

test('a ref reads as git reads it, whether it is loose, packed, both or symbolic', async () => {
  const repo = await repoWith({ 'a.js': '' });
  await repo.git('branch', 'shop/cart');
  await repo.git('pack-refs', '--all');
  await repo.commit({ 'b.js': '' });
  await repo.git('symbolic-ref', 'refs/heads/master', 'refs/heads/work');
  const refs = ['main', 'shop/cart', 'work', 'master'].map((name) => `refs/heads/${name}`);
  expect(refs.map((ref) => readRef(repo.checkout, ref)).join('\n')).toBe(await repo.git('rev-parse', ...refs));
  for (const name of ['shop', 'mai', 'cart']) expect(readRef(repo.checkout, `refs/heads/${name}`)).toBeUndefined();
});
