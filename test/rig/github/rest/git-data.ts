// Writing git objects through the API.
import { writeCommit } from '../git/commits.ts';
import { flatten, writeTree } from '../git/trees.ts';
import { need } from '../model/access.ts';
import { refuse } from '../model/errors.ts';

const routes = {
  'POST ~/git/blobs': ({ hub, body }) => hub.git.write('blob', Buffer.from(body.content, body.encoding ?? 'utf8')),
  'POST ~/git/trees'({ hub, body }) {
    if (body.base_tree && hub.git.read(body.base_tree)?.type !== 'tree')
      refuse(422, 'base_tree is not a valid tree oid');
    const files = new Map(body.base_tree ? flatten(hub.git, body.base_tree) : []);
    for (const { path, mode, type, sha } of body.tree) {
      if (sha === null) {
        if (!files.delete(path)) refuse(422, 'GitRPC::BadObjectState');
      } else if (type === 'commit' || hub.git.read(sha)?.type === 'blob') files.set(path, `${mode} ${sha}`);
      else refuse(422, `tree.sha ${sha} is not a valid blob`);
    }
    return writeTree(hub.git, files);
  },
  'POST ~/git/commits'({ hub, viewer, body: { message, tree, parents = [], author, committer } }) {
    if (hub.git.read(tree)?.type !== 'tree') refuse(422, 'Tree SHA does not exist');
    const commit = { tree, parents: parents.map(hub.commit), message, committer };
    const sha = writeCommit(hub.git, { ...commit, author: author ?? hub.signature(viewer.login) });
    // GitHub signs for a bot, and only if the request names no author or committer.
    if (viewer.permissions && !author && !committer) hub.signed.add(sha);
    return sha;
  },
};

export const gitDataRoutes = Object.fromEntries(
  Object.entries(routes).map(([route, write]) => [
    route,
    (asked) => {
      need(asked.hub, asked.viewer, 'contents');
      return [201, { sha: write(asked) }];
    },
  ]),
);
