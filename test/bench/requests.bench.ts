// How many requests one run of the Action makes. They are counted by the stand-in, so the figures do not vary.
import assert from 'node:assert/strict';
import { connectGitHub } from '../../action/src/github/client.ts';
import { gitCommandsOf, reconcileOn } from '../action/reconcile-on.ts';
import { createTeam } from '../action/schedules/team.ts';
import { startGitHub } from '../rig/github/github.ts';

/** `count` phase pull requests in stacks of `height`, all green but for a closed phase. */
async function repositoryWith(sandbox, count: number, height: number, options = {}) {
  const github = await startGitHub(sandbox, {
    listen: false,
    now: () => Date.now() - 3_600_000,
    rateLimit: 1e9,
    ...options,
  });
  github.commit('main', { '.github/yah.yml': 'auto_merge: true\nauthors: [owner]\n' });
  const team = createTeam(github, {});
  for (let index = 0; index < count; index++) {
    team.moves.report(
      team.open(index % height ? team.work.at(-1) : undefined, 'phase', options.mergeMethods && 'line'),
      {
        job: 'test',
        result: 'success',
      },
    );
  }

  async function run() {
    const from = github.requests.length;
    gitCommandsOf(github).length = 0;
    const { fetch, tokens, url } = github;
    const { merged, problems } = await reconcileOn(
      sandbox,
      github,
      connectGitHub({ token: tokens.actions, apiUrl: url, owner: 'acme', repo: 'shop', fetch, secondMs: 0 }),
    );
    await github.settled();
    assert.deepEqual(problems, []);
    const made = github.requests.slice(from);
    const points = made.reduce((sum, { query, cost }) => sum + (query ? cost : 0), 0);
    return {
      requests: made.length,
      writes: made.filter(({ write }) => write).length,
      points,
      merged: merged.length,
      git: gitCommandsOf(github).length,
    };
  }

  return {
    run,
    /** Lands the bottom of the first stack, so that its child is restacked and then waits for a review. */
    async restackAndWait() {
      const [bottom, child] = team.work;
      team.moves.review(child, { state: 'CHANGES_REQUESTED', by: 'writer' });
      for (const item of [bottom, child]) team.moves.closePhase(item, { by: 'owner' });
      assert.equal((await run()).merged, 1);
      assert.ok(github.contains(child.branch, 'main'));
    },
    addUnrelated(more: number) {
      for (let index = 0; index < more; index++) team.open(undefined, 'plain');
    },
    async draw() {
      const counts = await run();
      assert.ok(github.pulls.every(({ body, comments }) => body.includes('<!-- yah:map -->') && comments.length === 1));
      return counts;
    },
    /** Finishes the newest stack, which is the last that a paged read comes to. */
    async land() {
      const stack = team.work.slice(-height);
      for (const item of stack) team.moves.closePhase(item, { by: 'owner' });
      const counts = await run();
      assert.equal(counts.merged, height);
      assert.ok(stack.every(({ edits, branch }) => github.file('main', Object.keys(edits)[0]) && !github.tip(branch)));
      return counts;
    },
  };
}

export default async function measure(sandbox) {
  const rows = [];
  const row = (name, value, atMost?) => rows.push({ name, value, unit: '', atMost });

  for (const [count, height] of [
    [3, 3],
    [25, 5],
    [250, 5],
  ]) {
    const repository = await repositoryWith(sandbox, count, height);
    const drawn = await repository.draw();
    const idle = await repository.run();
    const landed = await repository.land();
    row(`${count} pull requests: requests to draw every map`, drawn.requests, count === 3 ? 3 : undefined);
    row(`${count} pull requests: requests when nothing changed`, idle.requests, count <= 25 ? 2 : undefined);
    row(`${count} pull requests: writes when nothing changed`, idle.writes, 0);
    row(`${count} pull requests: GraphQL points when nothing changed`, idle.points);
    row(
      `${count} pull requests: more requests for each of ${height} landed`,
      (landed.requests - idle.requests) / height,
      5,
    );
  }

  const squashing = { mergeMethods: ['squash'] };
  const waiting = await repositoryWith(sandbox, 3, 3, squashing);
  await waiting.restackAndWait();
  const idle = await waiting.run();
  row('A restacked child that waits: requests when nothing changed', idle.requests, 2);
  row('A restacked child that waits: git commands when nothing changed', idle.git, 0);
  const squashed = await repositoryWith(sandbox, 3, 3, squashing);
  await squashed.draw();
  row('3 squashes of one line: requests to restack and land them', (await squashed.land()).requests);

  const crowded = await repositoryWith(sandbox, 3, 3);
  crowded.addUnrelated(117);
  await crowded.run();
  row('120 pull requests, 3 of them phases: GraphQL points when nothing changed', (await crowded.run()).points);
  return rows;
}
