import { gitBytes, gitLine, gitRecords } from '../git/git.ts';
import { isEnvFile, isEnvTemplate } from './names.ts';
import type { Secrets } from './secrets.ts';

/** What each commit really adds, whatever a person's settings or the repository's attributes would hide. */
const WHOLE_LOG = [
  '--diff-merges=combined',
  '--root',
  '--no-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--no-show-signature',
];

/** What pushing `head` would publish that must stay private, or undefined. Any commit counts, not just the last. */
export async function findLeak(
  root: string,
  head: string,
  base: string,
  secrets: Secrets,
): Promise<string | undefined> {
  const unpublished = [...WHOLE_LOG, head, '--not', base, '--remotes=origin', '--'];
  const added = await gitRecords(root, ['log', '-z', '--format=', '--name-only', '--diff-filter=A', ...unpublished]);
  const file = added.find((path) => isEnvFile(path) && !isEnvTemplate(path));
  if (file) return `the file ${file}`;
  if (secrets.known.size === 0) return undefined;

  const commits = await gitBytes(root, ['log', '--patch', '--unified=0', '--text', '--format=%B', ...unpublished]);
  for (const [value, name] of secrets.known) {
    if (!commits.includes(value)) continue;
    const search = ['grep', '--count', '--fixed-strings', '-f', '-', base, '--'];
    if ((await gitLine(root, search, { input: value, accept: [1] })) === '') return `the value of ${name}`;
  }
  return undefined;
}
