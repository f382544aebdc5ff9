// The driver's decisions, as tables.
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../companion/src/base/config/config.ts';
import { chooseReviewer } from '../../companion/src/proof/judge/reviewer.ts';
import { readVerdict } from '../../companion/src/proof/judge/verdict.ts';
import { buildTerms, jobsAllowed, refuseSession } from '../../companion/src/run/decide/allowance.ts';
import { nextStep } from '../../companion/src/run/decide/next-step.ts';
import { schedule } from '../../companion/src/run/decide/schedule.ts';

const [HEAD, OLD, BASE] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));
const NOW = 10_000_000;
const ci = (state: string) => ({ statuses: [{ context: 'ci', state }] });
const judged = (state: string, base = BASE) => ({ judge: { state, description: `base:${base}` } });

/** A closed phase whose pull request is green and proven, with these changes. */
function step({ phase = {}, pull = {}, view = {}, progress = {}, memory = {}, rules = {}, ...rest }) {
  const record = { v: 1, plan: 'Shop', phase: 'P1', phases: [{ label: 'P1', title: '' }] };
  const green = {
    number: 1,
    state: 'open',
    record,
    createdAt: 0,
    restackedFrom: [],
    head: { sha: HEAD },
    base: { name: 'main', tip: BASE },
    phase: { state: 'success' },
  };
  const checked = { ...ci('success'), checkRuns: [], checkSuites: [], unread: [], baseRules: { requiredChecks: [] } };
  const branch = {
    base: 'main',
    head: HEAD,
    pushed: HEAD,
    mergeBase: BASE,
    hasChanges: true,
    landed: false,
    incoming: [],
  };
  const next = nextStep({
    view: {
      ...branch,
      phase: { label: 'P1', status: 'closed', ...phase },
      pull: pull ? { ...green, ...checked, ...pull } : undefined,
      ...view,
    },
    progress,
    memory: { slices: 0, stalls: 0, blocked: [], isProofShown: true, ...memory },
    rules: {
      runId: 'this',
      inPlan: true,
      hasOrigin: true,
      hasGitHub: true,
      namedChecks: [],
      checksWaitMs: 60_000,
      checksStartMs: 5_000,
      ...rules,
    },
    requests: [],
    now: NOW,
    ...rest,
  });
  return [next.do, next.kind ?? next.state ?? next.stop?.exit, next.stop?.reason]
    .filter((part) => part !== undefined)
    .join(' ');
}

const open = { phase: { status: 'doing' }, pull: null };
const unproven = { phase: undefined };
const provedAs = (outcome: string, commit = HEAD) => ({ proved: { record: { commit, outcome } } });
const passed = provedAs('proven');
const waited = { waiting: { head: HEAD, since: 0 } };
const claimPassed = { claimed: HEAD, ...passed };
const local = { pull: null, rules: { hasGitHub: false, hasOrigin: false } };
const mergedOpen = { phase: open.phase, pull: { state: 'merged' }, view: { landed: true } };
const unstarted = { ...open, view: { pushed: undefined, hasChanges: false }, rules: { critique: true } };
const unpushed = { pull: { ...unproven, head: { sha: OLD } }, view: { pushed: OLD } };
const byWorkflow = { needsJudge: true, memory: { statusPostedOn: HEAD }, rules: { judgeWorkflow: 'active' } };
const cancelled = { id: 1, name: 'test', outcome: 'cancelled' };
const spent = (usd: number) => ({ cap: { usd: 5, ms: 1, spent: { usd, ms: 0 } } });
const cutOff = (kind: string) => ({ unfinished: { kind, from: OLD } });
const judgePassed = (more = {}) => ({
  needsJudge: true,
  progress: { ...passed, judged: { commit: HEAD, mergeBase: BASE, run: 'this', verdict: { kind: 'pass' }, ...more } },
});

