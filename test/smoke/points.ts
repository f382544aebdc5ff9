// What the stand-in takes on trust from GitHub's documentation, tried in order on a scratch repository.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { literal, mutateOne } from '../../action/src/github/client.ts';
import { isFailure } from '../../action/src/github/errors.ts';
import { postStatus } from '../../action/src/github/writes.ts';
import { readSection } from '../../action/src/map/section.ts';
import { isStatusComment } from '../../action/src/map/status-comment.ts';
import { formatJudgeDescription, JUDGE_CONTEXT, PHASE_CONTEXT } from '../../action/src/rails/statuses.ts';

const POLL_SECONDS = 2;

/** Thrown by a point that this repository cannot try. */
export class NotAvailable extends Error {}

/** Each point throws if it does not hold, and may return what GitHub said. Later ones build on earlier ones. */
export function pointsFor(scratch, patienceSeconds: number): Record<string, () => Promise<string | undefined>> {
  const { client, read } = scratch;
  const since = Date.now() - 60_000;
  let stack = [];
  let issue;

  async function eventually(what: string, holds: () => Promise<unknown>) {
    for (const end = Date.now() + patienceSeconds * 1000; !(await holds()); await sleep(POLL_SECONDS * 1000)) {
      if (Date.now() > end) throw new Error(`Waited ${patienceSeconds} s for ${what}.`);
    }
  }
  const look = (pulls) =>
    Promise.all(
      pulls.map(async ({ number }) => {
        const fields = 'state body baseRefName mergedBy { login } comments(last: 50) { nodes { body } }';
        const { pullRequest } = await read(`pullRequest(number: ${number}) { ${fields} }`);
        return { ...pullRequest, statuses: pullRequest.comments.nodes.filter(({ body }) => isStatusComment(body)) };
      }),
    );
  const hasRun = (file: string, event: string) => async () => {
    const route = 'GET /repos/{owner}/{repo}/actions/workflows/{file}/runs';
    const { workflow_runs } = await client.rest(route, { file, event }, z.any());
    return workflow_runs.some((run) => run.conclusion === 'success' && Date.parse(run.created_at) > since);
  };
  const judge = ({ sha, baseSha }, state) =>
    postStatus(client, sha, { context: JUDGE_CONTEXT, state, description: formatJudgeDescription(baseSha) });
  const closePhase = ({ sha }) =>
    postStatus(client, sha, { context: PHASE_CONTEXT, state: 'success', description: 'Smoke test' });
  const landed = (pulls) => async () =>
    (await look(pulls)).every(
      ({ state, baseRefName, mergedBy }) =>
        state === 'MERGED' && baseRefName === scratch.trunk && mergedBy.login.startsWith('github-actions'),
    );
  const hasBranch = async ({ branch }) =>
    (await read(`ref(qualifiedName: ${literal(`refs/heads/${branch}`)}) { id }`)).ref !== null;
  async function refusalOf(name: string, input: object) {
    const error = await mutateOne(client, { name, input }, 'never').then(
      () => new Error('GitHub allowed it.'),
      (thrown) => thrown,
    );
    if (isFailure(error, 'rejected')) return error.message;
    throw error;
  }

  return {
    async 'With GITHUB_TOKEN, the Action draws a map and one status comment on each pull request'() {
      await scratch.install();
      const input = { repositoryId: scratch.id, title: 'The smoke test must leave this open' };
      ({ issue } = await mutateOne(client, { name: 'createIssue', input, select: 'issue { number }' }, 'if-limited'));
      stack = await scratch.openStack('plain', [`Fixes #${issue.number}`, '<!-- /yah:map --> "a" | `b`', 'Last']);
      await eventually('the maps', async () =>
        (await look(stack)).every(({ body, statuses }) => readSection(body, 'map') && statuses.length === 1),
      );
      return `Look at ${stack[1].url}: the graph should be drawn.`;
    },

    'The end of a CI workflow with "++" in its name wakes the Action': () =>
      eventually('a workflow_run run of yah.yml', hasRun('yah.yml', 'workflow_run')),

    'A merge pinned to another head is refused, as a refusal and not an outage': () =>
      refusalOf('mergePullRequest', { pullRequestId: stack[0].id, expectedHeadOid: stack[0].baseSha }),

    async 'A branch that has moved is not deleted'() {
      const top = stack.at(-1);
      const update = {
        name: `refs/heads/${top.branch}`,
        beforeOid: top.baseSha,
        afterOid: '0'.repeat(40),
        force: true,
      };
      const said = await refusalOf('updateRefs', { repositoryId: scratch.id, refUpdates: [update] });
      if (!(await hasBranch(top))) throw new Error('The branch is gone.');
      return said;
    },

    async 'A pending judge holds a closed phase'() {
      for (const pull of stack) await judge(pull, 'pending');
      for (const pull of stack) await closePhase(pull);
      await eventually('the status comment to wait for the judge alone', async () => {
        const [{ state, statuses }] = await look(stack.slice(0, 1));
        if (state !== 'OPEN') throw new Error(`The pull request is ${state}.`);
        const holding = statuses[0].body.match(/^\| [⏳⛔❓][^|]*/gmu) ?? [];
        return holding.length === 1 && /judge/i.test(holding[0]);
      });
    },

    async 'The stack lands bottom-up, although the rails job is itself a check'() {
      for (const pull of stack.toReversed()) await judge(pull, 'success');
      await eventually('all three to merge into the trunk', landed(stack));
    },

    'GITHUB_TOKEN deletes the merged branches with updateRefs': () =>
      eventually('the branches to go', async () => !(await Promise.all(stack.map(hasBranch))).includes(true)),

    async 'A closing keyword in a phase title closes nothing'() {
      const { state } = (await read(`issue(number: ${issue.number}) { state }`)).issue;
      if (state !== 'OPEN') throw new Error(`Issue ${issue.number} is ${state}.`);
    },

    'after_merge dispatches its workflow': () =>
      eventually('a run of deploy.yml', hasRun('deploy.yml', 'workflow_dispatch')),

    async 'A squashed stack that edits one line lands, after a restack that GitHub signs'() {
      await scratch.squashFromNowOn();
      const path = `squashed-${since}.txt`;
      const squashed = await scratch.openStack('squashed', ['First', 'Second'], path);
      for (const pull of squashed.toReversed()) await closePhase(pull);
      await eventually('both to be squashed into the trunk', landed(squashed));
      const { file, pullRequest } =
        await read(`file: object(expression: ${literal(`HEAD:${path}`)}) { ... on Blob { text } }
        pullRequest(number: ${squashed[1].number}) { headRefOid }`);
      if (file?.text !== 'P2\n')
        throw new Error(`The trunk has ${JSON.stringify(file?.text)}, and not the child's line.`);
      const { object } = await read(
        `object(oid: "${pullRequest.headRefOid}") { ... on Commit { signature { isValid } } }`,
      );
      if (pullRequest.headRefOid === squashed[1].sha) throw new Error('The child was merged without a restack.');
      if (!object.signature?.isValid) throw new Error('The restack has no valid signature.');
    },

    async 'GITHUB_TOKEN merges the bottom of a native stack with merge-async, and nothing above it'() {
      const native = await scratch.openStack('native', ['Bottom', 'Top']);
      const members = { pull_requests: native.map(({ number }) => number) };
      await client.rest('POST /repos/{owner}/{repo}/stacks', members, z.any(), 'if-limited').catch((error) => {
        throw isFailure(error, 'not-found') ? new NotAvailable('This repository has no native stacks.') : error;
      });
      await closePhase(native[0]);
      await eventually('the bottom to merge', landed(native.slice(0, 1)));
      const [, top] = await look(native);
      if (top.state !== 'OPEN') throw new Error(`The pull request above it is ${top.state}.`);
    },
  };
}
