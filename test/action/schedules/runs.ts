// Runs the real `reconcile` under a schedule's disturbances, and audits each of its writes.
import { connectGitHub } from '../../../action/src/github/client.ts';
import { GitHubError } from '../../../action/src/github/errors.ts';
import { reconcile } from '../../../action/src/reconcile.ts';
import { takeTurns } from './turns.ts';

const mostRequestsInARun = 200;

function describe({ method, path, query, write, fields, fault, errors }) {
  const operation = write ? fields.join(', ') : 'read';
  return `${query ? operation : `${method} ${path}`} ${fault ?? errors?.[0].message ?? ''}`.trimEnd();
}

export function auditedAction({ github, objects, token, team, oracle, story, tally, tick, make, stopAtFault }) {
  const faults = [];

  const look = () =>
    new Map(
      team.work.map((item) => {
        const { state, headOid, body } = github.pull(item.number);
        const lines = item.lines.filter((line) => body.includes(line));
        return [item, { state, headOid, lines, trunk: github.tip('main'), objections: oracle.objectionsTo(item) }];
      }),
    );

  /** Holds what one request did against what its run had last been shown. */
  function audit(run, request, before) {
    for (const [item, now] of look()) {
      const [earlier, read] = [before.get(item), run.lastRead?.get(item)];
      if (now.state === 'MERGED' && earlier.state !== 'MERGED') {
        tally.merges += 1;
        const objections = read?.objections ?? ['the run had not read it'];
        if (read && read.headOid !== now.headOid) {
          faults.push(`#${item.number} was merged at a head that had not been read`);
        }
        faults.push(...objections.map((objection) => `#${item.number} was merged although ${objection}`));
        // Nothing pins the base of a merge, so a trunk that moved after the last read is beyond any run.
        const wrong =
          read?.trunk === earlier.trunk && read.headOid === now.headOid && github.pull(item.number).base === 'main'
            ? oracle.wrongContent(item, earlier.trunk, now.trunk)
            : [];
        faults.push(...wrong.map((fault) => `#${item.number} was merged, and ${fault}`));
      }
      if (now.headOid !== earlier.headOid && request.fields.includes('updateRefs')) {
        tally.restacks += 1;
        team.restacks.set(now.headOid, earlier.headOid);
        if (!github.contains(now.headOid, earlier.headOid)) faults.push(`#${item.number} was force pushed`);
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
      story.push(`  run ${run.id}: ${describe(request)}`);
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

  return async function runAction({ during = [], turns = [] } = {}) {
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
          token: github.tokens[token],
          apiUrl: github.url,
          owner: 'acme',
          repo: 'shop',
          fetch,
          secondMs: 0,
        });
        return reconcile(client, { clock: github.now, objects })
          .catch((error) => {
            if (!(error instanceof GitHubError) || during.length === 0) faults.push(`a run threw ${error.stack}`);
          })
          .finally(() => leave(id));
      }),
    );
    github.heal();
    stopAtFault(faults);
    return outcomes[0];
  };
}
