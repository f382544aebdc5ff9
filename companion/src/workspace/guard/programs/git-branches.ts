// Which branch a later push would send: the one on disk, as changed by the command's earlier steps.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readIfPresent } from '../../../base/files/read.ts';
import { type Checkout, currentBranch, findCheckout } from '../../../base/git/checkout.ts';
import { hasBranch } from '../../../base/git/trunk.ts';
import { type Program, type ProgramCall, readOptions, runsUnseen } from '../shell/call.ts';
import { isKnown, OPAQUE, UNKNOWN } from '../shell/unknown.ts';
import { failed, note, pathIn, print, succeeded, variable, type World } from '../shell/world.ts';

const DETACHED = '';

/** The working tree that git would use. It has no `checkout` if this command has yet to make it. */
export function repositoryIn(
  world: World,
  start = pathIn(world, variable(world, 'GIT_DIR') || '.'),
): { root: string; checkout?: Checkout } {
  if (!isKnown(start)) return { root: UNKNOWN };
  // The git folder of a linked working tree says where that is.
  if (existsSync(join(start, 'commondir')))
    return repositoryIn(world, dirname(readIfPresent(join(start, 'gitdir'))?.trim() ?? UNKNOWN));
  const checkout = findCheckout(start);
  if (world.get(`head ${start}`) !== undefined) return { root: start, checkout };
  if (existsSync(start) || dirname(start) === start) return { root: checkout?.root ?? UNKNOWN, checkout };
  return repositoryIn(world, dirname(start));
}

/** The checked-out branch, DETACHED or UNKNOWN. */
export function headOf(world: World): string {
  const { root, checkout } = repositoryIn(world);
  return world.get(`head ${root}`) ?? (checkout ? (currentBranch(checkout) ?? DETACHED) : UNKNOWN);
}

/** The branch that `git switch -` goes to. */
function previousHeadOf(world: World): string {
  const { root, checkout } = repositoryIn(world);
  const reflog = (checkout && readIfPresent(join(checkout.gitDir, 'logs', 'HEAD'))) ?? '';
  return (
    world.get(`previous ${root}`) ?? [...reflog.matchAll(/\tcheckout: moving from (\S+) to /g)].at(-1)?.[1] ?? UNKNOWN
  );
}

export function moveHead(world: World, branch: string): World {
  const { root } = repositoryIn(world);
  return addBranch(note(note(world, `previous ${root}`, headOf(world)), `head ${root}`, branch), branch);
}

