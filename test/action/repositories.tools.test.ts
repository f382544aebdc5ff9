// The table in docs/setup.md: three green phases that edit one line, in each kind of repository. The built Action runs
// in the workflow that `yah init` writes, and only the stand-in's events wake it. In the second suite for its length.
import { expect, test } from 'vitest';
import { renderWorkflow } from '../../companion/src/setup/init/workflow.ts';
import { installApp } from '../rig/app.ts';
import { lines, scene, workflow } from './scene.ts';

const BRANCHES = ['cart', 'pay', 'mail'];
const job = (run = 'true', more = {}) => ({ 'runs-on': 'ubuntu-latest', steps: [{ run }], ...more });
const ci = (on, jobs = {}) => workflow('CI', on, { test: job(), ...jobs });
const squashOnly = { mergeMethods: ['squash'] };
const eachHead = (act) => (github) => BRANCHES.map((branch) => act(github, github.tip(branch)));
const codeQl = { workflow: 'CodeQL', event: 'dynamic' };

/** Each ends after the one below has landed, and only once the Action has had to start itself again. */
function slowCodeQl(github) {
  const heads = BRANCHES.map(github.tip);
  for (const head of heads) github.check(head, 'Analyze', 'pending', codeQl);
  let ended = 0;
  github.before(() => {
    const isLate = github.runs.filter(({ inputs }) => inputs.attempt === '2').length > ended;
    const isNext = ended < heads.length && (ended === 0 || github.pull(ended).state === 'MERGED');
    if (isLate && isNext) github.check(heads[ended++], 'Analyze', 'success', codeQl);
  });
}

function fixParent(github) {
  github.commit('cart', { 'fix.js': '' });
}

const KINDS = {
  'merge commits': {},
  'squash only': squashOnly,
  'squash only, with signed commits': { ...squashOnly, rules: { signed: true } },
  "squash only, with yah's statuses required": { ...squashOnly, rules: { checks: ['yah/phase', 'yah/judge'] } },
  'slow CodeQL': { ...squashOnly, arrange: slowCodeQl },
  'Copilot with claude.yml': {
    ...squashOnly,
    arrange: eachHead((github, head) =>
      github.suite(head, { workflow: 'Claude', event: 'pull_request_review', conclusion: 'action_required' }),
    ),
  },
  'a cancelled twin run': {
    ...squashOnly,
    arrange: eachHead((github, head) => github.check(head, 'test', 'cancelled')),
  },
  'a tolerated job': {
    ...squashOnly,
    files: ci('pull_request', { next: job('false', { 'continue-on-error': true }) }),
  },
  'a fix pushed to the parent': { ...squashOnly, arrange: fixParent, needsApp: true },
  'linear history with required checks': { rules: { linear: true, checks: ['test'] }, needsApp: true },
  'strict checks': { rules: { strict: true, checks: ['test'] }, needsApp: true },
  'the starter workflow': {
    files: ci({ push: { branches: ['main'] }, pull_request: { branches: ['main'] } }),
    needsApp: true,
  },
};

async function offerStack({ files, rules, arrange, mergeMethods = ['merge', 'squash'] }, withApp: boolean) {
  const now = () => Date.now() - 600_000;
  const { github, stack } = await scene({
    listen: true,
    hurried: true,
    now,
    mergeMethods,
    policy: { judge: 'required' },
  });
  const app = withApp ? installApp(github) : undefined;
  github.commit('main', {
    'shop.js': lines(),
    ...(files ?? ci('pull_request')),
    '.github/workflows/yah.yml': renderWorkflow({
      action: 'acme/you-are-here@v1',
      wakeOn: ['CI'],
      app: app?.clientId,
      appName: app?.slug,
    }),
  });
  if (rules) github.ruleset('main', rules);
  const phases = BRANCHES.map((name) => [name, { finished: false, change: { 'shop.js': lines({ 2: name }) } }]);
  stack(BRANCHES, Object.fromEntries(phases));
  arrange?.(github);
  await github.settled();
  for (const { head, base } of github.pulls.toReversed()) {
    github.status(head, 'yah/phase', 'success', 'The judge is next.');
    github.status(head, 'yah/judge', 'success', `base:${github.mergeBase(head, base)}`);
  }
  await github.settled();
  return github;
}

function expectLanded(github) {
  expect(github.pulls.map(({ state }) => state)).toEqual(['MERGED', 'MERGED', 'MERGED']);
  expect(github.file('main', 'shop.js')).toBe(lines({ 2: 'mail' }));
  const failed = github.runs
    .flatMap(({ jobs }) => jobs)
    .filter(({ name, conclusion }) => name === 'rails' && conclusion === 'failure');
  expect(failed.map(({ log }) => log)).toEqual([]);
}

const kinds = Object.entries(KINDS);
const slowly = { timeout: 600_000 };

test.each(kinds.filter(([, { needsApp }]) => !needsApp))('%s lands with GITHUB_TOKEN', slowly, async (_, kind) => {
  expectLanded(await offerStack(kind, false));
});

test.each(kinds)('%s lands with an App', slowly, async (_, kind) => {
  expectLanded(await offerStack(kind, true));
});

test.each(kinds.filter(([, { needsApp }]) => needsApp))(
  '%s lands with GITHUB_TOKEN once a person approves the runs that it asks for',
  slowly,
  async (_, kind) => {
    const github = await offerStack(kind, false);
    for (const number of [2, 3]) {
      const { state, comments, headOid } = github.pull(number);
      expect([state, comments[0].body]).toEqual(['OPEN', expect.stringContaining('Approve it in the merge box')]);
      const waiting = github.runs.filter(
        ({ suite }) => suite.sha === headOid && suite.conclusion === 'action_required',
      );
      for (const run of waiting) github.rerun(run);
      await github.settled();
    }
    expectLanded(github);
  },
);
