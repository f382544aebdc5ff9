// A stateful stand-in for one GitHub repository. `docs/testing.md` says what it models.
//
//   const github = await startGitHub(sandbox, { ci: 'npm test' });
//   await github.adopt(repo);                   // give programs github.env, or Octokit github.url and github.fetch
//   github.commit('cart', { 'cart.js': '…' });  // see people.ts
//   github.as('writer').review(github.open({ head: 'cart' }), 'APPROVED');
//   await github.settled();
//
// Options: name, defaultBranch, enterprise, mergeMethods, deleteBranchOnMerge, collaborators ({ login: 'TRIAGE' }),
//   unknownReads   how many requests are told UNKNOWN after a head or base moves (1)
//   unknownFields  GraphQL fields that this server is too old for
//   privateApps    apps whose check suites do not show an installation's token whose they are
//   nativeStacks   false: the repository does not have them
//   hurried        the Action's pauses last a thousandth of their time
//   workflows      false: record events, but run no workflow
//   ci             a command that a workflow "CI" runs on every push, as its job "test"
//   listen         false: no server and no workflows; only `fetch` reaches it
//   git            a repository in memory, to share with other stand-ins that do not listen (see git/objects.ts)
//   freePlan       a private repository on a free plan; personal: it belongs to a person, not an organisation
//   secrets, rateLimit (points an hour), now (the clock)
import { startRunner } from './actions/runner.ts';
import { findWorkflow } from './actions/workflows.ts';
import { createApi } from './api.ts';
import { ancestry, contains, mergeBases, readCommit } from './git/commits.ts';
import { differingPaths, fileAt, filesOf } from './git/trees.ts';
import { actionsLogin, everyScope, issueToken } from './model/access.ts';
import { registerApp } from './model/apps.ts';
import { statusesOn, workflowRuns } from './model/checks.ts';
import { emit } from './model/events.ts';
import { createHub } from './model/hub.ts';
import { runQueue } from './model/merging.ts';
import { addRule } from './model/rules.ts';
import { actingAs } from './people.ts';
import { fetchFrom, listen } from './transport.ts';

function issueTokens(hub) {
  const forRails = {
    ...everyScope('read'),
    contents: 'write',
    'pull-requests': 'write',
    actions: 'write',
    issues: 'none',
  };
  return {
    owner: issueToken(hub, { login: 'owner' }),
    writer: issueToken(hub, { login: 'writer' }),
    stranger: issueToken(hub, { login: 'stranger' }),
    actions: issueToken(hub, { permissions: forRails }),
    readOnly: issueToken(hub, { permissions: everyScope('read') }),
    app: issueToken(hub, { login: 'deploy-app', permissions: everyScope('write') }),
  };
}

function views(hub) {
  return {
    pull: hub.pull,
    issue: (number: number) => hub.item(number, 'Issue'),
    tip: (branch: string) => hub.branches.get(branch),
    branches: () => [...hub.branches.keys()].sort(),
    file: (ref: string, path: string) => fileAt(hub.git, hub.commit(ref), path),
    /** The paths at which two commits differ. */
    changedPaths: (ref: string, other: string) =>
      differingPaths(filesOf(hub.git, hub.commit(ref)), filesOf(hub.git, hub.commit(other))),
    contains: (ref: string, other: string) => contains(hub.git, hub.commit(ref), hub.commit(other)),
    mergeBase: (ref: string, other: string) => mergeBases(hub.git, hub.commit(ref), hub.commit(other))[0],
    /** There are several after two branches have each merged the same commits. */
    mergeBases: (ref: string, other: string) => mergeBases(hub.git, hub.commit(ref), hub.commit(other)),
    isSigned: (ref: string) => hub.signed.has(hub.commit(ref)),
    /** Newest first: `{ oid, message, parents, author }`. */
    history: (ref: string) => [...ancestry(hub.git, hub.commit(ref))].reverse().map((oid) => readCommit(hub.git, oid)),
    /** The newest of each context: `{ context, state, description, creator }`. */
    statuses: (ref: string) => statusesOn(hub, hub.commit(ref)),
  };
}

