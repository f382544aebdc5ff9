export function readCommit(git, oid: string) {
  return git.once(`commit ${oid}`, () => {
    const text = git.read(oid).body.toString();
    const end = text.indexOf('\n\n');
    const values = (key) =>
      [...text.slice(0, end).matchAll(new RegExp(`^${key} (.*)$`, 'gm'))].map((match) => match[1]);
    const person = (key) => {
      const [, name, email, seconds] = values(key)[0].match(/^(.*) <(.*)> (\d+)/);
      return { name, email, date: new Date(seconds * 1000).toISOString().replace('.000', '') };
    };
    return {
      oid,
      tree: values('tree')[0],
      parents: values('parent'),
      author: person('author'),
      committer: person('committer'),
      message: text.slice(end + 2).trimEnd(),
    };
  });
}

export function writeCommit(git, { tree, parents, author, committer = author, message }) {
  const signed = ({ name, email, date }) => `${name} <${email}> ${Math.floor(Date.parse(date) / 1000)} +0000`;
  const lines = [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${signed(author)}`,
    `committer ${signed(committer)}`,
  ];
  return git.write('commit', Buffer.from(`${lines.join('\n')}\n\n${message}\n`));
}

/** The commit and all that it descends from, parents before children. */
export function ancestry(git, oid: string): Set<string> {
  return git.once(`ancestry ${oid}`, () => {
    const found = new Set();
    const path = [oid];
    while (path.length > 0) {
      const unvisited = readCommit(git, path.at(-1)).parents.find((parent) => !found.has(parent));
      if (unvisited) path.push(unvisited);
      else found.add(path.pop());
    }
    return found;
  });
}

export const contains = (git, tip: string, oid: string) => ancestry(git, tip).has(oid);

/** `base..head`, oldest first. */
export const commitsBetween = (git, base: string, head: string) =>
  [...ancestry(git, head)].filter((oid) => !contains(git, base, oid));

export function mergeBases(git, one: string, other: string) {
  const shared = [...ancestry(git, one)].filter((oid) => contains(git, other, oid));
  const older = new Set(shared.flatMap((oid) => readCommit(git, oid).parents));
  return shared.filter((oid) => !older.has(oid)).reverse();
}
