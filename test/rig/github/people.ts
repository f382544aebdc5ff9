// What people and their CI do, each under GitHub's rules and with the events that follow.
import { dispatchWorkflow } from './actions/workflows.ts';
import { writeCommit } from './git/commits.ts';
import { editTree, mergeTrees } from './git/trees.ts';
import { actionsLogin } from './model/access.ts';
import { moveBranch, updateBranches } from './model/branches.ts';
import {
  finishCheck,
  finishSuite,
  latestChecks,
  openSuite,
  postStatus,
  reopenSuite,
  startCheck,
  suitesOn,
} from './model/checks.ts';
import {
  addComment,
  addReview,
  deleteComment,
  dismissReview,
  editComment,
  openIssue,
  replyInThread,
  setLabel,
} from './model/discussion.ts';
import { refuse } from './model/errors.ts';
import { mergePull } from './model/merging.ts';
import { closePull, createStack, editPull, moveHead, openPull, reopenPull, setDraft } from './model/pulls.ts';

function suiteFor(hub, ref, { workflow = 'CI', event = 'push', app = actionsLogin, path, newRun = false }) {
  const sha = hub.commit(ref);
  const file = path ?? `.github/workflows/${workflow.toLowerCase().replaceAll(' ', '-')}.yml`;
  const isSame = (suite) => suite.app === app && (!suite.run || (suite.run.path === file && suite.run.event === event));
  const branch = [...hub.branches].find(([, tip]) => tip === sha)?.[0];
  const existing = newRun ? undefined : suitesOn(hub, sha).findLast(isSame);
  return existing ?? openSuite(hub, sha, { app, name: workflow, path: file, event, branch, inputs: {} });
}

export function actingAs(hub, viewer) {
  function write(parents, tree, message) {
    const sha = writeCommit(hub.git, { tree, parents, author: hub.signature(viewer.login), message });
    hub.signed.add(sha);
    return sha;
  }
  const commitOn = (parent, files, message = `Change ${Object.keys(files)[0] ?? 'nothing'}`) =>
    write(parent ? [parent] : [], editTree(hub.git, parent, files), message);
  const forked = (branch) => hub.openPulls().find((pull) => pull.fork && `${pull.author}:${pull.head}` === branch);

  return {
    /**
     * Pushes one commit, past any branch rule; `null` deletes a file. A new branch starts at the default one.
     * `from` starts it elsewhere, which on an existing branch is a force push. A fork's branch is `<login>:<branch>`.
     */
    commit(branch: string, files = {}, { from, message } = {}) {
      const fork = forked(branch);
      const parent = from ? hub.commit(from) : (fork?.headOid ?? hub.resolve(branch) ?? hub.resolve('HEAD'));
      const sha = commitOn(parent, files, message);
      if (fork) moveHead(hub, viewer, fork, sha);
      else moveBranch(hub, viewer, branch, sha);
      return sha;
    },
    /** With `resolved`, the result is the branch's own files with those edits. */
    mergeInto(branch: string, other: string, resolved?) {
      const parents = [hub.commit(branch), hub.commit(other)];
      const tree =
        (resolved ? editTree(hub.git, parents[0], resolved) : mergeTrees(hub.git, ...parents)) ??
        refuse(409, 'Merge conflict');
      const sha = write(parents, tree, `Merge ${other} into ${branch}`);
      moveBranch(hub, viewer, branch, sha);
      return sha;
    },
    setBranch: (branch: string, ref: string) => moveBranch(hub, viewer, branch, hub.commit(ref)),
    deleteBranch: (branch: string) => updateBranches(hub, viewer, [{ branch }]),

    /** With `fork`, the head is one commit of `files` on the base, in the author's fork. */
    open({
      head,
      base = hub.defaultBranch,
      title = `Add ${head}`,
      body,
      draft,
      fork,
      files = { 'fork.txt': `${head}\n` },
    }) {
      const headOid = fork ? commitOn(hub.commit(base), files) : undefined;
      return openPull(hub, viewer, { head, base, title, body, draft, fork, headOid }).number;
    },
    edit: (number: number, changes) => editPull(hub, viewer, hub.pull(number), changes),
    ready: (number: number) => setDraft(hub, viewer, hub.pull(number), false),
    draft: (number: number) => setDraft(hub, viewer, hub.pull(number), true),
    closePull: (number: number) => closePull(hub, viewer, hub.pull(number)),
    reopen: (number: number) => reopenPull(hub, viewer, hub.pull(number)),
    merge: (number: number, method = 'merge') => mergePull(hub, viewer, hub.pull(number), { method }).mergeCommit,
    stack: (numbers: number[]) => createStack(hub, viewer, numbers.map(hub.pull)),

    review: (number: number, state: string, details?) => addReview(hub, viewer, hub.pull(number), state, details),
    /** Raises no event that can start a workflow. */
    resolveThreads(number: number) {
      for (const thread of hub.pull(number).threads) thread.isResolved = true;
    },
    reply: (thread, body: string) => replyInThread(hub, viewer, thread, body),
    hide: (remark) => Object.assign(remark, { isHidden: true }),
    dismiss: (review) => dismissReview(hub, viewer, review),
    comment: (number: number, body: string) => addComment(hub, viewer, hub.item(number), body),
    editComment: (comment, body: string) => editComment(hub, viewer, comment, body),
    deleteComment: (comment) => deleteComment(hub, viewer, comment),
    label: (number: number, name: string) => setLabel(hub, viewer, hub.item(number), name, true),
    unlabel: (number: number, name: string) => setLabel(hub, viewer, hub.item(number), name, false),
    openIssue: (issue) => openIssue(hub, viewer, issue).number,

    status: (ref: string, context: string, state: string, description?: string) =>
      postStatus(hub, viewer, hub.commit(ref), { context, state, description }),
    /**
     * Reports a job of a workflow, or of a third party's `app`, without running it. The same name again finishes the
     * job, or is a re-run. `newRun` starts another run of the workflow beside the last.
     */
    check(ref: string, name: string, result = 'success', { log = '', ...where } = {}) {
      const suite = suiteFor(hub, ref, where);
      const last = latestChecks(suite).find((check) => check.name === name);
      if (last?.status === 'completed') reopenSuite(suite);
      const check = last && last.status !== 'completed' ? last : startCheck(hub, suite, name);
      check.log = log;
      if (result === 'pending') return check;
      finishCheck(hub, check, result);
      if (latestChecks(suite).every(({ status }) => status === 'completed')) finishSuite(hub, suite);
      return check;
    },
    /** A suite with no jobs: still queued, or ended with `conclusion`. */
    suite(ref: string, { conclusion, status = 'queued', ...where } = {}) {
      const suite = Object.assign(suiteFor(hub, ref, where), { status });
      if (conclusion) finishSuite(hub, suite, conclusion);
      return suite;
    },
    dispatch: (file: string, inputs = {}, ref = hub.defaultBranch) =>
      dispatchWorkflow(hub, viewer, file, { ref, inputs }),
  };
}