const withoutRemote = (ref: string) => ref.replace(/^(refs\/)?(remotes\/)?[^/]+\//, '');

/** A branch that starts from a remote's gets that as its upstream. */
function addBranch(world: World, branch: string, start = ''): World {
  const added = note(world, `branch ${branch}`, 'yes');
  const tracks = !isKnown(start) || /^(origin|upstream)\//.test(start);
  return tracks ? note(added, `config branch.${branch}.merge`, withoutRemote(start)) : added;
}

function knowsBranch(world: World, branch: string): boolean {
  const { checkout } = repositoryIn(world);
  return world.get(`branch ${branch}`) === 'yes' || Boolean(checkout && hasBranch(checkout, branch));
}

const CREATES = '-b -B -c -C --create --force-create --orphan';

/** Only a switch that can be seen to work is counted on; after any other, HEAD may be on either branch. */
const switchBranch: Program = ({ name, args, world, protectedBranches }) => {
  const { operands, has, values } = readOptions(args, { valued: CREATES, abbreviated: `${CREATES} --detach --track` });
  const moveTo = (branch: string, isSure: boolean, from = world) => [
    succeeded(moveHead(from, branch)),
    ...(isSure ? [] : [failed(world)]),
  ];
  const [[target, ...more], [created]] = [operands, values(CREATES)];
  if (created !== undefined) {
    const isSure = has('-B -C --force-create') || !knowsBranch(world, created);
    return moveTo(created, isSure, has('--no-track') ? world : addBranch(world, created, target));
  }
  if (has('--detach -d')) return moveTo(DETACHED, true);
  const namesPaths =
    more.length > 0 || args[args.indexOf(target ?? '') - 1] === '--' || has('-p --patch --ours --theirs');
  if (target === undefined || /^(HEAD|@)$/.test(target) || (name === 'checkout' && namesPaths)) return [world];
  if (has('-t --track')) return moveTo(withoutRemote(target), false);
  if (target === '-' || target === '@{-1}') return moveTo(previousHeadOf(world), true);
  if (target.includes('@{')) return moveTo(UNKNOWN, false);
  if (knowsBranch(world, target) || protectedBranches.includes(target)) return moveTo(target, true);
  const isPath = /[*?]|^:|\.[a-z]+$/.test(target) || existsSync(pathIn(world, target));
  return name === 'checkout' && isPath ? [world] : moveTo(target, false);
};

const branch: Program = ({ args, world }) => {
  const options = readOptions(args, { valued: '-u --set-upstream-to', abbreviated: '--move --set-upstream-to' });
  const [[first, second], [upstream]] = [options.operands, options.values('-u --set-upstream-to')];
  if (upstream) return [addBranch(world, first ?? headOf(world), upstream)];
  if (first === undefined) return [world];
  if (!options.has('-m -M --move'))
    return [options.given.length > 0 ? world : succeeded(addBranch(world, first, second))];
  const renamesHead = second === undefined || first === headOf(world);
  return [succeeded(renamesHead ? moveHead(world, second ?? first) : addBranch(world, second))];
};

const symbolicRef: Program = ({ args, world }) => {
  const [name, target] = readOptions(args, { valued: '-m' }).operands;
  return [name === 'HEAD' && target ? moveHead(world, target.replace(/^refs\/heads\//, '')) : world];
};

const worktree: Program = ({ args, world }) => {
  const { operands, has, values } = readOptions(args, { valued: '-b -B --reason' });
  const [action, path = '', start = basename(path)] = operands;
  const [head = has('-d --detach') ? DETACHED : start] = values('-b -B');
  return [action === 'add' ? succeeded(note(world, `head ${pathIn(world, path)}`, head)) : world];
};

const clone: Program = ({ args, world }) => {
  const options = readOptions(args, { valued: '-b --branch -o --origin -c --config --depth --filter --reference -j' });
  const [url = '', path = basename(url, '.git')] = options.operands;
  return [note(world, `head ${pathIn(world, path)}`, options.values('-b --branch')[0] ?? UNKNOWN)];
};

const stash: Program = ({ args: [action, name], world }) => [
  action === 'branch' && name ? moveHead(world, name) : world,
];

export const branchCommands = {
  checkout: switchBranch,
  switch: switchBranch,
  'symbolic-ref': symbolicRef,
  branch,
  worktree,
  clone,
  stash,
};

/** The world after a git command has printed. Its output is known if it is the branch, the top folder or a commit's id. */
export function afterPrinting(call: ProgramCall): World {
  const { name, args, world } = call;
  if (world.get('output') === undefined) return world;
  const line = [name, ...args.filter((arg) => !/^(-q|--quiet|--verify)$/.test(arg)).sort()].join(' ');
  const says = (text: string) => succeeded(print(world, `${text}\n`));
  if (
    /^(branch --show-current|(rev-parse --abbrev-ref( --symbolic-full-name)?|symbolic-ref --short) (HEAD|@))$/.test(
      line,
    )
  )
    return says(headOf(world));
  if (/^(rev-parse --symbolic-full-name|symbolic-ref) (HEAD|@)$/.test(line)) return says(`refs/heads/${headOf(world)}`);
  if (line === 'rev-parse --show-toplevel') return says(repositoryIn(world).root);
  const printsCommit =
    /^(rev-parse (--short\S* )?[^-\s]\S*$|(commit-tree|merge-base|rev-list) |log .*--(format|pretty)=(t?format:)?%[Hh]( |$))/;
  return printsCommit.test(line)
    ? print(world, `${OPAQUE}\n`)
    : (runsUnseen({ ...call, name: `git ${name}` })[0] ?? world);
}
