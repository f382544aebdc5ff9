// Answers the Action's git commands from the stand-in's objects, since starting git for each would take most of a
// schedule's time. Git itself still merges what both sides changed, runs any command that is not listed here, and is
// asked again for a share of the answers, which must be the same.
import assert from 'node:assert/strict';
import { ancestry, commitsBetween, readCommit, writeCommit } from '../../rig/github/git/commits.ts';
import { differingPaths, filesOf, flatten, mergeCommits } from '../../rig/github/git/trees.ts';

const SCRATCH = { name: 'yah', email: 'yah@example.invalid', date: '2026-01-01T00:00:00Z' };
const MERGE = '-c merge.directoryRenames=false merge-tree --write-tree --name-only -z';

/** Git needs these to make the same commits. */
export const SCRATCH_ENV = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(SCRATCH).map(([field, value]) => [`GIT_${role}_${field.toUpperCase()}`, value]),
  ),
);

const ended = (items: string[], end: string) => items.map((item) => item + end).join('');

function answersFrom(git) {
  const commit = (oid) => readCommit(git, oid);
  const treeOf = (oid) => (git.read(oid).type === 'tree' ? oid : commit(oid).tree);
  const resolve = (name) => (name.endsWith('^') ? commit(name.slice(0, -1)).parents[0] : name);
  const parentsIn = (commits) => new Set(commits.flatMap((oid) => commit(oid).parents));

  function commonAncestors(tips) {
    const shared = [...ancestry(git, tips[0])].filter((oid) => tips.every((tip) => ancestry(git, tip).has(oid)));
    const older = parentsIn(shared);
    return shared.filter((oid) => !older.has(oid));
  }

  /** The order of `--topo-order`: the newest tip first, and a commit as soon as all its children have come. */
  function inGraphOrder(tips, commits) {
    const left = new Set(commits);
    const isReady = (oid) => left.has(oid) && !parentsIn([...left]).has(oid);
    const time = (oid) => Date.parse(commit(oid).committer.date);
    const stack = tips
      .filter(isReady)
      .sort((a, b) => time(b) - time(a))
      .reverse();
    const ordered = [];
    while (stack.length > 0) {
      ordered.push(stack.pop());
      left.delete(ordered.at(-1));
      stack.push(...commit(ordered.at(-1)).parents.filter(isReady));
    }
    return ordered;
  }

  /** The files of a schedule have one line, so two patches are alike only if their blobs are. */
  function patchOf(oid) {
    const [before, after] = [filesOf(git, commit(oid).parents[0]), filesOf(git, oid)];
    return String(differingPaths(before, after).map((path) => [path, before.get(path), after.get(path)]));
  }

  function replayed(range, skipsCopies) {
    const [trunk, head] = range.split('...');
    const isPlain = (oid) => commit(oid).parents.length === 1;
    const copies = skipsCopies ? commitsBetween(git, head, trunk).filter(isPlain).map(patchOf) : [];
    const own = inGraphOrder([head], commitsBetween(git, trunk, head)).filter(isPlain);
    return ended(own.filter((oid) => !copies.includes(patchOf(oid))).reverse(), '\n');
  }

  /** By how the command starts. Each gets the other arguments, and may leave the answer to git. */
  return {
    'rev-parse': ([name]) => (name.endsWith('^{tree}') ? `${treeOf(name.slice(0, 40))}\n` : undefined),
    'commit-tree'(args) {
      const named = args.filter((_, at) => args[at - 1] === '-p');
      const parents = new Set(named.map(resolve));
      const [message, tree] = [args.at(-2), treeOf(resolve(args.at(-1).replace('^{tree}', '')))];
      return `${writeCommit(git, { tree, parents: [...parents], author: SCRATCH, message: message.trimEnd() })}\n`;
    },
    'merge-base'(args) {
      const bases = commonAncestors(args.filter((arg) => !['--octopus', '--all'].includes(arg)));
      return bases.length === 1 ? `${bases[0]}\n` : undefined;
    },
    'log -z --topo-order --no-show-signature --format=%H%n%T%n%P%n%at %B'(args) {
      const [tips, hidden] = [args.slice(0, args.indexOf('--not')), args.slice(args.indexOf('--not') + 1, -1)];
      const isShown = (oid) => !hidden.some((other) => ancestry(git, other).has(oid));
      const shown = inGraphOrder(tips, tips.flatMap((tip) => [...ancestry(git, tip)]).filter(isShown));
      const wholeMessage = (oid) => String(git.read(oid).body).replace(/^.*?\n\n/s, '');
      const entry = ({ oid, tree, parents, author }) =>
        `${oid}\n${tree}\n${parents.join(' ')}\n${Date.parse(author.date) / 1000} ${wholeMessage(oid)}`;
      return ended(shown.map(commit).map(entry), '\0');
    },
    'rev-list --reverse --topo-order --no-merges --right-only': (args) => replayed(args.at(-1), args.length > 1),
    'diff-tree -r --name-only --no-renames -z': (sides) =>
      ended(differingPaths(...sides.map((oid) => flatten(git, treeOf(oid)))), '\0'),
    [MERGE]([ours, theirs]) {
      const { tree, conflicts } = mergeCommits(git, ours, theirs);
      return ended([tree, ...(conflicts ? [...conflicts, ''] : [])], '\0');
    },
  };
}

/** A conflict's markers and messages name the commits, so only its paths are compared. */
const comparable = (args, output) =>
  args.join(' ').startsWith(MERGE) && output.includes('\0\0') ? output.slice(41, output.indexOf('\0\0')) : output;

/** The Action's `Objects`. One answer in every `checkEvery` is held against git's. */
export function objectsIn(git, { checkEvery }) {
  const answers = Object.entries(answersFrom(git));
  let count = 0;
  return {
    remote: async () => {},
    async git(args: string[]) {
      const command = args.join(' ');
      const [start, answerTo] = answers.find(([start]) => command.startsWith(`${start} `)) ?? [];
      const answer = answerTo?.(args.slice(args.findIndex((_, at) => args.slice(0, at).join(' ') === start)));
      if (answer !== undefined && ++count % checkEvery === 0) {
        assert.equal(comparable(args, answer), comparable(args, git.run(...args)), `git differs on: ${command}`);
      }
      return Buffer.from(answer ?? git.once(command, () => git.run(...args)));
    },
  };
}
