// All that the stand-in knows, besides the git repository. The other files in this folder change it.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createBareRepository } from '../git/objects.ts';
import { watchPushes } from '../git/refs.ts';
import { refuse } from './errors.ts';

export function createHub(sandbox, options) {
  const { name = 'acme/shop', defaultBranch = 'main', now = Date.now } = options;
  const root = options.git ? undefined : mkdtempSync(join(sandbox.root, 'github-'));
  const git = options.git ?? createBareRepository(join(root, `${name}.git`), defaultBranch, sandbox.env);
  let lastId = 1000;

  const hub = {
    mergeMethods: ['merge', 'squash', 'rebase'],
    deleteBranchOnMerge: false,
    enterprise: false,
    unknownReads: 1,
    privateApps: [],
    unknownFields: [],
    secrets: {},
    ...options,
    collaborators: { owner: 'ADMIN', writer: 'WRITE', ...options.collaborators },
    name,
    defaultBranch,
    root,
    git,
    web: options.enterprise ? 'https://github.example.invalid' : 'https://github.com',
    newPushes: watchPushes(git),

    branches: new Map(),
    /** Pull requests and issues, which share their numbers. */
    items: [],
    labels: new Map(),
    suites: [],
    statuses: [],
    rules: [],
    stacks: [],
    queue: [],
    asyncMerges: new Map(),
    disabledWorkflows: new Set(),
    apps: new Set(),
    /** The commits with a verified signature: all but those that came by a real `git push`. */
    signed: new Set(),
    registeredApps: [],
    tokens: new Map(),
    nodes: new Map(),

    events: [],
    listeners: [],
    /** Work that GitHub does in the background. It is done before the next request. */
    later: [],
    /** The stand-in's own failures, which must fail the test whatever the client makes of them. */
    problems: [],

    skew: 0,
    now: () => now() + hub.skew,
    /** GitHub's times stop at the second. */
    time: () => new Date(hub.now()).toISOString().replace(/\.\d+/, ''),
    nextId: () => ++lastId,
    /** A record that `node(id:)` can find. */
    create(__typename: string, fields) {
      const databaseId = hub.nextId();
      const [id, createdAt] = [`${__typename}_${databaseId}`, hub.time()];
      const record = { __typename, id, databaseId, createdAt, updatedAt: createdAt, ...fields };
      hub.nodes.set(id, record);
      return record;
    },
    node: (id: string) => hub.nodes.get(id) ?? refuse(404, `Could not resolve to a node with the global id of '${id}'`),
    item(number: number, type?: string) {
      const item = hub.items[number - 1];
      if (item && (!type || item.__typename === type)) return item;
      return refuse(404, `Could not resolve to a ${type ?? 'issue or pull request'} with the number of ${number}.`);
    },
    pull: (number: number) => hub.item(number, 'PullRequest'),
    pulls: () => hub.items.filter((item) => item.__typename === 'PullRequest'),
    openPulls: () => hub.pulls().filter((pull) => pull.state === 'OPEN'),
    /** The commit that a branch, a pull request's ref or a sha names. */
    resolve(ref: string) {
      const number = ref.match(/^(?:refs\/)?pull\/(\d+)\/head$/)?.[1];
      if (number) return hub.items[number - 1]?.headOid;
      const branch = ref === 'HEAD' ? defaultBranch : ref.replace(/^(refs\/)?heads\//, '');
      return hub.branches.get(branch) ?? (git.read(ref)?.type === 'commit' ? ref : undefined);
    },
    commit: (ref: string) => hub.resolve(ref) ?? refuse(422, `No commit found for SHA: ${ref}`),
    signature: (login: string) => ({ name: login, email: `${login}@users.example.invalid`, date: hub.time() }),
  };
  hub.repository = hub.create('Repository', {});
  return hub;
}
