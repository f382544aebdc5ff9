import { describe, expect, it } from 'vitest';
import { renderReview } from '../../companion/src/proof/review/render.ts';
import { review } from '../../companion/src/proof/review/review.ts';
import { repoWith } from '../repo/rig.ts';

const lines = (count: number) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join('');
const reviewOf = (repo, options?) => review(repo.checkout, repo.withPolicy(options));

describe('yah review', () => {
  it('shows a file once, from the base to the working tree, untracked and renamed files too', async () => {
    const repo = await repoWith({ 'cart.js': 'one\n', 'old.js': lines(20) });
    await repo.commit({ 'cart.js': 'two\n' });
    await repo.git('mv', 'old.js', 'new.js');
    repo.write({ 'cart.js': 'three\n', 'src/[café].js': 'fresh\x1b[2K\n' });
    const { stdout } = await repo.yah(['review']);
    expect(stdout.match(/cart\.js/g)).toHaveLength(1);
    expect(stdout).toContain('=== cart.js +1 -1\n@@ -1 +1 @@\n-one\n+three');
    expect(stdout).toContain('=== src/[café].js +1 -0\n@@ -0,0 +1 @@\n+fresh\\u{1b}[2K');
    expect(stdout).toContain('old.js -> new.js +0 -0');
  });

  it('gives only the evidence of the present tree', async () => {
    const repo = await repoWith({ 'check.js': '' });
    const policy = 'commands: { test: node check.js }';
    const text = async () => renderReview(await reviewOf(repo, { policy }));
    repo.write({ 'check.js': 'throw new Error("total" + 4);' });
    await repo.verify({ policy });
    expect(await text()).toContain('Error: total4');
    repo.write({ 'check.js': '1;' });
    expect(await text()).not.toContain('total4');
    expect(await text()).toContain('not run on this tree: test');
    await repo.verify({ policy });
    expect(await text()).toContain('passed on this tree: test');
  });

  it('keeps its bounds, puts the riskiest first and names what it leaves out', async () => {
    const repo = await repoWith({ 'README.md': '' });
    const many = Array.from({ length: 8 }, (_, index) => [`a/${index}.js`, lines(300)]);
    repo.write({
      ...Object.fromEntries(many),
      'z/auth.js': lines(3),
      'yarn.lock': lines(9),
      '.env': 'KEY=made-up',
      'a.png': Buffer.from([0, 1]),
    });
    const result = await reviewOf(repo, { maxLines: 100 });
    const shown = result.files.filter(({ diff }) => diff);
    expect(shown[0]).toMatchObject({ path: 'z/auth.js', diff: expect.stringContaining('+line 2') });
    expect(shown.flatMap(({ diff }) => diff.split('\n'))).toHaveLength(100);
    const text = renderReview(result);
    for (const note of [
      '.env +1 -0: may hold secrets',
      'yarn.lock +9 -0: generated',
      'a.png +0 -0: binary',
      'a/7.js +300 -0: over the limit',
      '277 more lines cut',
    ]) {
      expect(text).toContain(note);
    }
    expect(text).not.toContain('made-up');
  });

  it('asks by path, and points at deleted and skipped tests', async () => {
    const repo = await repoWith({
      'a.test.js': lines(5),
      'b.test.js': 'it("b");\n',
      'api.js': "import './db/migrations/1.js';",
      'db/migrations/1.js': '0;',
    });
    await repo.git('rm', 'a.test.js');
    repo.write({ 'b.test.js': 'it.skip("b");\n', 'db/migrations/1.js': '1;' });
    const { checklist } = await reviewOf(repo);
    expect(Object.fromEntries(checklist.map(({ topic, paths }) => [topic, paths]))).toEqual({
      database: ['db/migrations/1.js'],
      test: ['a.test.js', 'b.test.js'],
      'deleted tests': ['a.test.js'],
      'silenced checks': ['b.test.js'],
      importers: ['api.js'],
    });
  });

  it('asks about the importers of a package only when a file that it had has changed', async () => {
    const repo = await repoWith({
      'go.mod': 'module shop\n',
      'cart/cart.go': 'package cart\n',
      'main.go': 'package main\nimport "shop/cart"\n',
    });
    const importers = async () => (await reviewOf(repo)).checklist.find(({ topic }) => topic === 'importers')?.paths;
    repo.write({ 'cart/tax.go': 'package cart\n' });
    expect(await importers()).toBeUndefined();
    repo.write({ 'cart/cart.go': 'package cart\nvar Total = 1\n' });
    expect(await importers()).toEqual(['main.go']);
  });
});
