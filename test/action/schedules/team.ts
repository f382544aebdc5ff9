// The people in a schedule. They keep their own notes on what they did, which is all that the oracle goes by.
import { GitHubError } from '../../rig/github/model/errors.ts';

export function createTeam(github, repository) {
  /** Each is `{ number, branch, parent, kind, edits, lines, … }`. `edits` are its own changes, by path. */
  const work = [];
  /** What has been reported on each commit: `{ jobs, phase, judge }`. */
  const reports = new Map();
  const reportsOn = (sha) => reports.get(sha) ?? reports.set(sha, { jobs: {} }).get(sha);
  const live = (item) => github.pull(item.number);
  const files = [];
  /** `unwanted` files were taken out on purpose. `late` ones were pushed to a merged branch, and are nobody's. */
  const [unwanted, late] = [new Set(), new Set()];
  /** Each commit that the Action added to a branch, and the head before it. */
  const restacks = new Map();
  /** False once people have rewritten or crossed branches, after which the Action may leave a merge to them. */
  const history = { isTidy: true };
  /** The merge commits that "Update branch" made. */
  const updates = [];
  const headOf = (item) => live(item).headOid;

  function newFile() {
    const path = `src/file-${files.length}.txt`;
    files.push(path);
    return { [path]: `${path}\n` };
  }
  const addedBy = (item) => Object.keys(item.edits).filter((path) => files.includes(path) && item.edits[path]);

  /** What each of its paths held before it first changed them. */
  function noteOverwritten({ writtenOver }, paths, before) {
    for (const path of paths) if (!writtenOver.has(path)) writtenOver.set(path, github.file(before, path));
  }

  function commitEdits(item, edits, options?) {
    if (options?.from) item.writtenOver.clear();
    noteOverwritten(item, Object.keys(edits), options?.from ?? item.branch);
    Object.assign(item.edits, edits);
    item.lastChange = github.commit(item.branch, edits, options);
    item.commits.push(item.lastChange);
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

  function open(parent, kind, touches?) {
    const label = `P${work.length + 1}`;
    const item = { label, branch: `shop/${label}`, parent, kind, lines: [`About ${label}.`], objectors: new Set() };
    const base = parent?.branch ?? 'main';
    const [inherited] = parent && touches === 'file' ? addedBy(parent).filter((path) => github.file(base, path)) : [];
    if (inherited) unwanted.add(inherited);
    Object.assign(item, { edits: {}, commits: [], landings: [], absorbed: new Set(), writtenOver: new Map() });
    const more = { ...(inherited && { [inherited]: null }), ...(touches === 'line' && { 'shared.txt': `${label}\n` }) };
    commitEdits(item, { ...newFile(), ...more }, { from: base });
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
      const file = newFile();
      if (live(item).state === 'OPEN') return commitEdits(item, file);
      if (live(item).state === 'CLOSED') return files.pop();
      late.add(files.at(-1));
      history.isTidy = false;
      return github.commit(item.branch, file, { from });
    },
    /** Its own changes, as one new commit on the base. With `drops`, one of its files gives way to another. */
    forcePush(item, { drops } = {}) {
      const { state, base, headOid } = live(item);
      if (state !== 'OPEN') return;
      history.isTidy = false;
      item.wasForcePushed = true;
      const [dropped] = drops ? addedBy(item) : [];
      if (dropped) {
        unwanted.add(dropped);
        delete item.edits[dropped];
      }
      const absorbed = [...item.absorbed].map((path) => [path, github.file(headOid, path) ?? null]);
      const edits = { ...item.edits, ...Object.fromEntries(absorbed), ...(dropped && newFile()) };
      item.absorbed.clear();
      commitEdits(item, edits, { from: base, message: `Redo ${headOid}` });
    },
    pushToTrunk: () => github.commit('main', newFile()),
    /** Takes the files that it added off the trunk again. */
    revert(item) {
      const paths = addedBy(item).filter((path) => github.file('main', path));
      if (live(item).state !== 'MERGED' || live(item).base !== 'main' || paths.length === 0) return;
      history.isTidy = false;
      for (const path of paths) unwanted.add(path);
      item.revert = { paths, sha: github.commit('main', Object.fromEntries(paths.map((path) => [path, null]))) };
    },
    pointAtTrunk(item) {
      history.isTidy = false;
      github.edit(item.number, { base: 'main' });
    },
    /** GitHub's "Update branch" button. */
    updateBranch(item) {
      const { state, base, headOid } = live(item);
      if (state !== 'OPEN' || github.contains(headOid, base)) return;
      history.isTidy = false;
      updates.push(github.mergeInto(item.branch, base));
    },
    report(item, { job, result }) {
      if (job === 'test' && repository.starter && live(item).base !== 'main') return;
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
      for (const job of new Set([
        'test',
        ...(repository.starter ? ['lint'] : []),
        ...Object.keys(reportsOn(live(item).headOid).jobs),
      ])) {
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
      moves.closePhase(item, { by: 'dependabot' });
      if (item.labelledBy) moves.toggleLabel(item, { name: 'yah:auto-merge', by: 'writer' });
      if (forged) moves.toggleLabel(item, { name: 'yah:auto-merge', by: 'triager' });
    },
    review(item, { state, by }) {
      github.as(by).review(item.number, state);
      if (by === 'stranger' || state === 'COMMENTED') return;
      item.objectors[state === 'APPROVED' ? 'delete' : 'add'](by);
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
      const into = work.find(({ branch }) => branch === live(item).base);
      const before = github.tip(live(item).base);
      const after = github.merge(item.number, repository.methods.includes(method) ? method : repository.methods[0]);
      if (into || item.parent) history.isTidy = false;
      // What a person merges into a branch is that branch's own from then on.
      const changed = into ? github.changedPaths(before, after) : [];
      for (const path of changed) {
        if (live(into).state !== 'OPEN') late.add(path);
        // A closed one may be reopened, and whoever then rewrites its branch keeps this too.
        if (live(into).state !== 'MERGED') into.absorbed.add(path);
      }
      if (into && live(into).state === 'OPEN') {
        into.lastChange = after;
        noteOverwritten(into, changed, before);
      }
      item.landings.push(after);
      if (deletes && github.tip(item.branch)) github.deleteBranch(item.branch);
    },
    toggleClosed(item) {
      const abandons = live(item).state === 'OPEN';
      github[abandons ? 'closePull' : 'reopen'](item.number);
      item.abandoned = abandons;
      history.isTidy = false;
    },
    stackOn: (item, { kind }) => work.length < 6 && github.tip(item.branch) && open(item, kind),
  };

  return {
    work,
    files,
    unwanted,
    late,
    restacks,
    updates,
    history,
    headOf,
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
