import { once } from 'node:events';
import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { githubForTest, sandboxForTest } from '../rig/for-test.ts';
import { projectPath } from '../rig/project.ts';

const WORKFLOW = '.github/workflows/yah.yml';
const ciNamed = (name: string) => ({
  '.github/workflows/ci.yml': `name: ${JSON.stringify(name)}\non: pull_request\njobs: {test: {runs-on: ubuntu-latest, steps: [{run: make}]}}\n`,
});

test.each([
  ['a tag', 'acme/you-are-here@v1', ciNamed('CI')],
  ['a commit, and CI with an awkward name', `acme/you-are-here@${'a1'.repeat(20)}`, ciNamed('C++: "tests" [é] #1')],
  ['a local copy, and no CI', './', undefined],
])('the workflow for %s passes actionlint and zizmor', async (_, action, files) => {
  const sandbox = sandboxForTest();
  for (const program of ['actionlint', 'zizmor']) sandbox.install(program);
  const repo = await sandbox.repo(files);
  cpSync(projectPath('action.yml'), join(repo.path, 'action.yml'));
  cpSync(projectPath('action/dist'), join(repo.path, 'action/dist'), { recursive: true });
  await repo.yah(['init', '--yes', '--action', action], { reject: true });
  expect(await repo.run('actionlint', [WORKFLOW])).toMatchObject({ exitCode: 0, all: '' });
  const audit = await repo.run('zizmor', ['--offline', '--strict-collection', '--format=json', WORKFLOW]);
  expect([audit.exitCode, JSON.parse(audit.stdout).filter(({ ignored }) => !ignored)]).toEqual([0, []]);
});

/** A proxy on loopback that lets nothing through, and notes what was asked for. */
async function deadEnd() {
  const asked = [];
  const refuse = (request) => {
    asked.push(request.url);
    request.socket.destroy();
  };
  const server = createServer(refuse).on('connect', refuse).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { asked, env: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1' } };
}

test('under act on Node 24, the written workflow runs the built Action and lands a stack', async () => {
  const sandbox = sandboxForTest();
  sandbox.install('act');
  if (!process.env.YAH_TEST_NODE24) throw new Error('Set YAH_TEST_NODE24 to a Node 24 program.');
  const repo = await sandbox.repo({ ...ciNamed('CI'), '.github/yah.yml': 'auto_merge: true\n' });
  await repo.yah(['init', '--yes', '--no-plugin', '--action', 'acme/you-are-here@v1'], { reject: true });
  await repo.commit({ [WORKFLOW]: repo.read(WORKFLOW) });

  // The stand-in's past is an hour old, so that the Action does not wait for late checks.
  let age = 3_600_000;
  const github = await githubForTest(sandbox, { workflows: false, now: () => Date.now() - age });
  await github.adopt(repo);
  for (const [head, base] of [
    ['cart', 'main'],
    ['payment', 'cart'],
  ]) {
    github.commit(head, { [`${head}.js`]: '' }, { from: base });
    github.label(github.open({ head, base }), 'yah:auto-merge');
    github.check(head, 'test', 'success');
  }
  age = 0;

  // act runs an action with the `node` on its PATH, whatever the action asks for.
  rmSync(join(sandbox.bin, 'node'));
  symlinkSync(process.env.YAH_TEST_NODE24, join(sandbox.bin, 'node'));
  expect((await sandbox.run('node', ['--version'])).stdout).toMatch(/^v24\./);
  const published = join(sandbox.root, 'published');
  for (const path of ['action.yml', 'action/dist'])
    cpSync(projectPath(path), join(published, path), { recursive: true });
  sandbox
    .at(sandbox.root)
    .write({ 'event.json': JSON.stringify({ action: 'completed', workflow_run: { name: 'CI' } }) });

  const outside = await deadEnd();
  const act = await repo.run(
    'act',
    [
      ['workflow_run', '--workflows', WORKFLOW, '--eventpath', join(sandbox.root, 'event.json')],
      [
        '--platform',
        'ubuntu-latest=-self-hosted',
        '--container-daemon-socket',
        '-',
        '--artifact-server-addr',
        '127.0.0.1',
      ],
      ['--action-offline-mode', '--no-cache-server', '--local-repository', `acme/you-are-here@v1=${published}`],
      ['--secret', `GITHUB_TOKEN=${github.tokens.actions}`],
      ['--env', `GITHUB_API_URL=${github.url}`, '--env', `GITHUB_REPOSITORY=${github.name}`],
    ].flat(),
    {
      env: {
        ...outside.env,
        ACT_DISABLE_VERSION_CHECK: '1',
        DOCKER_HOST: `unix://${join(sandbox.root, 'no-docker.sock')}`,
      },
    },
  );
  expect(act.exitCode, act.all).toBe(0);
  expect(act.all).toContain('merged=[1,2]');
  expect(github.pulls.map(({ state, base }) => `${state} ${base}`)).toEqual(['MERGED main', 'MERGED main']);
  expect(github.branches()).toEqual(['main']);
  expect(outside.asked).toEqual([]);
});
