import { ancestry, commitsBetween, contains, readCommit } from '../git/commits.ts';
import { entryAt, treeEntries } from '../git/trees.ts';
import { appId, need, roleOf } from '../model/access.ts';
import { statusesOn, suitesOn } from '../model/checks.ts';
import { NotModelled, refuse } from '../model/errors.ts';
import { webUrl } from '../model/payloads.ts';
import { rulesOn } from '../model/rules.ts';
import { rollupOf } from './checks.ts';
import { rulesIn } from './rules.ts';

export const refOf = (hub, name: string) =>
  hub.branches.has(name) ? { __typename: 'Ref', id: `Ref_${name}`, name, prefix: 'refs/heads/' } : null;

const gitObject = {
  id: ({ __typename, oid }) => `${__typename}_${oid}`,
  abbreviatedOid: ({ oid }) => oid.slice(0, 7),
  repository: (_object, _, { hub }) => hub.repository,
};

const fromCommit =
  (pick) =>
  ({ oid }, _, { hub }) =>
    pick(readCommit(hub.git, oid));
const bytesOf = (hub, blob) => hub.git.read(blob.oid).body;
const classicRule = (hub, ref) => rulesOn(hub, ref.name).find((rule) => rule.classic) ?? null;
const longestText = 512_000;

export const gitResolvers = {
  Ref: {
    target: ({ name }, _, { hub }) => hub.branches.get(name),
    repository: gitObject.repository,
    associatedPullRequests: ({ name }, { states, baseRefName }, { hub }) =>
      hub
        .pulls()
        .filter((pull) => pull.head === name && !pull.fork && (states?.includes(pull.state) ?? true))
        .filter((pull) => pull.base === (baseRefName ?? pull.base)),
    compare({ name }, { headRef }, { hub }) {
      const [base, head] = [hub.branches.get(name), hub.resolve(headRef)];
      if (!head) refuse(404, `Could not resolve head ref '${headRef}'.`);
      const commits = commitsBetween(hub.git, base, head);
      const [aheadBy, behindBy] = [commits.length, commitsBetween(hub.git, head, base).length];
      const status = aheadBy ? (behindBy ? 'DIVERGED' : 'AHEAD') : behindBy ? 'BEHIND' : 'IDENTICAL';
      return {
        id: `Comparison_${base}${head}`,
        baseTarget: base,
        headTarget: head,
        aheadBy,
        behindBy,
        status,
        commits,
      };
    },
    refUpdateRule: (ref, _, { hub }) => classicRule(hub, ref),
    branchProtectionRule(ref, _, { hub, viewer }) {
      if (viewer.permissions) refuse(403, 'Resource not accessible by integration');
      return roleOf(hub, viewer.login) === 'ADMIN' ? classicRule(hub, ref) : null;
    },
    rules: ({ name }, _, { hub }) =>
      rulesOn(hub, name)
        .filter((rule) => !rule.classic)
        .flatMap(rulesIn),
  },
  Commit: {
    ...gitObject,
    url: ({ oid }, _, { hub }) => webUrl(hub, `/commit/${oid}`),
    message: fromCommit(({ message }) => message),
    messageHeadline: fromCommit(({ message }) => message.split('\n')[0]),
    messageBody: fromCommit(({ message }) => message.split('\n').slice(1).join('\n').trim()),
    author: fromCommit(({ author }) => ({ ...author, user: null })),
    authors: fromCommit(({ author }) => [{ ...author, user: null }]),
    committer: fromCommit(({ committer }) => ({ ...committer, user: null })),
    authoredDate: fromCommit(({ author }) => author.date),
    committedDate: fromCommit(({ committer }) => committer.date),
    signature: ({ oid }, _, { hub }) => (hub.signed.has(oid) ? { __typename: 'GpgSignature', isValid: true } : null),
    pushedDate: () => null,
    parents: fromCommit(({ parents }) => parents),
    tree: fromCommit(({ tree }) => tree),
    history({ oid }, { path, author, since, until }, { hub }) {
      if (path || author || since || until) throw new NotModelled('filters on Commit.history');
      return [...ancestry(hub.git, oid)].reverse();
    },
    file({ oid }, { path }, { hub }) {
      const entry = entryAt(hub.git, oid, path) ?? refuse(404, `Could not resolve file for path '${path}'.`);
      return { ...entry, path };
    },
    associatedPullRequests: ({ oid }, _, { hub }) =>
      hub
        .pulls()
        .filter(
          (pull) =>
            pull.mergeCommit === oid ||
            (pull.state !== 'CLOSED' && contains(hub.git, pull.headOid, oid) && !contains(hub.git, pull.baseOid, oid)),
        ),
    status({ oid }, _, { hub, viewer }) {
      need(hub, viewer, 'statuses', 'read');
      const contexts = statusesOn(hub, oid);
      return contexts.length > 0 ? { id: `Status_${oid}`, commit: oid, contexts } : null;
    },
    statusCheckRollup: ({ oid }, _, context) => rollupOf(context, oid),
    checkSuites({ oid }, { filterBy }, { hub, viewer }) {
      need(hub, viewer, 'checks', 'read');
      return suitesOn(hub, oid)
        .filter(({ app }) => !filterBy?.appId || appId(app) === filterBy.appId)
        .filter(({ checks }) => !filterBy?.checkName || checks.some(({ name }) => name === filterBy.checkName));
    },
  },
  Tree: { ...gitObject, entries: ({ oid }, _, { hub }) => treeEntries(hub.git, oid) },
  TreeEntry: { object: ({ oid }) => oid, mode: ({ mode }) => Number.parseInt(mode, 8) },
  Blob: {
    ...gitObject,
    byteSize: (blob, _, { hub }) => bytesOf(hub, blob).length,
    isBinary: (blob, _, { hub }) => bytesOf(hub, blob).includes(0),
    isTruncated: (blob, _, { hub }) => bytesOf(hub, blob).length > longestText,
    text: (blob, _, { hub }) =>
      bytesOf(hub, blob).includes(0) ? null : bytesOf(hub, blob).toString('utf8', 0, longestText),
  },
};
