import { expect, test } from 'vitest';
import { topicsFor } from '../../../companion/src/base/guide-topics.ts';
import { parsePlanFile } from '../../../companion/src/plan/reader/parse.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

test.each([
  ['Add a GraphQL endpoint for orders', [], ['api']],
  ['Handle the refund webhook', [], ['integration']],
  ['Speed it up', ['.github/workflows/test.yml'], ['ci']],
  ['Keep the orders longer', ['infra/orders.tf'], ['cloud']],
  ['Add tracing to the worker', [], ['observability']],
  ['Extract a client library', [], ['sdk']],
  ['The upload is flaky', [], ['debugging']],
  ['Tidy the error handling', [], ['errors']],
  ['Break the circular import', [], ['architecture']],
  ['Write unit tests for the cart', [], ['testing']],
  ['Move the button', ['src/Pay.tsx'], ['browser']],
  ['Update the README', [], ['documentation']],
  ['Refactor the endpoint and its logging', ['api/orders.graphql'], ['api', 'observability']],
  ['Round the total\nIt shows in the docs and in CI.', ['src/cart.ts', 'src/cart.test.ts', 'README.md'], []],
  ['Make the decision about the circle precise', ['src/awsome/specific.ts'], []],
])('%j with %j gets %j', (task, paths, guides) => {
  expect(topicsFor(task, paths)).toEqual(guides);
});

test('yah context names the guides for the task and for what is being edited', async () => {
  const repo = await sandboxForTest().repo({ 'src/refund.js': 'export function refund() {}\n' });
  repo.write({ 'queue.tf': 'resource "queue" "main" {}\n' });
  const { rules } = JSON.parse((await repo.yah(['context', 'retry the refund', '--json'])).stdout);
  expect(rules).toEqual(['errors', 'cloud']);
});

test('yah guide lists each guide on a line, and prints only guides', async () => {
  const { yah } = await sandboxForTest().repo();
  expect((await yah(['guide'])).stdout).toMatch(/^fix +A fix: .+$/m);
  expect(await yah(['guide', '../RULES'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('no guide') });
});

test('the plan file that the guide shows is sound', async () => {
  const repo = await sandboxForTest().repo();
  const [, plan] = /````md\n(.*?)````/s.exec((await repo.yah(['guide', 'plan-file'])).stdout);
  repo.write({ 'plan.md': plan });
  expect(await repo.yah(['plan', 'check', '--strict', 'plan.md'])).toMatchObject({
    exitCode: 0,
    all: '"Checkout rewrite" is sound.',
  });
  const marks = parsePlanFile(plan, 'plan.md').phases.flatMap(({ files }) => files.map(({ change }) => change));
  expect(marks.join('')).toBe('++~++~-');
  // Outside a code block, the approval screen draws a new file's `+` as `-`, and __init__.py as init.py.
  expect(plan.replace(/```diff.*?```/gs, '')).not.toMatch(/^[+~>] /m);
  expect(parsePlanFile(plan, 'plan.md').phases.map(({ checks }) => checks.length)).toEqual([1, 1, 0]);
});