describe('the next step', () => {
  test.each([
    ['a green, proven phase', {}, 'nothing ready'],
    ['an open phase', open, 'slice build'],
    [
      'an open phase that waits on you',
      { ...open, phase: { status: 'open', waitsOnYou: true } },
      /^stop 2 .*waits on you/,
    ],
    ['an unanswered question', { ...open, next: 'NEEDS-HUMAN: Which?' }, 'ask'],
    ['a claim on this commit', { ...open, progress: { claimed: HEAD } }, 'prove'],
    ['a claim on another commit', { ...open, progress: { claimed: OLD, ...passed } }, 'slice build'],
    ['a pass on another commit', { ...open, progress: { claimed: HEAD, ...provedAs('proven', OLD) } }, 'prove'],
    [
      'a claim that failed',
      { ...open, progress: { claimed: HEAD }, memory: { failure: { commit: HEAD } } },
      'slice fix-verify',
    ],
    ['a claim that passed', { ...open, progress: { claimed: HEAD, ...passed } }, 'publish'],
    [
      'the same, on a parent that is not pushed',
      { ...open, view: { parent: { phase: {} } }, progress: { claimed: HEAD, ...passed } },
      /^stop 2 .*which is not pushed/,
    ],
    ['the same, published', { phase: open.phase, pull: unproven, progress: { claimed: HEAD, ...passed } }, 'close'],
    [
      'a new phase under the profile',
      { ...open, view: { pushed: undefined, hasChanges: false }, rules: { critique: true } },
      'critique',
    ],
    ['a pushed one', { ...open, rules: { critique: true } }, 'slice build'],
    ['a fix that was cut off', { progress: { unfinished: { kind: 'fix-checks', from: HEAD } } }, 'slice fix-checks'],
    [
      'a build that was cut off, and finished by hand',
      { progress: { unfinished: { kind: 'build' } } },
      'nothing ready',
    ],
    ['a parent that moved', { view: { incoming: [{}] } }, 'update'],
    ["a person's push", { pull: unproven }, 'prove'],
    ['the same, verified', { pull: unproven, progress: passed }, 'close'],
    ['the same, where it needs a look', { pull: unproven, progress: provedAs('needs-look') }, 'nothing ready'],
    ['the same, with no check', { pull: unproven, progress: provedAs('unverified') }, 'nothing ready'],
    ['a push that GitHub does not show yet', { pull: { head: { sha: OLD } }, progress: passed }, 'wait'],
    ['a change request', { requests: [{}], pull: ci('failure') }, 'slice address-review'],
    ['failed checks', { pull: ci('failure') }, 'triage'],
    ['a merge that GitHub does not show yet', { needsJudge: true, view: { mergeBase: HEAD } }, 'nothing ready'],
    ['pending checks', { pull: ci('pending') }, 'wait'],
    ['checks that never finish', { pull: ci('pending'), memory: waited }, /^stop 2 .*did not finish/],
    ['a named check that has not reported', { rules: { namedChecks: ['e2e'] } }, 'wait'],
    ['no check just after a push', { pull: { statuses: [] }, memory: { publishedAt: NOW } }, 'wait'],
    ['no check long after', { pull: { statuses: [] } }, 'nothing ready'],
    [
      'verify: ci, pending',
      {
        phase: open.phase,
        pull: { ...unproven, ...ci('pending') },
        progress: claimPassed,
        rules: { verifyInCi: true },
      },
      'wait',
    ],
    [
      'verify: ci, passed',
      { phase: open.phase, pull: unproven, progress: claimPassed, rules: { verifyInCi: true } },
      'close',
    ],
    [
      'verify: ci, no check ever',
      { pull: { statuses: [] }, memory: waited, rules: { verifyInCi: true } },
      /^stop 2 .*No check ran/,
    ],
    ['a judge that is due', { needsJudge: true, pull: judged('pending') }, 'judge'],
    ['a judge that did not run', { needsJudge: true, pull: judged('error') }, 'judge'],
    ['a pass', { needsJudge: true, pull: judged('success') }, 'nothing ready'],
    ['a pass on another merge base', { needsJudge: true, pull: judged('success', OLD) }, 'judge'],
    [
      "another run's pass that GitHub does not have",
      {
        needsJudge: true,
        progress: { judged: { commit: HEAD, mergeBase: BASE, run: 'other', verdict: { kind: 'pass' } } },
      },
      'judge',
    ],
    ['a block', { needsJudge: true, pull: judged('failure'), memory: { blocked: [OLD] } }, 'slice fix-findings'],
    [
      'a third block',
      { needsJudge: true, pull: judged('failure'), memory: { blocked: [OLD, BASE] } },
      /^stop 2 .*blocked P1 3 times/,
    ],
    ['a merge', { pull: { state: 'merged' }, view: { landed: true } }, 'nothing landed'],
    [
      'a merge of an open phase',
      { phase: open.phase, pull: { state: 'merged' }, view: { landed: true } },
      /^stop 6 .*is still open/,
    ],
    ['a closed pull request', { pull: { state: 'closed' } }, /^stop 6 .*was closed/],
    ['one closed by the loss of its base', { pull: { state: 'closed', base: { name: 'gone' } } }, 'wait'],
    [
      'one closed on another base',
      { pull: { state: 'closed', base: { name: 'other', tip: OLD } } },
      /^stop 6 .*was closed/,
    ],
    [
      'one closed on the base that it should have',
      { pull: { state: 'closed', base: { name: 'main' } } },
      /^stop 6 .*was closed/,
    ],
    ['a merge of a claim that passed', { ...mergedOpen, progress: claimPassed }, 'close'],
    [
      'a merge of a claim that was not verified',
      { ...mergedOpen, progress: { claimed: HEAD } },
      /^stop 6 .*is still open/,
    ],
    ['a merge of a pass that was not claimed', { ...mergedOpen, progress: passed }, /^stop 6 .*is still open/],
    ['a question on a closed phase', { progress: { question: { commit: HEAD } } }, 'ask'],
    ['the same, about an older commit', { progress: { question: { commit: OLD } } }, 'nothing ready'],
    [
      'the same, with nowhere to ask',
      { ...local, progress: { question: { commit: HEAD }, ...passed } },
      'nothing ready',
    ],
    ['a phase above a spike that said no', { ...open, spikeHold: 'No go.' }, /^stop 2 .*No go/],
    ['a spike within its cap', { ...open, ...spent(1) }, 'slice build'],
    ['the same, with no branch yet', { ...open, ...spent(1), view: { head: undefined } }, 'slice build'],
    ['a spike at its cap', { ...open, ...spent(5) }, 'prove'],
    ['a spike that claims a decision', { ...open, ...spent(1), progress: { claimed: HEAD } }, 'prove'],
    [
      'the same, refused',
      { ...open, ...spent(1), progress: { claimed: HEAD }, memory: { failure: { commit: HEAD } } },
      'slice fix-verify',
    ],
    ['a failure on an older commit', { memory: { failure: { commit: OLD } } }, 'nothing ready'],
    [
      'an open phase whose build was cut off',
      { ...open, progress: { ...claimPassed, ...cutOff('build') } },
      'slice build',
    ],
    ['a closed one, not yet proven', { pull: unproven, progress: cutOff('build') }, 'prove'],
    ['a fix that was finished by hand', { progress: cutOff('fix-checks') }, 'nothing ready'],
    ['the same, not proven', { pull: unproven, progress: cutOff('fix-checks') }, 'slice fix-checks'],
    ['a new phase without the profile', { ...unstarted, rules: {} }, 'slice build'],
    ['one that was critiqued in this run', { ...unstarted, memory: { critiqued: true } }, 'slice build'],
    ['or in another', { ...unstarted, progress: { critique: 'Fine.' } }, 'slice build'],
    ['one with commits', { ...unstarted, view: { pushed: undefined } }, 'slice build'],
    ['one that is pushed empty', { ...unstarted, view: { hasChanges: false } }, 'slice build'],
    ['one with a pull request', { ...unstarted, pull: {} }, 'slice build'],
    ['an open phase that is proven', { phase: open.phase, progress: { claimed: HEAD } }, 'prove'],
    ['the same, verified', { phase: open.phase, progress: claimPassed }, 'close'],
    ['a status on an older commit', { pull: { head: { sha: OLD } } }, 'prove'],
    [
      'verify: ci, with no change',
      { ...open, view: { hasChanges: false }, progress: { claimed: HEAD }, rules: { verifyInCi: true } },
      'prove',
    ],
    ['verify: ci, closed and not proven', { pull: unproven, progress: passed, rules: { verifyInCi: true } }, 'close'],
    [
      'a pull request that is no phase',
      { pull: { ...unproven, record: undefined }, rules: { inPlan: false } },
      'nothing ready',
    ],
    ['the same, with a commit to push', { ...unpushed, rules: { inPlan: false } }, 'prove'],
    ['the same, verified', { pull: unproven, progress: passed, rules: { inPlan: false } }, 'nothing ready'],
    ['a proof from before the plan was revised', { phase: open.phase, progress: claimPassed, terms: 1 }, 'prove'],
    ['the same, closed and proven', { progress: passed, terms: 1 }, 'nothing ready'],
    [
      'a proof that its pull request does not show',
      { pull: unproven, progress: passed, memory: { isProofShown: false } },
      'publish',
    ],
    [
      'a claim that needs a look',
      { phase: open.phase, pull: unproven, progress: { claimed: HEAD, ...provedAs('needs-look') } },
      'close',
    ],
    ['one that a person accepted offline', { pull: unproven, progress: provedAs('accepted') }, 'close'],
    ['a block that is disputed', { needsJudge: true, pull: judged('failure'), progress: { disputed: HEAD } }, 'judge'],
    [
      'the same, on an older commit',
      { needsJudge: true, pull: judged('failure'), progress: { disputed: OLD } },
      'slice fix-findings',
    ],
    [
      'a dispute that was won, and that GitHub does not show yet',
      { ...judgePassed({ verdict: { kind: 'pass', disputes: ['a'] } }), pull: judged('failure') },
      'nothing ready',
    ],
    ['a proven phase that changes nothing', { ...open, progress: claimPassed, view: { hasChanges: false } }, 'close'],
    ['a pull request that changes nothing', { view: { hasChanges: false } }, 'nothing ready'],
    ['a commit that is not pushed', { ...unpushed, progress: passed }, 'publish'],
    [
      'a push that GitHub never shows',
      { pull: { head: { sha: OLD } }, progress: passed, memory: waited },
      /^stop 2 .*does not show/,
    ],
    ['a parent that is pushed', { ...open, view: { parent: { pushed: BASE } }, progress: claimPassed }, 'publish'],
    ['a parent that is not, under a pull request', { view: { parent: { phase: {} } } }, 'nothing ready'],
    [
      'the same, with no remote',
      { ...local, view: { parent: { phase: {} }, pushed: undefined }, progress: passed },
      'nothing ready',
    ],
    ['a draft of yah’s own', { progress: { drafted: true } }, 'publish'],
    ['a pull request that lost its record', { pull: { record: undefined } }, 'publish'],
    ['a pass that is proven', { progress: passed }, 'nothing ready'],
    [
      'a status that was just posted',
      { pull: unproven, progress: passed, memory: { statusPostedOn: HEAD } },
      'nothing ready',
    ],
    [
      'a head that the Action restacked',
      { pull: { ...unproven, restackedFrom: [OLD] }, needsJudge: true },
      'nothing ready',
    ],
    [
      'a run that waits for approval',
      { pull: { checkSuites: [{ outcome: 'unapproved', workflow: { name: 'CI', event: 'pull_request' } }] } },
      /^stop 2 .*waits for approval/,
    ],
    ['a check that was cancelled', { pull: { checkRuns: [cancelled] } }, /^stop 2 .*was cancelled/],
    [
      'a wait that began on an older commit',
      { pull: ci('pending'), memory: { waiting: { head: OLD, since: 0 } } },
      'wait',
    ],
    [
      'a wait that ends now',
      { pull: ci('pending'), memory: { waiting: { head: HEAD, since: NOW - 60_000 } } },
      /^stop 2 .*did not finish/,
    ],
    ['a judge workflow that has been started', byWorkflow, 'wait'],
    ['one that has not', { ...byWorkflow, memory: {} }, 'judge'],
    ['one that is off', { ...byWorkflow, rules: { judgeWorkflow: 'disabled' } }, 'judge'],
    ['one that judges no such pull request', { ...byWorkflow, rules: { ...byWorkflow.rules, inPlan: false } }, 'judge'],
    ['one that no status starts', { ...byWorkflow, pull: unproven, progress: passed }, 'judge'],
    ['one that failed', { ...byWorkflow, pull: judged('error') }, /^stop 2 .*did not judge/],
    ['one that never answers', { ...byWorkflow, memory: { statusPostedOn: HEAD, ...waited } }, /^stop 2 .*no verdict/],
    ["this run's pass that GitHub does not show yet", judgePassed(), 'nothing ready'],
    ['the same, of an older commit', judgePassed({ commit: OLD }), 'judge'],
    ['the same, on another merge base', judgePassed({ mergeBase: OLD }), 'judge'],
    ["another run's pass, with no GitHub", { ...local, ...judgePassed({ run: 'other' }) }, 'nothing ready'],
  ])('%s', (_, situation, expected) => {
    expect(step(situation)).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected);
  });
});

