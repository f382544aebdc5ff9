// The people in a schedule. They keep their own notes on what they did, which is all that the oracle goes by.
import { GitHubError } from '../../rig/github/model/errors.ts';

export function createTeam(github, repository) {
  /** Each is `{ number, branch, parent, kind, files, lines, … }`. */
  const work = [];
  /** What has been reported on each commit: `{ jobs, phase, judge }`. */
  const reports = new Map();
  const reportsOn = (sha) => reports.get(sha) ?? reports.set(sha, { jobs: {} }).get(sha);
  const live = (item) => github.pull(item.number);
  const files = [];

  function commitFile(branch, options?) {
    const path = `src/file-${files.length}.txt`;
    files.push(path);
    github.commit(branch, { [path]: `${path}\n` }, options);
    return path;
  }

  function recordFor(item) {
    const phases = [];
    for (let each = item; each; each = each.parent) {
      phases.unshift({
        label: each.label,
        title: each.branch,
        branch: each.branch,
        base: each.parent?.branch ?? 'main',
      });
    }
    return `<!-- yah:phase ${JSON.stringify({ v: 1, plan: 'Shop', phase: item.label, phases })} -->`;
  }

  function open(parent, kind) {
    const label = `P${work.length + 1}`;
    const item = { label, branch: `shop/${label}`, parent, kind, lines: [`About ${label}.`], objectors: new Set() };
    const base = parent?.branch ?? 'main';
    item.files = [commitFile(item.branch, { from: base })];
    const body = [...item.lines, ...(kind === 'phase' ? [recordFor(item)] : [])].join('\n\n');
    item.number = github.open({ head: item.branch, base, body });
    work.push(item);
    if (kind === 'labelled') moves.toggleLabel(item, { name: 'yah:auto-merge', by: 'writer' });
    return item;
  }

  const moves = {
    /** An agent may push to a branch whose pull request has just merged. */
    push(item) {
      const from = github.tip(item.branch) ? undefined : live(item).headOid;
      const path = commitFile(item.branch, { from });
      if (live(item).state !== 'MERGED') item.files.push(path);
    },
    /** The same files, as one new commit on the base. */
    forcePush(item) {
      const { state, base, headOid } = live(item);
      if (state !== 'OPEN') return;
      const held = files.filter((path) => github.file(headOid, path));
      github.commit(item.branch, Object.fromEntries(held.map((path) => [path, `${path}\n`])), {
        from: base,
        message: `Redo ${headOid}`,
      });
    },
    pushToTrunk: () => commitFile('main'),
    restack(item) {
      const { state, base, headOid } = live(item);
      if (state === 'OPEN' && !github.contains(headOid, base)) github.mergeInto(item.branch, base);
    },
    report(item, { job, result }) {
      github.check(live(item).headOid, job, result, { workflow: job });
      reportsOn(live(item).headOid).jobs[job] = result;
    },
    closePhase(item, { by }) {
      github.as(by).status(live(item).headOid, 'yah/phase', 'success');
      reportsOn(live(item).headOid).phase = { by };
    },
    judge(item, { state, by }) {
      const { headOid, base } = live(item);
      if (live(item).state !== 'OPEN') return;
      const mergeBase = github.mergeBase(headOid, base);
      github.as(by).status(headOid, 'yah/judge', state, `base:${mergeBase}`);
      item.lastVerdict = { state, by, mergeBase };
      reportsOn(headOid).judge = item.lastVerdict;
    },
    /** All that a commit needs: green jobs, a verdict, a closed phase and an approval. */
    finish(item, { judged = repository.judge === 'required' || item.lastVerdict } = {}) {
      for (const job of new Set(['test', ...Object.keys(reportsOn(live(item).headOid).jobs)])) {
        moves.report(item, { job, result: 'success' });
      }
      if (judged) moves.judge(item, { state: 'success', by: 'owner' });
      if (item.kind === 'phase') moves.closePhase(item, { by: 'owner' });
      if (repository.rules?.approvals) moves.review(item, { state: 'APPROVED', by: 'writer' });
    },
    fixUnjudged(item, { how }) {
      moves.judge(item, { state: 'failure', by: 'owner' });
      moves[how](item);
      moves.finish(item, { judged: false });
    },
    /** Leaves only the word of those who may not give it: an app's status and, if `forged`, a triager's label. */
    withdrawConsent(item, { forged }) {
      moves.closePhase(item, { by: 'deploy-app' });
      if (item.labelledBy) moves.toggleLabel(item, { name: 'yah:auto-merge', by: 'writer' });
      if (forged) moves.toggleLabel(item, { name: 'yah:auto-merge', by: 'triager' });
    },
    review(item, { state, by }) {
      github.as(by).review(item.number, state);
      if (by === 'stranger' || state === 'COMMENTED') return;
      item.objectors[state === 'APPROVED' ? 'delete' : 'add'](by);
      item.approved = state === 'APPROVED';
    },
    toggleLabel(item, { name, by }) {
      const present = live(item).labels.includes(name);
      github.as(by)[present ? 'unlabel' : 'label'](item.number, name);
      if (name === 'yah:auto-merge') item.labelledBy = present ? undefined : by;
    },
    toggleDraft: (item) => live(item).state === 'OPEN' && github[live(item).draft ? 'ready' : 'draft'](item.number),
    /** `dropsMap` is an edit from a page that was loaded before the map was drawn. */
    editBody(item, { dropsMap }) {
      const line = `Note ${item.lines.length}: snake_case and *stars*.`;
      const { body } = live(item);
      const kept = dropsMap ? body.replace(/<!-- yah:map -->[\s\S]*<!-- \/yah:map -->/, '') : body;
      github.edit(item.number, { body: `${line}\r\n\r\n${kept}` });
      item.lines.push(line);
    },
    deleteStatusComment: (item) => live(item).comments[0] && github.deleteComment(live(item).comments[0]),
    mergeByHand(item, { method, deletes }) {
      github.merge(item.number, repository.methods.includes(method) ? method : repository.methods[0]);
      if (deletes && github.tip(item.branch)) github.deleteBranch(item.branch);
    },
    toggleClosed(item) {
      const abandons = live(item).state === 'OPEN';
      github[abandons ? 'closePull' : 'reopen'](item.number);
      item.abandoned = abandons;
    },
    stackOn: (item, { kind }) => work.length < 6 && github.tip(item.branch) && open(item, kind),
  };

  return {
    work,
    files,
    reportsOn,
    open,
    moves,
    /** What GitHub refuses, such as merging a draft, simply does not happen. */
    make({ move, pull, ...details }) {
      try {
        moves[move](work[pull % work.length], details);
      } catch (error) {
        if (!(error instanceof GitHubError)) throw error;
      }
    },
  };
}
