// Plays one schedule from its first pull request to its last merge, and throws at the first broken promise.
import { stringify } from 'yaml';
import { startGitHub } from '../../rig/github/github.ts';
import { createOracle } from './oracle.ts';
import { auditedAction } from './runs.ts';
import { createTeam } from './team.ts';

/** A run that ends unsettled dispatches itself again, this many times at most. */
const mostRepeats = 3;
const STARTER = 'name: test\non:\n  pull_request:\n    branches: [main]\njobs:\n  test: {}\n';

export async function play({ repository, pulls, runs }, { sandbox, git, objects, tally }) {
  let clock = Date.UTC(2026, 0, 1);
  const tick = () => {
    clock += repository.secondsPerStep * 1000;
  };
  const { methods, rules, judge, native, token, starter, ...settings } = repository;
  const options = { ...settings, mergeMethods: methods, collaborators: { triager: 'TRIAGE' }, rateLimit: 1e9 };
  const github = await startGitHub(sandbox, { ...options, git, listen: false, now: () => clock });
  github.commit('main', { '.github/yah.yml': stringify({ auto_merge: true, authors: ['owner'], judge }) });
  github.commit('main', { 'shared.txt': 'Nobody\n', ...(starter && { '.github/workflows/test.yml': STARTER }) });
  if (rules) github.ruleset('main', rules);

  const team = createTeam(github, repository);
  const oracle = createOracle(github, team, repository, tally);
  const story = [];
  const make = (move) => {
    tick();
    story.push(JSON.stringify(move));
    team.make(move);
  };
  function stopAtFault(found) {
    if (found.length > 0) throw new Error(`${found.join('\n')}\n\nafter:\n${story.join('\n')}`);
  }

  const runAction = auditedAction({
    github,
    objects,
    token,
    team,
    oracle,
    story,
    tally,
    tick,
    make,
    stopAtFault,
  });

  async function runCalmly() {
    for (let repeat = 0; repeat <= mostRepeats && (await runAction()).unsettled; repeat++);
    stopAtFault(oracle.faultsAtRest());
  }

  /** People clear whatever holds each pull request that could land next. False when there is none. */
  function clearTheWay() {
    const next = team.work.filter(
      (item) => github.pull(item.number).state === 'OPEN' && github.pull(item.number).base === 'main',
    );
    for (const item of next) {
      const ask = (move, details = {}) => make({ move, pull: team.work.indexOf(item), ...details });
      const { labels, draft } = github.pull(item.number);
      if (labels.includes('yah:hold')) ask('toggleLabel', { name: 'yah:hold', by: 'writer' });
      if (draft) ask('toggleDraft');
      if (item.labelledBy === 'triager') ask('toggleLabel', { name: 'yah:auto-merge', by: 'writer' });
      if (item.kind !== 'phase' && !item.labelledBy) ask('toggleLabel', { name: 'yah:auto-merge', by: 'writer' });
      if (item.objectors.size > 0) ask('review', { state: 'APPROVED', by: 'writer' });
      ask('forcePush');
      ask('finish', { judged: true });
    }
    return next.length > 0;
  }

  for (const { below, kind, touches, finished, flaw } of pulls) {
    tick();
    const item = team.open(team.work.at(-1 - below), kind, touches);
    story.push(
      `#${item.number} opens on ${item.parent?.branch ?? 'main'}: ${kind}, ${touches ?? 'apart'}${finished ? ', finished' : ''}`,
    );
    if (finished) team.moves.finish(item);
    if (flaw) make({ ...flaw, pull: team.work.length - 1 });
  }
  const chain = team.work.filter((_, at) =>
    team.work.slice(0, at + 1).every((item, each) => item.parent === team.work[each - 1]),
  );
  if (native && !settings.enterprise && chain.length > 1) github.stack(chain.map(({ number }) => number));
  for (const { before, ...run } of runs) {
    for (const move of before) make(move);
    await runAction(run);
  }
  await runCalmly();
  for (let round = 0; round < team.work.length && clearTheWay(); round++) await runCalmly();
  stopAtFault(clearTheWay() ? ['a pull request on the trunk never landed'] : []);
  await github.close();
}
