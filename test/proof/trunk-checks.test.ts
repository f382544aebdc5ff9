import { expect, it } from 'vitest';
import { listTrunkChecks, runTrunkChecks } from '../../companion/src/proof/verify/trunk-checks.ts';
import { ciWith, json, repoWith } from '../repo/rig.ts';

const CHECK = `if (require('./total.js') !== 3) { console.log('FAIL total is wrong'); process.exit(1); }\n`;
const shop = { 'check.js': CHECK, 'total.js': 'module.exports = 3;\n' };
const policy = (commands: object) => ({ '.github/yah.yml': json({ commands }) });
const run = ({ checkout }, options = {}) => runTrunkChecks(checkout, 'main', options);

it("runs the trunk's commands, whatever the branch's policy says, and names the rest of CI", async () => {
  const commands = { lint: 'node --check total.js', test: 'node check.js' };
  const repo = await repoWith({ ...shop, ...policy(commands), ...ciWith(['node check.js', 'sudo make e2e']) });
  await repo.commit({ 'total.js': 'module.exports = 4;\n', ...policy({ test: 'off' }), ...ciWith([]) });
  expect(await run(repo)).toMatchObject([
    { name: 'lint', status: 'passed', runsTests: false },
    { name: 'test', status: 'failed', runsTests: true, evidence: expect.stringContaining('FAIL total is wrong') },
  ]);
  expect(await listTrunkChecks(repo.checkout, 'main')).toMatchObject({
    definedBy: ['.github/yah.yml', 'check.js'],
    notRun: [{ step: 'sudo make e2e', reason: 'it uses sudo' }],
  });
});

it('runs a test script that the branch adds, and fails one that it removes', async () => {
  const repo = await repoWith(shop);
  expect(await run(repo)).toEqual([]);
  await repo.commit({ 'package.json': json({ scripts: { test: 'node check.js' } }) });
  expect(await run(repo)).toMatchObject([{ command: 'npm run test', status: 'passed' }]);
  await repo.git('branch', '--force', 'main');
  await repo.commit({ 'package.json': '{}' });
  expect(await run(repo)).toMatchObject([{ status: 'failed', evidence: expect.stringContaining('Missing script') }]);
});

it('does not run a script to which the branch has added a publishing step', async () => {
  const repo = await repoWith({ ...shop, 'package.json': json({ scripts: { test: 'node check.js' } }) });
  await repo.commit({ 'package.json': json({ scripts: { test: 'node check.js', posttest: 'npm publish' } }) });
  const results = await run(repo, { env: { PATH: '' } });
  expect(results).toMatchObject([{ status: 'cannot-run', evidence: expect.stringContaining('never publishes') }]);
});

it("drops the policy's check of a package that the branch removes", async () => {
  const members = { 'package.json': json({ workspaces: ['*'] }), 'a/package.json': '{}', 'b/package.json': '{}' };
  const repo = await repoWith({ ...members, ...policy({ testPkg: 'test -d {path}' }) });
  await repo.git('rm', '-r', '--quiet', 'b');
  expect((await run(repo)).map(({ command }) => command)).toEqual(['test -d .', 'test -d a']);
});
