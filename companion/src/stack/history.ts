// What git's history says about commits.
import { gitLine } from '../base/git/git.ts';
import { oneLine } from '../base/text/wording.ts';

export type GitHistory = ReturnType<typeof historyOf>;

/** Questions about commits, by id. Their answers never change, so a run that asks again starts no process. */
export function historyOf(root: string) {
  const answers = new Map<string, Promise<string>>();
  const ask = (...args: string[]) => {
    const key = args.join(' ');
    const answer = answers.get(key) ?? gitLine(root, args, { accept: [1] });
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
  const known = new Map<string, { tree: string; parents: string[] }>();
  const isKnownAncestor = (ancestor: string, head: string) => {
    const line = new Set([head]);
    for (const commit of line) {
      if (commit === ancestor) return true;
      for (const parent of known.get(commit)?.parents ?? []) line.add(parent);
    }
    return false;
  };
  const mergeBase = async (a: string, b: string) =>
    isKnownAncestor(b, a) ? b : (await ask('merge-base', a, b)) || undefined;
  const treeOf = async (commit: string) => known.get(commit)?.tree ?? ask('rev-parse', `${commit}^{tree}`);
  return {
    /** Reads the commits of a whole stack at once. Most questions about them then need no process of their own. */
    async learn(tips: string[], trunkTips: string[]): Promise<void> {
      const fresh = [...new Set(tips)].filter((tip) => !known.has(tip) && !trunkTips.includes(tip));
      if (fresh.length === 0 || trunkTips.length === 0) return;
      const listed = await ask('rev-list', '--boundary', '--format=%H %T %P', ...fresh, '--not', ...trunkTips);
      for (const line of listed.match(/^[0-9a-f]{40}.*/gm) ?? []) {
        const [commit = '', tree = '', ...parents] = line.trim().split(' ');
        known.set(commit, { tree, parents });
      }
    },
    mergeBase,
    treeOf,
    async has(commit: string): Promise<boolean> {
      const args = ['rev-parse', '--quiet', '--verify', `${commit}^{commit}`];
      // A fetch can still bring one that is missing.
      return (await ask(...args)) !== '' || !answers.delete(args.join(' '));
    },
    contains: async (head: string, ancestor: string) => (await mergeBase(head, ancestor)) === ancestor,
    /** Whether `head` changes any file since it left `base`. */
    async changes(head: string, base: string): Promise<boolean> {
      const fork = await mergeBase(head, base);
      return !fork || (fork !== head && (await treeOf(fork)) !== (await treeOf(head)));
    },
    /** The commits of `head` whose change `other` does not have, under any id. */
    async notIn(head: string, other: string): Promise<string[]> {
      if (head === other) return [];
      const listed = await ask('rev-list', '--cherry-pick', '--right-only', '--no-merges', `${other}...${head}`);
      return listed.split('\n').filter(Boolean);
    },
    /** What any of `tips` has and none of `others`, each commit before its parents. */
    async between(tips: string[], others: string[]): Promise<string[]> {
      if (tips.length === 0) return [];
      return (await ask('rev-list', '--topo-order', ...new Set(tips), '--not', ...others)).split('\n').filter(Boolean);
    },
    parentsOf: async (commit: string) =>
      known.get(commit)?.parents ?? (await ask('rev-parse', `${commit}^@`)).split('\n').filter(Boolean),
    /** Without those that another of them contains. */
    newestOf: async (commits: string[]) => (await ask('merge-base', '--independent', ...commits)).split('\n'),
  };
}

const MOST_DECISIONS = 30;
/** A line that wraps goes on until a blank line, a list item or another `Key:` line. */
const DECIDED = /^(Decided|Overturned): *(\S.*(?:\r?\n(?![\w-]+: |[-*] )[ \t]*\S.*)*)/gim;

/** Without case or punctuation, which a quotation may not keep. */
const wordsOf = (text: string) =>
  `${
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(' ') ?? text
  } `;

/**
 * The choices that sessions made by themselves: the newest `Decided:` lines of the commits that `head` has and `base`
 * lacks, oldest first. An `Overturned:` line takes back the earlier ones that start with its words.
 */
export async function decidedSince(root: string, head: string, base: string): Promise<string[]> {
  const messages = await gitLine(root, ['log', '--reverse', '--no-merges', '--format=%B', head, '--not', base, '--']);
  let decided: string[] = [];
  for (const [, key = '', text = ''] of messages.matchAll(DECIDED)) {
    if (key.toLowerCase() === 'decided') decided.push(oneLine(text));
    else decided = decided.filter((each) => !wordsOf(each).startsWith(wordsOf(text)));
  }
  return [...new Set(decided)].filter((text) => !/^none\.?$/i.test(text)).slice(-MOST_DECISIONS);
}
