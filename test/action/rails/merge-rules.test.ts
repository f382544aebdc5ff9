// Each rule on its own. On the stand-in, a second rule often holds the same pull request and would hide a broken one.
import { expect, test } from 'vitest';
import { gatesOf } from '../../../action/src/rails/merge-rules.ts';
import { rulesOf } from '../../../action/src/rails/rules.ts';
import { dueSteps } from '../../../action/src/rails/steps.ts';

const person = (login) => ({ login, bot: false });
const [owner, helper, app] = [person('owner'), person('helper'), { login: 'deploy-app', bot: true }];
const actions = { login: 'github-actions', bot: true };
const LABEL = 'yah:auto-merge';
const BASE = 'b'.repeat(40);
const status = (context, description = '', creator = owner) => ({ context, state: 'success', description, creator });
const labelled = (actor, label = LABEL) => ({ kind: 'labeled', label, actor, at: 1 });
const recordOf = (phase, ...phases) => ({
  phase,
  phases: phases.map((each, at) => ({ label: `P${at + 1}`, ...each })),
});
const commitsOf = (...shas) => shas.map((sha) => ({ sha, statuses: [] }));
const NO_RULES = { requiredChecks: [], requiredResults: [], forbiddenMethods: [] };

/** A finished phase that would merge. Its head commit is named as its branch is. */
const pullOf = (number, branch, changes = {}) => ({
  ...{ number, state: 'open', author: owner, createdAt: 10, record: recordOf('P1', { branch, base: 'main' }) },
  ...{ head: { name: branch, sha: branch, tip: branch }, base: { name: 'main' }, commits: commitsOf(branch) },
  ...{ mergeable: 'yes', mergeState: 'CLEAN', statuses: [status('ci'), status('yah/phase')], baseRules: NO_RULES },
  ...{ labels: [], events: [], reviews: [], checkRuns: [], checkSuites: [], files: [], unread: [] },
  ...{ comments: [], submitted: [], threads: [] },
  ...{ ancestry: new Map(), discarded: new Map(), earlier: [], restackedFrom: [], firstCommits: [], ...changes },
});

/** Pull request 5, from `pay`, with `changes`, beside `others`. */
function snapshotOf(changes, { others = [], policy = '', user, searched = ['cart'], ...repository } = {}) {
  const policyFile = { text: `auto_merge: true\nauthors: [owner]\n${policy}` };
  repository = { defaultBranch: 'main', methods: ['merge'], viewer: actions, policyFile, ...repository };
  const pulls = new Map([pullOf(5, 'pay', changes), ...others].map((pull) => [pull.number, pull]));
  return {
    ...{ now: 100, repository, rules: rulesOf(repository, { user }), pulls, outlines: pulls },
    access: new Map(Object.entries({ owner: true, helper: false, 'deploy-app': true })),
    ...{ searched: new Set(searched), closedBeforeDeletion: new Map(), workflows: new Map(), lastMerged: [] },
  };
}

const merged = (changes = {}, number = 1) =>
  pullOf(number, 'cart', { state: 'merged', closedAt: 20, merge: { sha: 'landed', keptHead: true }, ...changes });
const compared = (entries) => ({ ancestry: new Map(Object.entries(entries)) });
const [inBoth, inHead] = [{ inHead: true, inBase: true }, { inHead: true }];
const retargeted = { events: [{ kind: 'retargeted', from: 'cart', at: 30 }] };
const carrying = { commits: commitsOf('cart', 'pay') };
const onCart = { base: { name: 'cart', tip: 'cart' } };
const judged = (ancestry, more = {}) => ({
  statuses: [status('ci'), status('yah/phase'), status('yah/judge', `base:${BASE}`)],
  ...{ aheadOfBase: 1, ...compared({ [BASE]: { behindHead: 1, ...ancestry } }), ...more },
});
const afterVerdict = (state) => ({ commits: [{ sha: 'old', statuses: [], judge: { state } }, ...commitsOf('pay')] });
const unfinished = { statuses: [status('ci')] };
const queue = { baseRules: { ...NO_RULES, mergeQueue: true } };
const evicted = { ...queue, events: [{ kind: 'dequeued', at: 50, reason: 'failed', actor: owner }] };
const asUser = (autoMerge, more) => ({ user: { autoMerge }, viewer: owner, ...more });

