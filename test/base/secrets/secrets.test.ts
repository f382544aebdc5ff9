import { expect, onTestFinished, test, vi } from 'vitest';
import { requireCheckout } from '../../../companion/src/base/git/checkout.ts';
import { readSecrets } from '../../../companion/src/base/secrets/secrets.ts';
import { sandboxForTest } from '../../rig/for-test.ts';

test('secrets are masked wherever a project keeps them, and ordinary settings are not', async () => {
  const repo = await sandboxForTest().repo({
    '.gitignore': '.env\nlocal/\n',
    '.env.example': 'DB_PASSWORD=postgres\n',
    'api/index.js': '',
  });
  repo.write({
    '.env':
      '\uFEFFexport API_KEY="qu\\oted-1234" # mine\r\nNODE_ENV=production\r\nPORT=30001234\r\nDB_PASSWORD=postgres\r\nSITE=https://shop.example\r\n',
    'api/.env':
      'DATABASE_URL=postgres://shop:s3cret-pw@db/shop\nPEM="-----BEGIN X-----\nAAAAAAAABBBBBBBBCCCC\n-----END X-----"\n',
    'local/.env': 'KEY=in-an-ignored-folder\n',
    '.env.local': Buffer.from('\uFEFFPLAIN=correct-horse-battery\n', 'utf16le'),
  });
  vi.stubEnv('DEPLOY_TOKEN', 'from-the-environment');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { mask } = await readSecrets(requireCheckout(repo.path));

  const secrets = [
    'qu\\oted-1234',
    'postgres://shop:s3cret-pw@db/shop',
    's3cret-pw',
    'AAAAAAAABBBBBBBBCCCC',
    'correct-horse-battery',
    'in-an-ignored-folder',
    'from-the-environment',
    ['mysql://admin', 'Xk29dmq1Lz@db.acme.io/shop'].join(':'),
    `ghp_${'a'.repeat(36)}`,
  ];
  for (const text of secrets) {
    expect(mask(`a ${text} b`)).toBe('a [masked] b');
    expect(JSON.parse(mask(JSON.stringify({ text })))).toEqual({ text: '[masked]' });
  }
  const ordinary = 'production postgres 30001234 https://shop.example';
  expect(mask(ordinary)).toBe(ordinary);
});
