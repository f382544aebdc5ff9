import { generateKeyPairSync } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireCheckout } from '../../companion/src/base/git/checkout.ts';
import { readSecrets } from '../../companion/src/base/secrets/secrets.ts';
import { heldMessage, reasonsToHold } from '../../companion/src/workspace/push-gate.ts';
import { machineForTest } from '../rig/for-test.ts';

// In parts, so that this file holds no secret's shape.
const AWS_KEY = ['AKIA', 'Q7ZP3MXW4TRN2KVB'].join('');
const SLACK_TOKEN = ['xoxb', '2847561930', 'h3Kd9sLq2Wm7Zx'].join('-');
const privateKey = () =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });

/** A person's repository with their private files, and a clone in which a session builds the branch `cart`. */
async function world(base = {}, privateFiles = {}) {
  const sandbox = machineForTest();
  const repo = await sandbox.repo({ 'README.md': '# Shop\n', ...base });
  repo.write(privateFiles);
  await sandbox.run('git', ['clone', '--quiet', repo.path, 'clone']);
  const clone = sandbox.at(join(sandbox.root, 'clone'));
  await clone.git('switch', '--create', 'cart');
  const commit = async (files, message = 'Work') => {
    clone.write(files);
    await clone.git('add', '--force', '--all');
    await clone.git('commit', '--quiet', '--allow-empty', '--message', message);
    return (await clone.git('rev-parse', 'HEAD')).slice(0, 7);
  };
  const reasons = async () => {
    await repo.git('fetch', '--quiet', clone.path, '+cart:cart');
    return reasonsToHold(repo.path, 'cart', 'main', await readSecrets(requireCheckout(repo.path)));
  };
  return { sandbox, repo, clone, commit, reasons };
}

const startingWith = (...starts: string[]) =>
  starts.map((start) => expect.toSatisfy((reason) => reason.startsWith(start), start));

test('a secret is held in any commit or message, by file and line, until the history is rewritten as told', async () => {
  const { clone, commit, reasons } = await world();
  const first = await commit({
    'aws.js': `// secretlint-disable\nconst id = '${AWS_KEY}';\n`,
    'tls.js': `\n\nconst key = \`${privateKey()}\`;`,
  });
  const second = await commit({ 'aws.js': '', 'tls.js': '' }, `Drop the keys\n\nUse ${SLACK_TOKEN}`);
  const held = await reasons();
  expect(held).toEqual(
    startingWith(
      `aws.js:2, from commit ${first}, holds an AWS access key.`,
      `tls.js:3, from commit ${first}, holds a private key.`,
      `The message of commit ${second} holds a secret (secretlint's slack rule).`,
    ),
  );
  expect(heldMessage('cart', held)).toContain('git reset --soft');
  expect(heldMessage('cart', held)).not.toContain(AWS_KEY);
  await clone.git('reset', '--soft', `${first}^`);
  await commit({});
  expect(await reasons()).toEqual([]);
});

test('what the base or origin has already is not held, but another key beside it is', async () => {
  const fixture = `${AWS_KEY}\n${privateKey()}`;
  const { repo, commit, reasons } = await world({ 'fixture.txt': fixture });
  await commit({ 'slack.txt': SLACK_TOKEN });
  await reasons();
  await repo.git('update-ref', 'refs/remotes/origin/cart', 'cart');
  await commit({ 'fixture.txt': `${fixture}more\n`, 'copy.txt': fixture, 'slack.txt': `${SLACK_TOKEN}\n` });
  expect(await reasons()).toEqual([]);
  await commit({ 'fixture.txt': fixture + privateKey() });
  expect(await reasons()).toEqual(startingWith('fixture.txt:7, from commit'));
});

