import { Refusal } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { type Change, parseNameStatus, readWorkingState, type WorkingState } from '../../base/git/files.ts';
import { gitLine, gitRecords } from '../../base/git/git.ts';
import { findTrunk } from '../../base/git/trunk.ts';

export const MODES = ['branch', 'worktree', 'staged'] as const;

export interface ChangeOptions {
  /** A branch, tag or commit. Default: the trunk. */
  base?: string;
  /** `branch` is all since the base, committed or not; `worktree` is what is uncommitted; `staged` is the index. */
  mode?: (typeof MODES)[number];
  /** Asks what would follow if these files changed. */
  paths?: string[];
}

export interface ChangeSet {
  /** Absent when the repository has no commit or no trunk to compare with. */
  base?: { name: string; commit: string };
  changes: Change[];
  state: WorkingState;
}

export class UnknownBase extends Refusal {}

export async function readChanges(
  checkout: Checkout,
  options: ChangeOptions,
  readState = readWorkingState,
): Promise<ChangeSet> {
  const { mode = 'branch', paths } = options;
  const sinceBase = mode === 'branch' && !paths;
  const [state, committed] = await Promise.all([
    readState(checkout).then(withoutBytecode),
    sinceBase ? readCommitted(checkout, options.base) : undefined,
  ]);
  if (sinceBase) return { base: committed?.base, changes: combine(committed?.changes ?? [], state.changes), state };

  const base = state.head === undefined ? undefined : { name: 'HEAD', commit: state.head };
  if (paths) return { base, changes: paths.map((path) => ({ path, status: 'modified' })), state };
  return { base, changes: mode === 'staged' ? await diff(checkout, ['--cached']) : combine([], state.changes), state };
}

/** Python leaves these after every run. If they counted as changes, no stored result could be reused. */
function withoutBytecode({ head, changes }: WorkingState): WorkingState {
  const isLeft = ({ path, status }: Change) => status === 'added' && /(^|\/)__pycache__\/[^/]+\.pyc$/.test(path);
  return { head, changes: changes.filter((change) => !isLeft(change)) };
}

async function readCommitted(checkout: Checkout, asked: string | undefined) {
  const trunk = asked === undefined ? await findTrunk(checkout) : undefined;
  const name = asked ?? trunk?.name;
  if (name === undefined) return undefined;
  const revision = trunk?.ref ?? (await resolve(checkout, name));
  const commit = await gitLine(checkout.root, ['merge-base', revision, 'HEAD'], { accept: [1, 128] });
  if (commit === '') {
    throw new UnknownBase(
      `HEAD shares no history with the base "${name}". In a shallow clone run git fetch --unshallow, or pass another --base.`,
    );
  }
  return { base: { name, commit }, changes: await diff(checkout, [commit, 'HEAD']) };
}

/** A CI checkout has no local branches, so a name also stands for origin's branch. */
async function resolve({ root }: Checkout, name: string): Promise<string> {
  const input = /[\r\n]/.test(name) ? '' : `${name}^{commit}\nrefs/remotes/origin/${name}^{commit}\n`;
  const commit = (await gitLine(root, ['cat-file', '--batch-check'], { input })).match(
    /^([0-9a-f]+) commit \d+$/m,
  )?.[1];
  if (!commit)
    throw new UnknownBase(`The base "${name}" is no branch, tag or commit here. Fetch it, or pass another --base.`);
  return commit;
}

async function diff({ root }: Checkout, range: string[]): Promise<Change[]> {
  return parseNameStatus(await gitRecords(root, ['diff', '--name-status', '--no-renames', '-z', ...range, '--']));
}

/** One change for each path: from the base to the working tree. */
function combine(committed: Change[], uncommitted: Change[]): Change[] {
  const byPath = new Map(committed.map((change) => [change.path, change]));
  for (const { path, status } of uncommitted) {
    const earlier = byPath.get(path)?.status;
    if (earlier === 'added' && status === 'deleted') byPath.delete(path);
    else if (earlier === 'deleted') byPath.set(path, { path, status: 'modified' });
    else byPath.set(path, { path, status: earlier === 'added' ? earlier : status });
  }
  return [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
