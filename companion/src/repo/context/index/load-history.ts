import { join } from 'node:path';
import { readIfPresent, statIfPresent } from '../../../base/files/read.ts';
import { type Checkout, currentBranch } from '../../../base/git/checkout.ts';
import { gitBytes, gitLine } from '../../../base/git/git.ts';
import { cachePath } from '../../cache.ts';
import { CommitIndex, commitOf, type IndexedCommit } from './history.ts';
import { readPacked, writePacked } from './packed.ts';

const NEWEST = ['--no-merges', '--max-count=2000', '--ignore-missing', 'HEAD', '--'];
const LOG = ['log', '-z', '--name-only', '--no-renames', '--no-show-signature', '--root', '--format=%x01%H%x00%B'];
// A partial clone would otherwise fetch what it lacks.
const OFFLINE = { env: { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' } };

interface HistoryLabel {
  head: string;
  /** The commits' ids, in order. One string is quicker to load than a list, and is seldom split. */
  ids: string;
}

export const historyCache = (checkout: Checkout) => cachePath(checkout, 'history.bin');

/** The recent commits of HEAD. History only refines a ranking, so where git cannot give it there is none. */
export async function loadHistory(checkout: Checkout): Promise<CommitIndex> {
  const head = headStamp(checkout);
  const stored = await readPacked<HistoryLabel>(historyCache(checkout));
  if (stored?.label.head === head) return new CommitIndex(stored.words);

  const reading = stored
    ? catchUp(checkout.root, stored.label.ids.split(' '), new CommitIndex(stored.words))
    : readLog(checkout.root, NEWEST);
  const commits = await reading.catch(() => new Map<string, IndexedCommit>());
  const history = CommitIndex.of([...commits.values()]);
  writePacked(historyCache(checkout), { head, ids: [...commits.keys()].join(' ') } satisfies HistoryLabel, [
    history.words,
  ]);
  return history;
}

async function catchUp(root: string, oldIds: string[], old: CommitIndex): Promise<Map<string, IndexedCommit>> {
  const ids = (await gitLine(root, ['rev-list', ...NEWEST], OFFLINE)).split('\n').filter(Boolean);
  const places = new Map(oldIds.map((id, place) => [id, place]));
  const missing = ids.filter((id) => !places.has(id));
  const read = missing.length > 0 ? await readLog(root, ['--no-walk', '--stdin'], missing.join('\n')) : undefined;
  const kept = (place = 0) => ({ terms: old.terms.of(place), files: old.files.of(place) });
  return new Map(ids.map((id) => [id, read?.get(id) ?? kept(places.get(id))]));
}

async function readLog(root: string, which: string[], input?: string): Promise<Map<string, IndexedCommit>> {
  const log = (await gitBytes(root, [...LOG, ...which], { ...OFFLINE, input })).toString();
  const commits = new Map<string, IndexedCommit>();
  for (const entry of `\0${log}`.split('\0\x01').slice(1)) {
    const [id = '', message = '', ...paths] = entry.split('\0');
    commits.set(id, commitOf(message, paths.map((path) => path.trimStart()).filter(Boolean)));
  }
  return commits;
}

/** Changes whenever HEAD's commit does, and costs no git process. */
function headStamp(checkout: Checkout): string {
  const { gitDir, commonDir } = checkout;
  const branch = currentBranch(checkout);
  const direct = readIfPresent(branch ? join(commonDir, 'refs', 'heads', branch) : join(gitDir, 'HEAD'));
  const tables = [join(commonDir, 'packed-refs'), join(commonDir, 'reftable'), join(gitDir, 'reftable')];
  return direct ?? [branch, ...tables.map((path) => statIfPresent(path)?.mtimeMs)].join(' ');
}
