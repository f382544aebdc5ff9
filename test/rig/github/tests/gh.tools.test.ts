// GitHub's own client knows nothing of the stand-in, so what it accepts is a second opinion on it.
import { expect, test } from 'vitest';
import { repositoryForTest } from './client.ts';

async function withGh() {
  const { sandbox, github, chain } = await repositoryForTest({ listen: true, workflows: false });
  sandbox.install('gh');
  // gh speaks plain HTTP to this one host name, and the stand-in answers as its proxy.
  const env = {
    GH_HOST: 'github.localhost',
    GH_REPO: `github.localhost/${github.name}`,
    HTTP_PROXY: github.url,
    GH_TELEMETRY: 'false',
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_PROMPT_DISABLED: '1',
  };
  const tryGh = (...args) => sandbox.run('gh', args, { env });
  const gh = async (...args) => (await sandbox.run('gh', args, { env, reject: true })).stdout;
  return { github, chain, gh, tryGh };
}

test('gh opens, edits, comments on and reads a pull request', async () => {
  const { github, gh } = await withGh();
  github.commit('cart', { 'cart.txt': 'one\ntwo\n' });
  await gh('pr', 'create', '--head', 'cart', '--base', 'main', '--title', 'Cart', '--body', 'Adds it.', '--draft');
  await gh('pr', 'ready', '1');
  await gh('pr', 'comment', '1', '--body', 'Ready.');
  github.as('writer').review(1, 'APPROVED');

  const fields = 'title,body,isDraft,headRefOid,mergeable,mergeStateStatus,files,comments,reviews,commits,author';
  expect(JSON.parse(await gh('pr', 'view', 'cart', '--json', fields))).toMatchObject({
    title: 'Cart',
    body: 'Adds it.',
    isDraft: false,
    headRefOid: github.tip('cart'),
    mergeable: 'MERGEABLE',
    mergeStateStatus: 'CLEAN',
    files: [{ path: 'cart.txt', additions: 2 }],
    comments: [{ body: 'Ready.' }],
    reviews: [{ state: 'APPROVED', author: { login: 'writer' } }],
    commits: [{ oid: github.tip('cart') }],
    author: { login: 'owner' },
  });
});

test('gh pr checks drops a superseded run that gh pr view still lists', async () => {
  const { github, chain, gh } = await withGh();
  chain('cart');
  github.check('cart', 'test', 'failure');
  github.advance(60_000);
  github.check('cart', 'test', 'success', { newRun: true });
  expect(JSON.parse(await gh('pr', 'checks', '1', '--json', 'name,state,workflow'))).toEqual([
    { name: 'test', state: 'SUCCESS', workflow: 'CI' },
  ]);
  expect(JSON.parse(await gh('pr', 'view', '1', '--json', 'statusCheckRollup')).statusCheckRollup).toHaveLength(2);
});

test('gh pr merge is refused a moved head, and its --delete-branch closes the child', async () => {
  const { github, chain, gh, tryGh } = await withGh();
  chain('cart', 'pay');
  const moved = await tryGh('pr', 'merge', '1', '--merge', '--match-head-commit', github.tip('main'));
  expect(moved.stderr).toMatch('Head branch was modified');
  await gh(
    'pr',
    'merge',
    '1',
    '--merge',
    '--match-head-commit',
    github.tip('cart'),
    '--delete-branch',
    '--repo',
    'acme/shop',
  );
  expect(github.pulls.map(({ state }) => state)).toEqual(['MERGED', 'CLOSED']);
});

test('gh pages through GraphQL and REST lists', async () => {
  const { github, gh } = await withGh();
  for (let count = 0; count < 105; count++) {
    github.commit(`topic-${count}`, { 'topic.txt': `${count}` });
    github.open({ head: `topic-${count}` });
  }
  expect(JSON.parse(await gh('pr', 'list', '--limit', '200', '--json', 'number'))).toHaveLength(105);
  expect((await gh('api', '--paginate', 'repos/acme/shop/pulls', '--jq', '.[].number')).split('\n')).toHaveLength(105);
});