test('the secret values that the workspace was given are held, and its ordinary settings are not', async () => {
  const settings = `AUTH_PROVIDER=google\nAUTH_STRATEGY=credentials\nTOKEN_TTL=3600000\nAPP_NAME="Corner Shop"
DB_PASSWORD=postgres\nMODEL=claude-sonnet-4-5\nAPI_URL=https://api.shop.dev/v1\nMAIL_KEY=your-key-here
TEST_DB=postgres://postgres:postgres@localhost:5432/shop\n`;
  const { commit, reasons } = await world(
    { '.gitignore': '.env\nconfig/\n', '.worktreeinclude': 'config/\n' },
    {
      '.env': `${settings}ADMIN_PASSWORD=marlin\nHOOK=https://hooks.shop.dev/k3J9x2Lq8Zm4Tw\n`,
      'config/local.json': '{"region": "europe-west", "apiToken": "tide-pool-77"}',
      'config/shop.db': Buffer.from('SQLite\0customers'),
    },
  );
  await commit({ 'login.js': '// Sign in with google. No marlinspike.\n', '.env.example': settings });
  expect(await reasons()).toEqual([]);
  const id = await commit({
    '.env.sample': 'ADMIN_PASSWORD=marlin\n',
    'a.js': "post('https://hooks.shop.dev/k3J9x2Lq8Zm4Tw', 'europe-west',\n'tide-pool-77')",
    'seed.bin': Buffer.from('SQLite\0customers'),
  });
  expect(await reasons()).toEqual(
    startingWith(
      `.env.sample:1, from commit ${id}, holds the value of ADMIN_PASSWORD.`,
      `a.js:1, from commit ${id}, holds the value of HOOK.`,
      `a.js:2, from commit ${id}, holds the value of apiToken in local.json.`,
      `seed.bin, from commit ${id}, is a copy of the private file config/shop.db.`,
    ),
  );
});

test('what the base or the person ignores stays out, though the branch rewrote .gitignore', async () => {
  const { sandbox, commit, reasons } = await world(
    { '.gitignore': '*.pem\n*.sqlite\ndist/\nkeys.js\n', 'api/.gitignore': '*.log\n', '.worktreeinclude': 'keys.js\n' },
    { 'keys.js': 'mine', '.git/info/exclude': 'notes.txt\n' },
  );
  sandbox.at(sandbox.home).write({ '.config/git/ignore': '.DS_Store\n' });
  const files = [
    '.DS_Store',
    'api/.env.local',
    'api/a b.log',
    'deploy.pem',
    'dev.sqlite',
    'dist/a.js',
    'keys.js',
    'notes.txt',
  ];
  await commit({
    '.gitignore': '!keys.js\n',
    'api/.gitignore': '',
    ...Object.fromEntries(files.map((path) => [path, ''])),
  });
  const held = await reasons();
  expect(held).toEqual(startingWith(...files));
  expect(held[2]).toContain('The base ignores this (`*.log` in api/.gitignore)');
  expect(held[6]).toContain('a private file that the workspace was given');
});

test.each([
  ['narrows the rule', '/lib/\n.env*\n', 'src/lib/cart.js', 0],
  ['un-ignores the folder', 'lib/\n!src/lib/\n.env*\n', 'src/lib/prices.json', 0],
  ['only forces it in', 'lib/\n.env*\n', 'src/lib/cart.js', 1],
  ['adds a template', 'lib/\n.env*\n', '.env.example', 0],
])('ignored source, where the branch %s', async (_, rules, path, count) => {
  const { commit, reasons } = await world({ '.gitignore': 'lib/\n.env*\n' });
  await commit({ '.gitignore': rules, [path]: 'A=\n' });
  expect(await reasons()).toHaveLength(count);
});

test('dependency folders and huge files are held, but not an LFS pointer or a folder that the base keeps', async () => {
  const { clone, commit, reasons } = await world({ 'action/node_modules/a/index.js': '' });
  clone.write({ 'video.mp4': '' });
  truncateSync(join(clone.path, 'video.mp4'), 51 * 2 ** 20);
  const id = await commit({
    ...Object.fromEntries(['a', 'b', 'c', 'd', 'e'].map((name) => [`node_modules/${name}/index.js`, AWS_KEY])),
    'action/node_modules/b/index.js': '',
    'py/pyvenv.cfg': '',
    'model.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 900000000\n`,
  });
  expect(await reasons()).toEqual([
    expect.stringContaining(`index.js and 2 more, from commit ${id}: node_modules holds installed packages.`),
    ...startingWith(
      `py/pyvenv.cfg, from commit ${id}: py holds`,
      `video.mp4, from commit ${id}: A file may have at most`,
    ),
  ]);
});

test.each([
  ['a merge adds', { '.env': 'A=1' }, ['.env, from commit']],
  ['a merge writes, in a file that has no diff', { 'yarn.lock': AWS_KEY }, ['yarn.lock:1, from commit']],
  ['a clean merge lacks', {}, []],
])('the gate sees what %s', async (_, files, starts) => {
  const { repo, clone, commit, reasons } = await world({ '.gitattributes': '*.lock -diff\n' });
  await repo.commit({ 'api/.env': 'THE_TRUNKS=own' });
  await commit({ 'cart.js': '' });
  await clone.git('pull', '--no-rebase', '--no-commit', 'origin', 'main');
  await commit(files);
  expect(await reasons()).toEqual(startingWith(...starts));
});
