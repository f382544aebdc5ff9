// A tree is handled flat: a map from each path to `<mode> <oid>`.
import { mergeBases, readCommit, writeCommit } from './commits.ts';

const folderMode = '40000';

export const treeEntries = (git, tree: string) => git.once(`entries ${tree}`, () => parseTree(git.read(tree).body));

function parseTree(body: Buffer) {
  const entries = [];
  for (let at = 0; at < body.length; ) {
    const [space, end] = [body.indexOf(' ', at), body.indexOf(0, at)];
    const mode = body.toString('latin1', at, space);
    at = end + 21;
    const type = { [folderMode]: 'tree', 160000: 'commit' }[mode] ?? 'blob';
    entries.push({ mode, type, name: body.toString('utf8', space + 1, end), oid: body.toString('hex', end + 1, at) });
  }
  return entries;
}

export function flatten(git, tree: string): Map<string, string> {
  const flat = ({ mode, name, oid }) =>
    mode === folderMode
      ? [...flatten(git, oid)].map(([path, entry]) => [`${name}/${path}`, entry])
      : [[name, `${mode} ${oid}`]];
  return git.once(`tree ${tree}`, () => new Map(treeEntries(git, tree).flatMap(flat)));
}

export const filesOf = (git, commit?: string) => (commit ? flatten(git, readCommit(git, commit).tree) : new Map());

export function entryAt(git, commit: string, path: string) {
  let entry = { type: 'tree', oid: readCommit(git, commit).tree };
  for (const name of path.split('/').filter(Boolean)) {
    entry = entry?.type === 'tree' ? treeEntries(git, entry.oid).find((child) => child.name === name) : undefined;
  }
  return entry;
}

export function fileAt(git, commit: string, path: string) {
  const entry = entryAt(git, commit, path);
  return entry?.type === 'blob' ? git.read(entry.oid).body.toString() : undefined;
}

export function writeTree(git, files) {
  const entries = new Map();
  const folders = new Map();
  for (const [path, entry] of files) {
    const [name, ...rest] = path.split('/');
    if (rest.length === 0) entries.set(name, entry);
    else folders.set(name, (folders.get(name) ?? new Map()).set(rest.join('/'), entry));
  }
  // Git sorts a folder as if its name ended in a slash.
  for (const [name, inside] of folders) entries.set(`${name}/`, `${folderMode} ${writeTree(git, inside)}`);
  const parts = [...entries.keys()]
    .sort((one, other) => Buffer.compare(Buffer.from(one), Buffer.from(other)))
    .flatMap((name) => {
      const [mode, oid] = entries.get(name).split(' ');
      return [Buffer.from(`${mode} ${name.replace('/', '')}\0`), Buffer.from(oid, 'hex')];
    });
  return git.write('tree', Buffer.concat(parts));
}

/** The commit's tree with `edits` made; `null` deletes a file. */
export function editTree(git, commit: string | undefined, edits: Record<string, string | Buffer | null>) {
  const files = new Map(filesOf(git, commit));
  for (const [path, content] of Object.entries(edits)) {
    if (content === null) files.delete(path);
    else files.set(path, `100644 ${git.write('blob', Buffer.from(content))}`);
  }
  return writeTree(git, files);
}

export const differingPaths = (before, after) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path)).sort();

/** Each has `status` (added, removed, modified or renamed), `path`, `from`, and its blobs `before` and `after`. */
export function changedFiles(git, base: string | undefined, head: string) {
  const trees = [base, head].map((commit) => commit && readCommit(git, commit).tree);
  return git.once(`changes ${trees}`, () => {
    const [before, after] = [filesOf(git, base), filesOf(git, head)];
    const change = (status, path, from = path) => {
      const [older, newer] = [before.get(from), after.get(path)].map((entry) => entry?.split(' ')[1]);
      return { status, path, from, before: older, after: newer };
    };
    const changes = differingPaths(before, after).map((path) =>
      change(before.has(path) ? (after.has(path) ? 'modified' : 'removed') : 'added', path),
    );
    if (!['added', 'removed'].every((kind) => changes.some(({ status }) => status === kind))) return changes;

    const candidates = changes.flatMap(({ status, path }) => (status === 'modified' ? [] : path));
    const sides = [before, after].map((files) => treeWith(git, files, candidates));
    const listed = git.once(`renames ${sides}`, () =>
      git.run('diff-tree', '-r', '-z', '-M', '--name-status', '--diff-filter=R', ...sides),
    );
    const renames = [...listed.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)].map(([, from, to]) =>
      change('renamed', to, from),
    );
    return changes
      .filter(({ path }) => !renames.some(({ from }) => from === path))
      .map((plain) => renames.find(({ path }) => path === plain.path) ?? plain);
  });
}