// biome-ignore format: one case a line
test.each([
  ['a broken policy', {}, { policy: 'judge: no' }, 'policy refuse', 'Correct the policy'],
  ['a policy that is off, whatever the user chose', {}, asUser(false, { policyFile: { text: '' } }), 'policy refuse', '`auto_merge: true`'],
  ["the user's choice, with no policy", {}, asUser(false, { policyFile: undefined }), 'policy refuse', 'yah setup'],
  ['a label that was taken off', { ...unfinished, events: [labelled(owner)] }, {}, 'phase wait'],
  ["a triager's label before a writer's other one", { record: undefined, labels: [LABEL], events: [labelled(helper), labelled(owner, 'bug')] }, {}, 'phase refuse', '`helper`'],
  ['a label that nobody is seen to have added', { record: undefined, labels: [LABEL] }, {}, 'phase unknown'],
  ["an app's label, though a writer has its name", { ...unfinished, labels: [LABEL], events: [labelled(app)] }, {}, 'phase wait'],
  ['a phase closed by someone whose access is not known', { statuses: [status('yah/phase', '', person('new'))] }, {}, 'phase unknown'],
  ['a damaged record', { record: undefined, recordProblem: 'it is torn' }, {}, 'phase refuse', 'it is torn'],
  ['no record', { record: undefined }, {}, 'phase refuse', 'not a phase'],
  ["a listed author, with someone else's token", {}, asUser(true, { viewer: helper }), 'author refuse'],
  ["a person with a listed app's name", { author: person('ci') }, { policyFile: { text: 'auto_merge: true\nauthors: ["ci[bot]"]' } }, 'author refuse'],
  ['a check that has not reported', {}, { policy: 'checks: [lint]' }, 'checks wait', 'has not reported'],
  ['a check that has not finished', { statuses: [{ context: 'ci', state: 'pending' }] }, {}, 'checks wait', 'has not finished'],
  ['a phase that the judge workflow has yet to see', {}, { hasJudgeWorkflow: true }, 'judge wait'],
  ['no phase, which that workflow never sees', { record: undefined }, { hasJudgeWorkflow: true }, 'judge pass'],
  ['a verdict on the merge base', judged(inBoth), {}, 'judge pass'],
  ['a verdict on a commit that the base lacks', judged(inHead), {}, 'judge refuse'],
  ['a verdict on what may be one of two merge bases', judged(inBoth, { aheadOfBase: 2 }), {}, 'judge unknown'],
  ['a verdict on the other of two merge bases', judged(inBoth, { aheadOfBase: 2, mergeBase: 'other' }), {}, 'judge refuse', '--with-trunk'],
  ['a force push that GitHub does not show', { events: [{ kind: 'force-pushed' }] }, {}, 'judge unknown'],
  ['a member of a native stack that is not its bottom', { nativeStack: { openBelow: [1] } }, {}, 'stack wait'],
  ['an open parent', onCart, { others: [pullOf(1, 'cart')] }, 'stack wait', 'lands first'],
  ['a merged parent that it still targets', onCart, { others: [merged()] }, 'stack wait', 'Retargeting'],
  ['a closed parent that it still targets', onCart, { others: [merged({ state: 'closed' })] }, 'stack refuse', 'Reopen #1'],
  ["a fork's branch with the name of its base", onCart, { others: [pullOf(1, 'cart', { fork: true })] }, 'stack refuse', '`main`'],
  ['a long-lived base that is being released', { base: { name: 'dev' } }, { others: [pullOf(1, 'dev')] }, 'stack refuse'],
  ['a former base that has not been looked up', retargeted, { searched: [] }, 'stack unknown'],
  ['a former base that never had a pull request', retargeted, {}, 'stack pass'],
  ['a parent that only the timeline names', retargeted, { others: [merged()] }, 'stack wait', 'has not been checked'],
  ['a parent that is only the phase before', { ...retargeted, events: [], record: recordOf('P2', { branch: 'cart' }, {}) }, { others: [merged()] }, 'stack wait', 'has not been checked'],
  ["a parent whose branch's name was used again", retargeted, { others: [merged(), pullOf(7, 'cart', { createdAt: 40, head: { name: 'cart', sha: 'new' }, commits: [] })] }, 'stack wait', 'has not been checked'],
  ['the earlier commits of an open parent', { ...retargeted, ...carrying }, { others: [pullOf(1, 'cart', { head: { name: 'cart', sha: 'later' }, firstCommits: ['cart'] })] }, 'stack wait'],
  ['an open parent with a newer closed twin', onCart, { others: [pullOf(1, 'cart'), merged({ state: 'closed' }, 2)] }, 'stack wait'],
  ['an open parent with no twin', onCart, { others: [merged({ state: 'closed' }), pullOf(2, 'cart')] }, 'stack wait', '#2'],
  ["a parent whose branch's name was used before", retargeted, { others: [merged({ state: 'closed', commits: [] }), merged({}, 2)] }, 'stack wait', 'has not been checked'],
  ['a plain child of a parent that merged later', { record: undefined, base: { name: 'cart', tip: 'later' } }, { others: [merged()] }, 'stack wait'],
  ['commits that were also merged into a release', carrying, { others: [merged({ head: { name: 'pay', sha: 'cart' }, base: { name: 'release' } })] }, 'stack pass'],
  ['a fix after a block', afterVerdict('failure'), {}, 'judge wait', 'blocked'],
  ['a push after a pass', afterVerdict('success'), {}, 'judge wait', 'was asked about'],
  ['a fork, whose branch is not read', { fork: true, head: { name: 'pay', sha: 'pay', tip: 'other' } }, {}, 'reading pass'],
  ['a parent that merged into an open one', { ...retargeted, ...carrying }, { others: [merged({ base: { name: 'low' } }), pullOf(2, 'low', carrying)] }, 'stack wait', '#2'],
  ['a merged stranger', {}, { others: [merged()] }, 'stack pass'],
  ['a head that GitHub has not caught up with', { head: { name: 'pay', sha: 'pay', tip: 'newer' } }, {}, 'reading unknown'],
  ['an unread page of reviews', { unread: ['reviews'] }, {}, 'reading unknown'],
  ['a rename that came with no old name', { files: [{ path: 'a', change: 'renamed' }], oldNames: [] }, {}, 'paths unknown'],
  ['a method that the branch forbids', { baseRules: { ...NO_RULES, forbiddenMethods: ['merge'] } }, {}, 'method refuse'],
  ['a head that the queue threw out', evicted, { viewer: app }, 'method refuse'],
  ['a push since then', { ...evicted, pushedAt: 60 }, { viewer: app }, 'method pass'],
  ['a person who queued it again', { ...evicted, queued: {} }, { viewer: app }, 'method pass'],
  ['a place in the queue', { ...queue, queued: {} }, { viewer: app }, 'mergeable wait'],
  ['a conflict that only `mergeable` tells', { mergeable: 'conflicting' }, {}, 'mergeable refuse'],
  ['a doubt that only `mergeable` tells', { mergeable: 'unknown' }, {}, 'mergeable unknown'],
  ['instability with no cause in sight', { mergeState: 'UNSTABLE' }, {}, 'mergeable unknown'],
  ['a rule about conversations', { mergeState: 'BLOCKED', baseRules: { ...NO_RULES, resolvedThreads: true } }, {}, 'mergeable wait', 'Resolve'],
])('%s', (_, changes, setting, expected, words = '') => {
  const snapshot = snapshotOf(changes, setting);
  const gate = gatesOf(snapshot.pulls.get(5), snapshot).find(({ name }) => expected.startsWith(name));
  expect(`${gate.name} ${gate.kind}`).toBe(expected);
  expect(`${gate.reason} ${gate.clears}`).toContain(words);
});

