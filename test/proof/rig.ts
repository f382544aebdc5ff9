// A small shop with one old test, and the proof of what a session commits there, called in this process.
import { parsePlanFile } from '../../companion/src/plan/reader/parse.ts';
import { claimOf } from '../../companion/src/proof/claim.ts';
import { prove } from '../../companion/src/proof/prove.ts';
import { renderProof } from '../../companion/src/proof/render.ts';
import { repoWith } from '../repo/rig.ts';

export const PLAN = 'Files:\n+ cart.js\n+ test/cart.test.js';
const nodeTest = (name: string, body: string) =>
  `const { test } = require('node:test');\nconst assert = require('node:assert');\n\ntest('${name}', () => {\n  ${body}\n});\n`;

export const SHOP = {
  '.github/yah.yml': 'commands: { test: sh check.sh }\n',
  'check.sh': 'for file in test/*.test.js; do node "$file" || exit 1; done\n',
  'money.js': 'exports.cents = (dollars) => Math.round(dollars * 100);\n',
  'test/money.test.js': nodeTest('cents', "assert.equal(require('../money.js').cents(1.005), 100);"),
};
export const CART = {
  'cart.js': 'exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n',
  'test/cart.test.js': nodeTest('total', "assert.equal(require('../cart.js').total([1, 2]), 3);"),
};
export const BROKEN_MONEY = { 'money.js': 'exports.cents = (dollars) => Math.ceil(dollars * 100);\n' };

/** In `commit`, a file that is null is removed. Hunks are undone only where a test gives them time. */
export async function shopWith(files: Record<string, string> = SHOP, { timeBox = 0 } = {}) {
  const repo = await repoWith(files);
  repo.sandbox.data.write({ 'config.json': JSON.stringify({ proof_time_box_seconds: timeBox }) });
  return {
    ...repo,
    async commit(changes: Record<string, string | null>, message = 'Build the cart') {
      const gone = Object.keys(changes).filter((path) => changes[path] === null);
      if (gone.length > 0) await repo.git('rm', '--quiet', '--', ...gone);
      repo.write(Object.fromEntries(Object.entries(changes).filter(([, text]) => text !== null)));
      await repo.git('add', '--all');
      await repo.git('commit', '--quiet', '--allow-empty', '--message', message);
    },
    /** `section` is the phase's in the plan file, and `below` that of a phase that it stands on. */
    async prove(section = PLAN, { below = '', ...more } = {}) {
      const planFile = parsePlanFile(`# Shop\n\n### P1 Money\n${below}\n\n### P2 Cart\n${section}\n`, 'plan.md');
      const [first, phase] = planFile.phases.map((each) => ({
        ...each,
        branch: each.label,
        base: 'main',
        subtasks: [],
      }));
      const own = { ...phase, parent: 'P1', ...more };
      const [head, mergeBase] = (await repo.git('rev-parse', 'HEAD', 'main')).split('\n');
      const proof = await prove(
        repo.checkout,
        claimOf({ phase: own, phases: [first, own], inPlan: true, planFile }, { head, mergeBase }),
      );
      return { ...proof, text: renderProof(proof) };
    },
  };
}
