// A repository on the stand-in, and the few moves that most tests of the Action are made of.
import { stringify } from 'yaml';
import { connectGitHub } from '../../action/src/github/client.ts';
import { withRecord } from '../../action/src/map/record.ts';
import { githubForTest, sandboxForTest } from '../rig/for-test.ts';
import { gitCommandsOf, reconcileOn } from './reconcile-on.ts';

export const RAILS_RUN = { workflow: 'yah', event: 'pull_request' };

/** `policy` adds to one that lets the owner's phases merge; null leaves the file out. */
export async function scene({ policy = {}, files = {}, ...options } = {}) {
  const sandbox = sandboxForTest();
  const github = await githubForTest(sandbox, { listen: false, ...options });
  const policyFile = policy && { '.github/yah.yml': stringify({ auto_merge: true, authors: ['owner'], ...policy }) };
  github.commit('main', { 'README.md': 'A shop.\n', ...policyFile, ...files });

  const client = (token = 'actions') => {
    const [owner, repo] = github.name.split('/');
    const connection = { apiUrl: github.url, owner, repo, fetch: github.fetch, secondMs: 0 };
    return connectGitHub({ ...connection, token: github.tokens[token] ?? token });
  };

  /** What CI and the driver post on a finished phase. */
  function finish(branch) {
    github.check(branch, 'test');
    github.status(branch, 'yah/phase', 'success');
  }

  function phase(
    branch,
    { base = 'main', change = { [`${branch}.js`]: `${branch}\n` }, finished = true, ...rest } = {},
  ) {
    const { as = 'owner', plan = [{ label: 'P1', title: `Add ${branch}`, branch, base }], text = '', ...pull } = rest;
    github.commit(branch, change, { from: base });
    const record = { v: 1, plan: 'Checkout', phase: plan.find((each) => each.branch === branch).label, phases: plan };
    const number = github.as(as).open({ head: branch, base, body: withRecord(text, record), ...pull });
    if (finished) finish(branch);
    return number;
  }

  return {
    sandbox,
    github,
    client,
    finish,
    phase,
    /** Phases that each stand on the one before. */
    stack(branches, options = {}) {
      const plan = branches.map((branch, index) => ({
        label: `P${index + 1}`,
        title: `Add ${branch}`,
        branch,
        base: branches[index - 1] ?? 'main',
      }));
      return plan.map(({ branch, base }) => phase(branch, { base, plan, ...options[branch] }));
    },
    /** A green pull request that has no record. */
    plain(branch, { base = 'main', ...pull } = {}) {
      github.commit(branch, { [`${branch}.js`]: `${branch}\n` }, { from: base });
      github.check(branch, 'test');
      return github.open({ head: branch, base, ...pull });
    },
    judge(branch, state = 'success', base = 'main') {
      github.status(branch, 'yah/judge', state, `base:${github.mergeBase(branch, base)}`);
    },
    run: ({ token, ...options } = {}) => reconcileOn(sandbox, github, client(token), options),
    /** The git commands that runs have started. */
    gitCommands: gitCommandsOf(github),
    /** The requests that `work` makes. */
    async requestsOf(work) {
      const before = github.requests.length;
      await work();
      return github.requests.slice(before);
    },
    /** Does something once, just before the first request that asks for `field`. */
    justBefore(field, act) {
      let done = false;
      github.before((request) => {
        if (done || !request.fields?.includes(field)) return undefined;
        done = true;
        return act();
      });
    },
    statusComments: (number) =>
      github.pull(number).comments.flatMap(({ body }) => (body.startsWith('<!-- yah:status -->') ? body : [])),
  };
}

export const numbersOf = (items) => items.map(({ number }) => number);
export const asks = (field) => (request) => request.fields?.includes(field);

/** A file of twenty lines, with some replaced. */
export const lines = (changed = {}) =>
  Array.from({ length: 20 }, (_, at) => `${changed[at] ?? `line ${at}`}\n`).join('');

export const workflow = (name, on, jobs = { test: {} }) => ({
  [`.github/workflows/${name.toLowerCase()}.yml`]: stringify({ name, on, jobs }),
});
