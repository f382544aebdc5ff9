// How many jobs of yah's workflow GitHub would bill: the built Action, woken only by the stand-in's events. Each event
// is given time to settle, so that no job does the work of the next. They are counted, so the figures do not vary.
import assert from 'node:assert/strict';
import { connectGitHub } from '../../action/src/github/client.ts';
import { withRecord } from '../../action/src/map/record.ts';
import { renderWorkflow } from '../../companion/src/setup/init/workflow.ts';
import { postPhaseStatus } from '../../companion/src/stack/publish.ts';
import { installApp } from '../rig/app.ts';
import { startGitHub } from '../rig/github/github.ts';

const WORKFLOW = '.github/workflows/yah.yml';
const BRANCHES = ['cart', 'payment', 'receipt'];
const ci = { event: 'pull_request' };

/** `story` is a generator, which yields after each thing that happens. */
async function jobsFor(sandbox, story, { withApp = false, ...options } = {}) {
  const github = await startGitHub(sandbox, { now: () => Date.now() - 600_000, ...options });
  try {
    const app = withApp ? installApp(github) : undefined;
    github.commit('main', {
      '.github/yah.yml': 'auto_merge: true\nauthors: [owner]\njudge: required\n',
      [WORKFLOW]: renderWorkflow({
        action: 'acme/you-are-here@v1',
        wakeOn: ['CI'],
        app: app?.clientId,
        appName: app?.slug,
      }),
    });
    for await (const _ of story(github)) await github.settled();
    const jobs = github.runs.filter(({ path }) => path === WORKFLOW).flatMap((run) => run.jobs);
    assert.deepEqual(
      jobs.filter(({ conclusion }) => conclusion === 'failure').map(({ log }) => log),
      [],
    );
    return jobs.filter(({ steps }) => steps.length > 0).length;
  } finally {
    await github.close();
  }
}

/** As the driver publishes them. The bottom one is judged last, so that all three land in one run. */
async function* judgedStack(github) {
  const client = connectGitHub({ token: github.tokens.owner, apiUrl: github.url, owner: 'acme', repo: 'shop' });
  const phases = BRANCHES.map((branch, at) => ({
    label: `P${at + 1}`,
    title: branch,
    branch,
    base: BRANCHES[at - 1] ?? 'main',
  }));
  for (const { label, branch, base } of phases) {
    const commit = github.commit(branch, { [`${branch}.js`]: `${branch}\n` }, { from: base });
    github.open({ head: branch, base, body: withRecord('', { v: 1, plan: 'Shop', phase: label, phases }) });
    yield github.check(branch, 'test', 'pending', ci);
    yield postPhaseStatus(client, commit, 'test', github.tip(base));
    yield github.check(branch, 'test', 'success', ci);
  }
  for (const { branch, base } of phases.toReversed())
    yield github.status(branch, 'yah/judge', 'success', `base:${github.tip(base)}`);
  assert.ok(BRANCHES.every((branch) => github.file('main', `${branch}.js`)));
}

function* unrelatedPull(github) {
  github.commit('typo', { 'README.md': 'A shop.\n' });
  const number = github.open({ head: 'typo' });
  yield github.check('typo', 'test', 'pending', ci);
  yield github.label(number, 'docs');
  yield github.check('typo', 'test', 'success', ci);
  yield github.as('writer').review(number, 'APPROVED');
  yield github.merge(number, 'squash');
  yield github.check('main', 'test');
}

function* pendingStatus(github) {
  yield github.status(github.commit('cart', { 'cart.js': '' }), 'ci/outside', 'pending');
}

export default async function measure(sandbox) {
  const row = async (name, atMost, story, options?) => ({
    name,
    unit: '',
    atMost,
    value: await jobsFor(sandbox, story, options),
  });
  return [
    await row('Three judged pull requests, from opening to merge', 9, judgedStack),
    await row('The same, squashed', 9, judgedStack, { mergeMethods: ['squash'] }),
    await row('The same, with an App', 9, judgedStack, { withApp: true }),
    await row('An unrelated pull request, from opening to merge', 2, unrelatedPull),
    await row('A pending status', 0, pendingStatus),
  ];
}
