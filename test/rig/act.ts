// Runs a repository's workflows under `act` on Node 24, with no container and no way past loopback.
import { once } from 'node:events';
import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { projectPath } from './project.ts';

export const PUBLISHED = 'acme/you-are-here@v1';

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

export async function actForTest(sandbox, github) {
  if (!process.env.YAH_TEST_NODE24) throw new Error('Set YAH_TEST_NODE24 to a Node 24 program.');
  sandbox.install('act');
  // act runs an action with the `node` on its PATH, whatever the action asks for.
  rmSync(join(sandbox.bin, 'node'));
  symlinkSync(process.env.YAH_TEST_NODE24, join(sandbox.bin, 'node'));
  expect((await sandbox.run('node', ['--version'])).stdout).toMatch(/^v24\./);
  const published = join(sandbox.root, 'published');
  for (const path of ['action.yml', 'action/dist', 'companion/action.yml', 'plugin'])
    cpSync(projectPath(path), join(published, path), { recursive: true });
  const outside = await deadEnd();
  // The Action fetches from the server that act names, when a squash leaves a child's content in doubt.
  const redirect = [`url.${github.gitDir}.insteadOf`, `https://github.com/${github.name}.git`];
  await sandbox.run('git', ['config', '--global', ...redirect], { reject: true });

  /** A job gets its secrets from the workflow alone, so the sandbox's own are taken out of its environment. */
  function run(repo, file: string, event: string, payload, { secrets = {}, job = undefined } = {}) {
    sandbox.at(sandbox.root).write({ 'event.json': JSON.stringify(payload) });
    const given = Object.entries({ GITHUB_TOKEN: github.tokens.actions, ...secrets });
    const args = [
      [event, '--workflows', `.github/workflows/${file}`, '--eventpath', join(sandbox.root, 'event.json')],
      job ? ['--job', job] : [],
      ['--platform', 'ubuntu-latest=-self-hosted', '--container-daemon-socket', '-'],
      ['--artifact-server-addr', '127.0.0.1', '--no-cache-server'],
      ['--action-offline-mode', '--local-repository', `${PUBLISHED}=${published}`],
      given.flatMap(([name, value]) => ['--secret', `${name}=${value}`]),
      ['--env', `GITHUB_API_URL=${github.url}`, '--env', `GITHUB_REPOSITORY=${github.name}`],
    ];
    const env = {
      ...outside.env,
      GH_TOKEN: undefined,
      CLAUDE_CODE_OAUTH_TOKEN: undefined,
      ACT_DISABLE_VERSION_CHECK: '1',
      DOCKER_HOST: `unix://${join(sandbox.root, 'no-docker.sock')}`,
    };
    return repo.run('act', args.flat(), { env });
  }
  return { run, outside: outside.asked };
}