export function countLines(git, { before, after }) {
  const lines = (oid) =>
    git
      .read(oid)
      ?.body.toString()
      .match(/.*\n|.+/g)?.length ?? 0;
  if (!before || !after) return { additions: lines(after), deletions: lines(before) };
  return git.once(`lines ${before} ${after}`, () => {
    const [additions, deletions] = git.run('diff', '--numstat', before, after).split('\t');
    return { additions: Number(additions) || 0, deletions: Number(deletions) || 0 };
  });
}

/** The merged tree, or undefined on a conflict. */
export function mergeTrees(git, ours: string, theirs: string) {
  const { tree, conflicts } = mergeCommits(git, ours, theirs);
  return conflicts ? undefined : tree;
}

/** `{ tree, conflicts? }`. Git itself decides whenever the two sides come near one path. */
export function mergeCommits(git, ours: string, theirs: string) {
  return git.once(`merge ${ours} ${theirs}`, () => {
    const bases = mergeBases(git, ours, theirs);
    if (bases.length !== 1) return mergeWithGit(git, ours, theirs);
    const [base, mine, other] = [bases[0], ours, theirs].map((commit) => filesOf(git, commit));
    const [changedHere, changedThere] = [differingPaths(base, mine), differingPaths(base, other)];
    const meet = (one, two) =>
      one === two
        ? !mine.has(one) || mine.get(one) !== other.get(one)
        : one.startsWith(`${two}/`) || two.startsWith(`${one}/`);
    const isShared = (path) => changedHere.some((one) => meet(one, path));
    const merged = new Map(mine);
    const take = (paths, files) => {
      for (const path of paths) {
        if (files.has(path)) merged.set(path, files.get(path));
        else merged.delete(path);
      }
    };
    take(changedThere, other);
    if (!changedThere.some(isShared)) return { tree: writeTree(git, merged) };

    // Git is shown only the paths that can matter, so that many merges become the same question. A file that is
    // gone may have been renamed, and then any change can matter.
    const changed = [...changedHere, ...changedThere];
    const isEdited = (path) => [base, mine, other].every((files) => files.has(path));
    const isAddedApart = (path) => !base.has(path) && !changed.some((near) => near !== path && meet(near, path));
    const isPlain = changed.every((path) => isEdited(path) || isAddedApart(path));
    const asked = isPlain ? changedThere.filter(isShared) : changed;
    const start = timelessCommit(git, treeWith(git, base, asked), []);
    const sides = [mine, other].map((files) => timelessCommit(git, treeWith(git, files, asked), [start]));
    const { tree, conflicts } = mergeWithGit(git, ...sides);
    take([...asked, ...flatten(git, tree).keys()], flatten(git, tree));
    return { tree: writeTree(git, merged), conflicts };
  });
}

const treeWith = (git, files, paths: string[]) =>
  writeTree(git, new Map(paths.flatMap((path) => (files.has(path) ? [[path, files.get(path)]] : []))));

function timelessCommit(git, tree: string, parents: string[]) {
  const author = { name: 'GitHub', email: 'noreply@github.com', date: '2000-01-01T00:00:00Z' };
  return writeCommit(git, { tree, parents, author, message: 'merge' });
}

function mergeWithGit(git, ours, theirs) {
  return git.once(`git merge ${ours} ${theirs}`, () => {
    const command = ['-c', 'merge.directoryRenames=false', 'merge-tree', '--write-tree', '--name-only', '-z'];
    const [tree, ...rest] = git.run(...command, ours, theirs).split('\0');
    if (!tree) throw new Error(`git could not merge ${ours} and ${theirs}.`);
    return { tree, conflicts: rest.length > 1 ? rest.slice(0, rest.indexOf('')) : undefined };
  });
}

/** Copies of `commits` on top of `onto`, merges left out, as a rebase makes them. Undefined on a conflict. */
export function replay(git, commits: string[], onto: string, committer) {
  let tip = onto;
  for (const commit of commits.map((oid) => readCommit(git, oid)).filter(({ parents }) => parents.length === 1)) {
    // The tip's tree on the commit's own parent, which makes that parent the merge base.
    const beside = writeCommit(git, { ...commit, tree: readCommit(git, tip).tree, message: 'rebase' });
    const tree = mergeTrees(git, beside, commit.oid);
    if (!tree) return undefined;
    tip = writeCommit(git, { ...commit, tree, parents: [tip], committer });
  }
  return tip;
}