const settings = (options = {}, config = {}) => ({
  config: parseConfig(config).config,
  options: { mode: 'auto', jobs: 1, ...options },
});
const inWords = (stop) => stop && `${stop.exit} ${stop.reason}`;
const usage = (more = {}) => ({ elapsedMs: 0, slices: 0, closed: [], planSpend: { usd: 10, hours: 1 }, ...more });

test.each([
  [
    'within every cap',
    'build',
    { slices: 7, stalls: 1 },
    { week: { usedPct: 79, ahead: 15 }, appetite: { dollars: 10.01, hours: 1.01 } },
    undefined,
  ],
  ['a stall, ahead of the cap', 'build', { slices: 8, stalls: 2 }, {}, '3 P1 stalled'],
  ['the cap on slices', 'fix-checks', { slices: 8 }, {}, '4 P1 reached the cap of 8'],
  ['findings, at that cap', 'fix-findings', { slices: 8 }, {}, undefined],
  [
    'the clock, ahead of the week',
    'build',
    {},
    { elapsedMs: 6 * 3_600_000, week: { usedPct: 90 } },
    '4 The run reached run_total_hours',
  ],
  [
    'the week, ahead of the appetite',
    'critique',
    {},
    { week: { usedPct: 80, ahead: 0 }, appetite: { dollars: 1 } },
    '7 Weekly usage is 80%, at or over',
  ],
  ['the pace', 'build', {}, { week: { usedPct: 30, ahead: 16 } }, '7 Weekly usage is 30%, 16 points ahead'],
  ['the dollars', 'fix-findings', {}, { appetite: { dollars: 10 } }, '9 appetite reached: $10.00 of $10.00'],
  ['the hours', 'critique', {}, { appetite: { hours: 1 } }, '9 appetite reached: 1.00h of 1h'],
  ['a judge, past the week', 'judge', {}, { week: { usedPct: 90 } }, undefined],
  ['a judge, past the appetite', 'judge', {}, { appetite: { dollars: 1 } }, '9 appetite reached: $10.00 of $1.00'],
  ['a critique, past the caps on slices', 'critique', { slices: 8, stalls: 2 }, {}, undefined],
  ['a judge, past them', 'judge', { slices: 8, stalls: 2 }, {}, undefined],
  ['a judge, past the clock', 'judge', {}, { elapsedMs: 6 * 3_600_000 }, '4 The run reached run_total_hours'],
])('a session and %s', (_, kind, memory, used, expected) => {
  const request = { label: 'P1', kind, memory: { slices: 0, stalls: 0, ...memory } };
  expect(inWords(refuseSession(settings(), usage(used), request))).toEqual(
    expected && expect.stringContaining(expected),
  );
});

