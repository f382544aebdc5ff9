import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { requireCheckout } from '../../../companion/src/base/git/checkout.ts';
import { locateRepository } from '../../../companion/src/base/github/connect.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

const PUBLIC = { apiUrl: 'https://api.github.com', owner: 'acme', repo: 'shop', token: 'from-env' };

async function locate(url: string, env = {}) {
  const sandbox = sandboxForTest();
  const repo = await sandbox.repo();
  await repo.git('remote', 'add', 'origin', url);
  writeFileSync(join(sandbox.bin, 'gh'), '#!/bin/sh\ntest "$4" = git.acme.example && echo from-gh\n', { mode: 0o755 });
  // As `ssh -G` answers.
  const hosts = 'work | work.github.com | Job.me) h=github.com ;; ghe.alias) h=git.acme.example ;; *) h=10.0.0.1 ;;';
  writeFileSync(join(sandbox.bin, 'ssh'), `#!/bin/sh\ncase $3 in ${hosts} esac; echo hostname $h\n`, { mode: 0o755 });
  await repo.git('config', 'url.https://github.com/.insteadOf', 'gh:');
  const unset = { GITHUB_REPOSITORY: '', GITHUB_API_URL: '', GH_HOST: '', GITHUB_TOKEN: '' };
  for (const [name, value] of Object.entries({ ...sandbox.env, ...unset, GH_TOKEN: 'from-env', ...env }))
    vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return locateRepository(requireCheckout(repo.path));
}

test.each([
  ['https://me@github.com/acme/shop.git', {}, PUBLIC],
  ['git@github-work:acme/shop', {}, PUBLIC],
  ['https://GitHub.com/acme/shop', {}, PUBLIC],
  ['gh:acme/shop', {}, PUBLIC],
  ['work:acme/shop.git', {}, PUBLIC],
  ['git@work.github.com:acme/shop.git', {}, PUBLIC],
  ['ssh://git@Job.me/acme/shop.git', {}, PUBLIC],
  ['git@ghe.alias:acme/shop.git', {}, { ...PUBLIC, apiUrl: 'https://git.acme.example/api/v3', token: 'from-gh' }],
  ['git@gitlab.example:acme/shop.git', {}, undefined],
  ['nas:acme/shop.git', {}, undefined],
  ['ssh://git@ssh.github.com:443/acme/shop.git/', {}, PUBLIC],
  [
    'git@git.acme.example:acme/shop.git',
    {},
    { ...PUBLIC, apiUrl: 'https://git.acme.example/api/v3', token: 'from-gh' },
  ],
  ['https://gitlab.example/acme/shop.git', {}, undefined],
  ['https://github.com.evil.example/acme/shop.git', {}, undefined],
  ['backups/acme/shop.git', {}, undefined],
  ['/srv/shop.git', { GITHUB_REPOSITORY: 'acme/shop' }, PUBLIC],
])('origin %s with %j', async (url, env, expected) => {
  expect(await locate(url, env)).toEqual(expected);
});

test('a GitHub remote with no token is refused, not taken for no GitHub', async () => {
  await expect(locate('git@github.com:acme/shop.git', { GH_TOKEN: '' })).rejects.toThrow('Set GH_TOKEN');
});
