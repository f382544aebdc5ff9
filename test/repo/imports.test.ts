import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { dart, ruby } from '../../companion/src/repo/imports/by-path.ts';
import { go } from '../../companion/src/repo/imports/go.ts';
import { javascript } from '../../companion/src/repo/imports/javascript.ts';
import { jvm } from '../../companion/src/repo/imports/jvm.ts';
import { python } from '../../companion/src/repo/imports/python.ts';
import { rust } from '../../companion/src/repo/imports/rust.ts';
import { json, repoWith } from './rig.ts';

const java = (module: string, name: string) => `${module}/src/main/java/shop/${name}.java`;

/** The language, the changed file, the files that import it, and those that only seem to. */
const CASES: [string, string, Record<string, string>, Record<string, string>][] = [
  [
    'JavaScript',
    'src/cart/index.ts',
    {
      'src/a.ts': "import {\n  total,\n} from './cart';",
      'src/b.cjs': "const cart = require('./cart/index.js');",
      'src/c.tsx': "const Cart = lazy(() => import('@shop/cart'));",
      'src/cart/d.vue': '<script>import cart from "."</script>',
    },
    {
      'tsconfig.json': '{ "compilerOptions": { "paths": { "@shop/*": ["./src/*"] } }, }',
      'src/e.ts': "// import './cart';\n/*\nimport './cart';\n*/\nimport 'cart';",
      'lib/f.ts': "import './cart';",
    },
  ],
  [
    'Python',
    'src/shop/fixtures.py',
    {
      'src/shop/a.py': 'from . import (\n  cart,  # first\n  fixtures as f,\n)',
      'src/shop/sub/b.py': 'from ..fixtures import x',
      'tests/test_c.py': 'def test():\n    import os, shop.fixtures',
    },
    {
      'src/shop/__init__.py': '',
      'd.py': 'import fixtures',
      'e.py': '"""\nimport shop.fixtures\n"""\n# import shop.fixtures\nimport shop',
    },
  ],
  [
    'Go',
    'pr/shared/params.go',
    { 'pr/a.go': 'package pr\nimport (\n\t"fmt"\n\ts "shop.test/m/pr/shared"\n)' },
    {
      'go.mod': 'module shop.test/m\n',
      'b/b.go':
        'package b\nimport "shop.test/m/run/shared"\n// import "shop.test/m/pr/shared"\nvar s = "shop.test/m/pr/shared"',
    },
  ],
  [
    'Java',
    java('core', 'cart/Cart'),
    {
      [java('core', 'cart/Same')]: 'package shop.cart;\nclass Same { Cart cart; }',
      [java('web', 'Nested')]: 'package shop;\nimport static shop.cart.Cart.Line.of;',
      [java('web', 'Wild')]: 'package shop;\nimport shop.cart.*;\nclass Wild extends Cart {}',
    },
    { [java('core', 'cart/Other')]: 'package shop.cart;\nimport elsewhere.Cart;\nclass Other { Cart cart; }' },
  ],
  [
    'Rust',
    'core/src/cart/price.rs',
    {
      'app/src/main.rs': 'use shop_core::{cart::{price::Price, Cart}, other};',
      'core/src/cart/mod.rs': 'pub mod price;',
      'core/src/cart/tax.rs': 'use super::price::*;',
      'core/src/lib.rs': 'fn f() { crate::cart::price::of(1); }',
    },
    {
      'core/Cargo.toml': '[package]\nname = "shop-core"',
      'core/src/other.rs': 'use crate::cart::Cart;\nuse outside::price;',
    },
  ],
  [
    'Dart',
    'lib/cart.dart',
    { 'lib/a.dart': "import 'cart.dart';", 'test/b.dart': "import 'package:shop/cart.dart';" },
    { 'pubspec.yaml': 'name: shop' },
  ],
  [
    'Ruby',
    'lib/shop/cart.rb',
    { 'lib/shop.rb': "require_relative 'shop/cart'", 'spec/a.rb': 'require "shop/cart"' },
    { Gemfile: '' },
  ],
];

describe('dependents', () => {
  it.each(CASES)('in %s are the real importers, of a deleted file too', async (_, changed, importers, others) => {
    const repo = await repoWith({ [changed]: '', ...importers, ...others });
    repo.write({ [changed]: '\n' });
    expect((await repo.impact()).dependents.files).toEqual(Object.keys(importers).sort());
    await repo.git('rm', '--force', changed);
    expect((await repo.impact()).dependents.files).toEqual(Object.keys(importers).sort());
  });

  it('follow the base as it moves', async () => {
    const repo = await repoWith({ 'a.js': "import './c.js';", 'b.js': '', 'c.js': '' });
    const importers = async () => (await repo.impact({ paths: ['c.js'] })).dependents.files;
    expect(await importers()).toEqual(['a.js']);
    await repo.commit({ 'a.js': '', 'b.js': "import './c.js';" });
    expect(await importers()).toEqual(['b.js']);
  });

  it('make code of a document that a program embeds', async () => {
    const repo = await repoWith({
      'package.json': json({}),
      'help.js': "import text from './usage.md?raw';",
      'usage.md': '',
      'go/go.mod': 'module shop\n',
      'go/help.go': 'package shop\nvar x int\n//go:embed pages/*.md\n',
      'go/pages/a.md': '',
      'go/README.md': '',
    });
    const tiers = ['usage.md', 'go/pages/a.md', 'go/README.md'].map(
      async (path) => (await repo.impact({ paths: [path] })).tier,
    );
    expect(await Promise.all(tiers)).toEqual(['standard', 'standard', 'docs']);
  });

  it('are read from any text, one import a line', () => {
    const pieces = fc.constantFrom(
      'import ',
      'from ',
      'use ',
      'require',
      '(',
      ')',
      '{',
      '}',
      '"',
      "'",
      '"""',
      '/*',
      '//',
      '#',
      '\n',
      '\r\n',
      '.',
      '::',
      ';',
      'a',
      ',',
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 60, size: 'max' }), (parts) =>
        [javascript, python, go, jvm, rust, dart, ruby].every((language) =>
          language.extract(parts.join('')).every((each) => !each.includes('\n')),
        ),
      ),
      { seed: 1, numRuns: 500 },
    );
  });
});