test.each([
  ['supervised', { slices: 0 }, {}, undefined],
  ['supervised', { slices: 1 }, {}, '2 Paused after a slice (--mode supervised).'],
  ['semi-auto', { slices: 1 }, {}, undefined],
  ['semi-auto', { closed: ['P1'] }, {}, '2 Paused after P1 (--mode semi-auto).'],
  ['semi-auto', { closed: ['P1'] }, { started: true }, undefined],
  ['auto', { slices: 1, closed: ['P1'] }, {}, undefined],
])('--mode %s after %j, for a phase with %j, pauses with %s', (mode, used, memory, expected) => {
  const request = { label: 'P2', kind: 'build', memory: { slices: 0, stalls: 0, ...memory } };
  expect(inWords(refuseSession(settings({ mode }), usage(used), request))).toBe(expected);
});

test.each([
  [false, { ahead: -20 }, { budgetUsd: 10 }],
  [true, undefined, { model: 'opus', effort: 'high', budgetUsd: 10 }],
  [true, { ahead: -19 }, { model: 'opus', effort: 'high', budgetUsd: 10 }],
  [true, { ahead: -20 }, { model: 'opus', effort: 'xhigh', budgetUsd: 15 }],
])('with ultracode %s and the week at %j, a build gets %j', (ultracode, week, terms) => {
  expect(buildTerms(settings({}, { ultracode }), week)).toEqual(terms);
});

