// A small project, a plan of three phases, and the edits that build it. The second phase gets its first try wrong.
import { join } from 'node:path';

const testOf = (module: string, name: string, cases: string[]) =>
  [
    "import assert from 'node:assert/strict';",
    "import test from 'node:test';",
    `import { ${name} } from '../src/${module}.js';`,
    ...cases.map((each, index) => `\ntest('${name} ${index + 1}', () => {\n  assert.deepEqual(${name}${each});\n});`),
    '',
  ].join('\n');

export const PHASES = [
  {
    title: 'Quantities',
    doneWhen: 'a cart counts its items, with their quantities.',
    module: 'cart',
    name: 'countItems',
    code: 'export function countItems(cart) {\n  return cart.reduce((count, { quantity = 1 }) => count + quantity, 0);\n}\n',
    cases: ['([]), 0', '([{ quantity: 2 }, {}]), 3'],
  },
  {
    title: 'Discounts',
    doneWhen: 'a percentage comes off a price, rounded down to a whole cent.',
    module: 'price',
    name: 'discount',
    code: 'export function discount(cents, percent) {\n  return Math.ceil((cents * (100 - percent)) / 100);\n}\n',
    cases: ['(1000, 10), 900', '(999, 10), 899'],
    fix: { old_string: 'Math.ceil', new_string: 'Math.floor' },
  },
  {
    title: 'Receipt lines',
    doneWhen: 'a receipt has a line for each item, with its name and price.',
    module: 'receipt',
    name: 'linesOf',
    code: "export function linesOf(cart) {\n  return cart.map(({ name, cents }) => [name, format(cents)].join(' '));\n}\n",
    cases: ['([]), []', "([{ name: 'Tea', cents: 250 }]), ['Tea $2.50']"],
  },
].map((phase, index) => ({
  ...phase,
  label: `P${index + 1}`,
  source: `src/${phase.module}.js`,
  test: `test/${phase.name}.test.js`,
}));

const PLAN = `# Shop checkout

The shop can list products, but cannot check out. This plan adds what a checkout needs.

## Non-goals
- No payment provider, and no taxes.

## Decisions
- Money is whole cents, and never a float.
- No new dependencies.

## Phases
${PHASES.map(
  ({ label, title, doneWhen, name, source, test }) =>
    `\n### ${label} ${title}\nAdd \`${name}\`.\n\n- ~ ${source}\n- + ${test}\n\nDone when: ${doneWhen}\n`,
).join('')}`;

export const FILES = {
  'package.json': JSON.stringify({ name: 'shop', type: 'module', scripts: { test: 'node --test' } }),
  'CLAUDE.md': '# Shop\n\nPlain JavaScript modules. `npm test` runs the tests.\n',
  'plan.md': PLAN,
  'src/cart.js': 'export function add(cart, item) {\n  return [...cart, item];\n}\n',
  'src/price.js': "export function format(cents) {\n  return '$'.concat((cents / 100).toFixed(2));\n}\n",
  'src/receipt.js':
    "import { format } from './price.js';\n\nexport function totalLine(cents) {\n  return 'Total '.concat(format(cents));\n}\n",
  'test/format.test.js': testOf('price', 'format', ["(250), '$2.50'"]),
};

type Phase = (typeof PHASES)[number];

export const reading = (root: string, path: string) => ({ tool: 'Read', input: { file_path: join(root, path) } });

export const building = (root: string, { source, test, module, name, code, cases }: Phase) => [
  reading(root, source),
  { tool: 'Edit', input: { file_path: join(root, source), old_string: 'export', new_string: `${code}\nexport` } },
  { tool: 'Write', input: { file_path: join(root, test), content: testOf(module, name, cases) } },
];

export const fixing = (root: string, { source, fix }: Phase) => ({
  tool: 'Edit',
  input: { file_path: join(root, source), ...fix },
});
