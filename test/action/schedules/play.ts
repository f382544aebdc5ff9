// Plays one schedule against the real `reconcile`, and throws at the first broken promise.
import { stringify } from 'yaml';
import { connectGitHub } from '../../../action/src/github/client.ts';
import { GitHubError } from '../../../action/src/github/errors.ts';
import { reconcile } from '../../../action/src/reconcile.ts';
import { startGitHub } from '../../rig/github/github.ts';
import { createOracle } from './oracle.ts';
import { createTeam } from './team.ts';
import { takeTurns } from './turns.ts';

const mostRequestsInARun = 150;
/** A run that ends unsettled dispatches itself again, this many times at most. */
const mostRepeats = 3;

export async function play(sandbox, { repository, pulls, runs }, tally) {
  let clock = Date.UTC(2026, 0, 1);
  const tick = () => {
    clock += repository.secondsPerStep * 1000;
  };
  const { methods, rules, judge, native, ...settings } = repository;
  const options = { ...settings, mergeMethods: methods, collaborators: { triager: 'TRIAGE' }, rateLimit: 1e9 };
  const github = await startGitHub(sandbox, { ...options, listen: false, now: () => clock });
  github.commit('main', { '.github/yah.yml': stringify({ auto_merge: true, authors: ['owner'], judge }) });
  if (rules) github.ruleset('main', rules);

  const team = createTeam(github, repository);
  const oracle = createOracle(github, team, repository);
  const [story, faults] = [[], []];
  const make = (move) => {
    tick();
    story.push(JSON.stringify(move));
    team.make(move);
  };
  function stopAtFault(more = []) {
    const found = [...faults, ...more];
    if (found.length > 0) throw new Error(`${found.join('\n')}\n\nafter:\n${story.join('\n')}`);
  }

  const look = () =>
    new Map(
      team.work.map((item) => {
        const { state, headOid, body } = github.pull(item.number);
        const lines = item.lines.filter((line) => body.includes(line));
        return [item, { state, headOid, lines, objections: oracle.objectionsTo(item) }];
      }),
    );

  /** Holds what one request did against what its run had last been shown. */
  function audit(run, request, before) {
    for (const [item, now] of look()) {
      const [earlier, read] = [before.get(item), run.lastRead?.get(item)];
      if (now.state === 'MERGED' && earlier.state !== 'MERGED') {
        tally.merges += 1;
        const objections = read?.objections ?? ['the run had not read it'];
        if (read && read.headOid !== now.headOid)
          faults.push(`#${item.number} was merged at a head that had not been read`);
        faults.push(...objections.map((objection) => `#${item.number} was merged although ${objection}`));
      }
      const lost = read?.lines.filter((line) => earlier.lines.includes(line) && !now.lines.includes(line)) ?? [];
      faults.push(...lost.map((line) => `#${item.number} lost its author's "${line}"`));
    }
    if (request.write) faults.push(...oracle.lostFiles().map((path) => `no branch holds ${path} any more`));
  }

  async function send(run, disturbances, address, init) {
    // A process that has died can change nothing more, which is all that GitHub sees of a crash.
    if (run.dead) return Response.json({ message: 'Bad credentials' }, { status: 401 });
    for (const { move, fault, times, ...details } of disturbances) {
      if (move) make({ move, ...details });
      if (fault) github.fail({ with: fault, times });
    }
    tick();
    const before = look();
    try {
      return await github.fetch(address, init);
    } finally {
      const request = github.requests.at(-1);
      const what = request.query
        ? request.write
          ? request.fields.join(', ')
          : 'read'
        : `${request.method} ${request.path}`;
      story.push(`  run ${run.id}: ${what} ${request.fault ?? request.errors?.[0].message ?? ''}`.trimEnd());
      if (request.write) audit(run, request, before);
      else if (request.query && !request.fault) run.lastRead = before;
      if (++run.requests === mostRequestsInARun) faults.push(`a run made ${mostRequestsInARun} requests`);
      run.dead = faults.length > 0 || disturbances.some(({ crash }) => crash);
      if (run.dead) story.push(`  run ${run.id} dies`);
      tally.requests += 1;
      tally.faults += request.fault ? 1 : 0;
      tally.crashes += run.dead ? 1 : 0;
    }
  }

  async function runAction({ during = [], turns = [] } = {}) {
    const ids = turns.length > 0 ? [0, 1] : [0];
    const { inTurn, leave } = takeTurns(ids.length, turns);
    const waiting = during.map(({ at, happens }) => ({ ...at, happens }));
    function dueAt(address, { method, body }) {
      const write = method === 'PUT' || body?.includes('"query":"mutation') ? `${address} ${body}` : '';
      return waiting.filter((each) => write.includes(each.on) && each.skip-- === 0).map(({ happens }) => happens);
    }
    story.push(ids.length > 1 ? 'two runs start' : 'a run starts');
    const outcomes = await Promise.all(
      ids.map((id) => {
        const run = { id, requests: 0 };
        const fetch = (address, init) =>
          inTurn(id, () => send(run, run.dead ? [] : dueAt(address, init), address, init));
        const client = connectGitHub({
          token: github.tokens.actions,
          apiUrl: github.url,
          owner: 'acme',
          repo: 'shop',
          fetch,
          secondMs: 0,
        });
        return reconcile(client, { clock: github.now })
          .catch((error) => {
            if (!(error instanceof GitHubError) || during.length === 0) faults.push(`a run threw ${error.stack}`);
          })
          .finally(() => leave(id));
      }),
    );
    github.heal();
    stopAtFault();
    return outcomes[0];
  }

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
      ask('restack');
      ask('finish', { judged: true });
    }
    return next.length > 0;
  }

  for (const { below, kind, finished, flaw } of pulls) {
    tick();
    const item = team.open(team.work.at(-1 - below), kind);
    story.push(`#${item.number} opens on ${item.parent?.branch ?? 'main'}: ${kind}${finished ? ', finished' : ''}`);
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