test.each([
  [4, {}, 0, 4],
  [4, { appetite: { dollars: 35 } }, 0, 2],
  [4, { appetite: { dollars: 25 } }, 0, 1],
  [4, { appetite: { dollars: 5 } }, 0, 1],
  ['auto', {}, 0, 2],
  ['auto', { closed: ['P1', 'P2', 'P3'] }, 0, 4],
  ['auto', { closed: ['P1', 'P2', 'P3'] }, 1, 3],
])('--jobs %s with %j and %i stuck allows %i', (jobs, used, stuck, allowed) => {
  expect(jobsAllowed(settings({ jobs }), usage(used), stuck)).toBe(allowed);
});

describe('the schedule', () => {
  const phase = (label: string, more = {}) => ({ label, step: { do: 'slice' }, files: [], isNew: true, ...more });
  const ready = { step: { do: 'nothing' }, isNew: false };
  test.each([
    ['a child waits for its parent', [phase('P1'), phase('P2', { parent: 'P1' }), phase('P3')], {}, 'P1 P3'],
    [
      'and for a fix two below',
      [phase('P1', { isNew: false }), phase('P2', { ...ready, parent: 'P1' }), phase('P3', { parent: 'P2' })],
      {},
      'P1',
    ],
    [
      'and for a parent whose step is still going',
      [phase('P1', ready), phase('P2', { parent: 'P1' })],
      { busy: new Set(['P1']) },
      '',
    ],
    [
      'a stuck phase holds up only its own',
      [phase('P1'), phase('P2', { parent: 'P1' }), phase('P3')],
      { stuck: new Set(['P1']), jobs: 1 },
      'P3',
    ],
    ['a repair goes before a new phase', [phase('P1'), phase('P2', { isNew: false })], { jobs: 1 }, 'P2'],
    [
      'new work waits for a repair of its files',
      [phase('P1', { files: ['src/a.js'] }), phase('P2', { isNew: false, files: ['src/'] })],
      {},
      'P2',
    ],
    [
      'a path that is no pattern overlaps itself',
      [phase('P1', { files: ['app/(a)/[id].js'] }), phase('P2', { files: ['app/(a)/[id].js'] })],
      {},
      'P1',
    ],
    [
      'a pattern overlaps a file under way',
      [phase('P1', { files: ['src/a.js'] }), phase('P2', { files: ['src/'] })],
      {},
      'P1',
    ],
    [
      'files that overlap take turns',
      [
        phase('P1', { files: ['src/'] }),
        phase('P2', { files: ['src/a.js'] }),
        phase('P3', { files: ['*.md'] }),
        phase('P4', { files: ['a.md'] }),
      ],
      {},
      'P1 P3',
    ],
  ])('%s', (_, phases, capacity, expected) => {
    const chosen = schedule(phases, { busy: new Set(), stuck: new Set(), jobs: 4, ...capacity });
    expect(chosen.map(({ label }) => label).join(' ')).toBe(expected);
  });
});