test('mergeability, which changes with each move of the trunk, is not shown on a held pull request', () => {
  const snapshot = snapshotOf({ draft: true });
  expect(gatesOf(snapshot.pulls.get(5), snapshot).at(-1).name).toBe('reading');
});

const afterMerge = { openOnBranch: [], closedOnBranch: [], dispatched: [] };
const spent = (changes = {}) => ({ others: [merged({ afterMerge, ...changes })] });
const draft = { draft: true };
const closed = (kind) => ({ ...onCart, state: 'closed', closedAt: 50, events: [{ kind, at: 50 }] });
const deploys = (by, more) => ({
  ...spent({ merge: { by }, headProtected: true }),
  policy: 'after_merge: [cd.yml]',
  ...more,
});

// biome-ignore format: one case a line
test.each([
  ['a finished phase', {}, {}, ['merge']],
  ['a spent branch', draft, spent(), ['delete']],
  ['a spent branch that is long-lived', draft, spent({ head: { name: 'dev', sha: 'dev', tip: 'dev' } }), []],
  ['a spent branch that an open pull request uses', draft, spent({ afterMerge: { ...afterMerge, openOnBranch: [9] } }), []],
  ['a merged branch that has moved', draft, spent({ head: { name: 'cart', sha: 'cart', tip: 'later' } }), []],
  ['a merged branch that nobody offered', draft, spent({ record: undefined }), []],
  ['a closed phase that is green', { state: 'closed' }, {}, []],
  ['a child of a merged parent', onCart, { others: [merged()] }, ['retarget']],
  ['that child under a broken policy', onCart, { ...spent(), policy: 'judge: no' }, []],
  ['that child in a native stack', { ...onCart, nativeStack: { openBelow: [] } }, { others: [merged()] }, []],
  ["that child with a third person's token", onCart, asUser(true, { others: [merged()], viewer: helper }), []],
  ["that child with its own author's token", onCart, asUser(true, { others: [merged({ author: helper })] }), ['retarget']],
  ['a plain child of a protected phase', { ...onCart, record: undefined }, { others: [merged({ headProtected: true })] }, ['retarget']],
  ['a child that lost its base', closed('base-deleted'), spent(), ['restore']],
  ['a child that was reopened and closed again', closed('reopened'), spent(), ['delete']],
  ['a held one that yah queued', { ...queue, ...draft, queued: { by: app } }, { viewer: app }, ['dequeue']],
  ['one that yah queued, and that lost its label', { ...queue, record: undefined, queued: { by: app } }, { viewer: app }, ['dequeue']],
  ['a held one that a person queued', { ...queue, ...draft, queued: { by: owner } }, { viewer: app }, []],
  ["the same with that person's token", { ...queue, ...draft, queued: { by: owner } }, asUser(true), []],
  ['a hold beside an open question', { ...draft, head: { name: 'pay', sha: 'pay', tip: 'newer' } }, {}, []],
  ['an open question before a hold', { ...retargeted, reviewRequired: true }, { searched: [] }, []],
  ['a child whose parent merged into its own branch', onCart, { others: [merged({ base: { name: 'pay' } })] }, []],
  ['a child of a closed parent', onCart, { others: [merged({ state: 'closed' })] }, []],
  ['a merge by an earlier run', draft, deploys(actions, { viewer: app }), ['dispatch']],
  ['a merge by a person', draft, deploys(owner), []],
  ['a merge of days ago', draft, deploys(actions, spent({ merge: { by: actions }, headProtected: true, closedAt: -1e9 })), []],
  ["a merge that this run made with a person's token", draft, deploys(owner, asUser(true)), ['dispatch'], [1]],
])('due for %s', (_, changes, setting, kinds, mergedNow = []) => {
  expect([...dueSteps(snapshotOf(changes, setting), new Set(mergedNow))].map(({ kind }) => kind)).toEqual(kinds);
});
