import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { descriptionOf } from '../../action/src/description/commit-message.ts';
import { claim, result } from '../rig/slices.ts';
import { scene } from './scene.ts';

test('a question gets an answer and no commit, a refusal asks for review again, and no machine hears either twice', async () => {
  const script = ({ kind }) =>
    kind === 'build'
      ? [...claim({ 'cart.js': '// cart' }).slice(0, -1), result('phase-done', 'Adds a cart.\n## Testing\nBy hand.')]
      : [
          result(
            'phase-done',
            'R1 declined: One file is enough.\nR2 declined: It cannot be null.\nR3 answered: In cents.',
          ),
        ];
  const { run, repo, github, sessions } = await scene({
    script,
    policy: "reviewers: ['deploy-app[bot]']\n",
    files: { '.github/PULL_REQUEST_TEMPLATE.md': '\uFEFF## Summary\r\n\r\n## Testing\r\n\r\n- [ ] Docs\r\n' },
  });
  await run('--plan');
  expect(sessions.seen[0].text).toContain('<data source="the template">\n## Summary');
  expect(descriptionOf(github.pull(1).body)).toMatch(
    /^## Summary\n\nAdds a cart\.\n\n.*\n\n## Testing\n\n- \[ \] Docs\n\nBy hand\.$/,
  );

  const head = github.tip('shop/p1');
  github.as('writer').review(1, 'COMMENTED', { body: 'Split it in two' });
  github.as('deploy-app').review(1, 'COMMENTED', { comments: [{ path: 'cart.js', line: 1, body: 'May be null' }] });
  github.comment(1, '/yah which unit are prices in?');
  github.fail({ when: ({ fields }) => fields?.includes('addPullRequestReviewThreadReply'), with: 'lost-reply' });
  const answered = await run('--plan');
  expect(answered.exitCode, answered.all).toBe(0);
  expect(sessions.seen[1].text).toContain('<data source="a review bot">\nMay be null');

  rmSync(join(repo.path, '.git/yah/phases'), { recursive: true });
  await run('--plan');
  expect(sessions.names()).toEqual(['P1 build', 'P1 address-review']);
  const { comments, threads, requestedReviewers, headOid } = github.pull(1);
  expect(comments.flatMap(({ body }) => (body.startsWith('<!-- yah:reply') ? descriptionOf(body) : []))).toEqual([
    expect.stringMatching(/In reply to \[writer\].* Nothing was changed for this\.\n\nOne file is enough\.$/),
    expect.stringMatching(/In reply to \[owner\].*\n\nIn cents\.$/),
  ]);
  expect(threads).toMatchObject([{ isResolved: false, comments: [{}, {}] }]);
  expect([headOid, requestedReviewers]).toEqual([head, ['writer']]);
});