test.each([
  [{ ultracode: true }, 'judge', {}, 'fable'],
  [{ ultracode: true }, 'judge', { limits: { seven_day: { usedPct: 49 } } }, 'fable'],
  [{ ultracode: true }, 'judge', { limits: { seven_day: { usedPct: 10 }, seven_day_fable: { usedPct: 50 } } }, 'opus'],
  [{}, 'judge', {}, 'opus'],
  [{ ultracode: true }, 'judge', { modelsLacking: ['fable'] }, 'opus'],
  [{ tier: 'pro' }, 'judge', { modelsLacking: ['opus'] }, 'default'],
  [{ codex: true }, 'judge', { catchUp: true }, 'codex'],
  [{ codex: true }, 'critique', { catchUp: true, codexDown: true }, 'fable'],
  [{ codex: true, roles: { review_fallback: 'sonnet low' } }, 'judge', { codexDown: true }, 'sonnet'],
])('with %j, the %s and %j is on %s', (config, job, circumstances, model) => {
  expect(chooseReviewer(parseConfig(config).config, job, { limits: {}, ...circumstances }).role.model).toBe(model);
});

test.each([
  [{}, 'pass'],
  [{ verdict: 'block' }, 'block'],
  [{ done_when_met: false }, 'block'],
  [{ findings: [{ file: 'a', line: 1, problem: 'p', proof: 'q' }] }, 'block'],
  [{ verdict: 'PASS' }, undefined],
  [{ findings: undefined }, undefined],
])('a judge’s answer with %j is %s', (change, kind) => {
  expect(readVerdict({ verdict: 'pass', done_when_met: true, findings: [], summary: '', ...change })?.kind).toBe(kind);
});