export async function startGitHub(sandbox, { listen: listening = true, workflows = listening, ...options } = {}) {
  const hub = createHub(sandbox, { workflows, ...options });
  const api = createApi(hub);
  const server = listening ? await listen(hub, api.handle) : undefined;
  const origin = server ? `http://127.0.0.1:${server.address().port}` : 'http://stand-in.invalid';
  hub.url = hub.enterprise ? `${origin}/api/v3` : origin;
  const runner = startRunner(hub, sandbox.env);
  const tokens = issueTokens(hub);
  // A push starts its workflows even while nobody is asking anything.
  const watcher = workflows ? setInterval(api.catchUp, 25).unref() : undefined;

  const upToDate = (controls) =>
    Object.fromEntries(
      Object.entries(controls).map(([name, control]) => [
        name,
        (...given) => {
          api.catchUp();
          return control(...given);
        },
      ]),
    );
  const as = (login: string) => {
    const isInstallation = [actionsLogin, 'deploy-app', 'dependabot'].includes(login);
    return upToDate(actingAs(hub, { login, permissions: isInstallation ? everyScope('write') : undefined }));
  };
  const raiseProblems = () => {
    const [first] = hub.problems.splice(0);
    if (first) throw first;
  };

  return {
    url: hub.url,
    name: hub.name,
    env: { GITHUB_API_URL: hub.url, GITHUB_REPOSITORY: hub.name, GH_TOKEN: tokens.owner },
    fetch: fetchFrom(api.handle),
    gitDir: hub.git.dir,
    tokens,
    /** Another GITHUB_TOKEN, given `permissions`; or another person's token, given only `login`. */
    token: (holder) => issueToken(hub, holder),
    /** Login to role. Change it to grant or take away access. */
    collaborators: hub.collaborators,
    secrets: hub.secrets,
    /** Takes a manifest, as GitHub's form for a new App does. Set `isInstalled` on the App to install it. */
    registerApp: (manifest) => registerApp(hub, manifest),

    as,
    ...as('owner'),
    ...upToDate(views(hub)),
    ...api.controls,
    events: hub.events,
    get pulls() {
      api.catchUp();
      return hub.pulls();
    },
    get runs() {
      api.catchUp();
      return workflowRuns(hub);
    },

    /** Both take `{ checks, strict, approvals, linear, signed, resolvedThreads, dismissStale }`; a ruleset also `methods`, `queue` and `scanning`. */
    protect: (pattern: string, rule = {}) => addRule(hub, pattern, { ...rule, classic: true }),
    ruleset: (pattern: string, rule = {}) => addRule(hub, pattern, rule),
    disableWorkflow: (file: string) => hub.disabledWorkflows.add(findWorkflow(hub, file).path),
    rerun: runner.rerun,
    runQueue: () => runQueue(hub),
    schedule: () => emit(hub, { login: 'owner' }, 'schedule', {}),
    now: hub.now,
    advance(milliseconds: number) {
      hub.skew += milliseconds;
    },

    /** Becomes the `origin` of a sandbox's repository, and takes its branches. */
    async adopt(repo) {
      await repo.git('remote', 'add', 'origin', hub.git.dir);
      await repo.git('push', '--quiet', '--all', '--set-upstream', 'origin');
      await repo.git('remote', 'set-head', 'origin', hub.defaultBranch);
      api.catchUp();
    },
    /** Waits until no workflow runs and none is about to. */
    async settled() {
      for (api.catchUp({ thorough: true }); runner.running.size + hub.later.length > 0; api.catchUp()) {
        await Promise.all(runner.running);
      }
      raiseProblems();
    },
    /** Rejects if the stand-in was asked for something that it does not model. */
    async close() {
      clearInterval(watcher);
      await runner.stop();
      server?.close().closeAllConnections();
      raiseProblems();
    },
  };
}
