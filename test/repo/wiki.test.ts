import { build } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CommitIndex } from '../../companion/src/repo/context/index/history.ts';
import { hash } from '../../companion/src/repo/context/index/terms.ts';
import { knownPathsOf, parseDocument } from '../../companion/src/repo/wiki/knowledge.ts';
import { readEntries } from '../../companion/src/repo/wiki/wiki.ts';
import { projectPath } from '../rig/project.ts';
import { contextRepo } from './context/rig.ts';

const FILES = {
  'src/cart.ts': 'cart();\n',
  'ARCHITECTURE.md':
    '# The parts\r\n\r\nSee `src/cart.ts`, your own `app.config.js`, and\r\n```\r\n`src/sample.ts`\r\n```\r\n',
  'docs/adr/001-cart.md': '---\ntitle: "One cart"\n---\nIt is in [the basket](../../src/basket.ts).\n',
  'docs/glossary.rst': 'Words\n=====\n',
  'docs/changelog.md': '# Changes\n',
};

describe('yah wiki', () => {
  it('lists documents by kind, and doubts one that names a file that is gone', async () => {
    const repo = await contextRepo(FILES);
    expect((await repo.yah(['wiki'])).stdout).toMatchInlineSnapshot(`
      "3 documents, 1 maybe stale. Where one disagrees with the code, believe the code.
      decision   docs/adr/001-cart.md  One cart  (stale? names src/basket.ts, which is gone)
      glossary   docs/glossary.rst  Words
      design     ARCHITECTURE.md  The parts"
    `);
    expect((await repo.context('cart')).documents).toMatchObject([{ path: 'docs/adr/001-cart.md' }]);
    repo.write({ '.github/yah.yml': 'modules: { knowledge: false }\n' });
    expect((await repo.context('cart')).documents).toEqual([]);
  });

  it('doubts a document whose code has moved on', async () => {
    const repo = await contextRepo(FILES);
    const touching = (path: string) => ({ terms: [], files: [hash(path)] });
    const staleAfter = (commits: number) => {
      const history = CommitIndex.of([...Array(commits).fill(touching('src/cart.ts')), touching('ARCHITECTURE.md')]);
      return readEntries(repo.path, ['ARCHITECTURE.md'], Object.keys(FILES), history)[0].stale;
    };
    expect([staleAfter(9), staleAfter(10)]).toEqual([undefined, 'src/cart.ts has had 10 commits since']);
  });

  it('never takes a file that exists for missing', () => {
    const tree = knownPathsOf(Object.keys(FILES));
    const text = fc.array(fc.constantFrom('`', '```', '\n', '](', ')', '../', 'src/', 'cart.ts', 'gone.ts', '# '), {
      size: 'medium',
    });
    fc.assert(
      fc.property(text, (parts) =>
        parseDocument('docs/a.md', parts.join(''), tree).missing.every((path) => !tree.files.has(path)),
      ),
      { seed: 6 },
    );
  });

  it('is out of reach of tiers and plans', async () => {
    const { metafile } = await build({
      absWorkingDir: projectPath(),
      entryPoints: ['impact', 'verify'].map((name) => `companion/src/cli/commands/${name}.ts`),
      bundle: true,
      packages: 'external',
      platform: 'node',
      format: 'esm',
      outdir: 'unwritten',
      write: false,
      metafile: true,
    });
    const inputs = Object.keys(metafile.inputs);
    expect(inputs).toContain('companion/src/repo/impact/tier.ts');
    expect(inputs.filter((path) => path.includes('/wiki/'))).toEqual([]);
  });
});
