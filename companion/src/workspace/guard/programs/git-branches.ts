// The git commands that change, or print, which branch a later push would send.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { type Call, runsUnseen } from '../shell/call.ts';
import { readOptions } from '../shell/options.ts';
import { isKnown, OPAQUE, UNKNOWN } from '../shell/unknown.ts';
import { mayFail, type Outcome, pathIn, print, succeeds, type World } from '../shell/world.ts';
import {
  addBranch,
  addRepository,
  configure,
  DETACHED,
  headOf,
  knowsBranch,
  moveHead,
  previousHeadOf,
  type Repository,
} from './repository.ts';

/** `call.args` are the arguments after the command's name. */
export type GitCommand = (call: Call, repository: Repository) => Outcome;

const withoutRemote = (ref: string) => ref.replace(/^(refs\/)?(remotes\/)?[^/]+\//, '');
const says = (world: World, line: string) => succeeds(print(world, `${line}\n`));
const succeedsUnseen = (world: World) => succeeds(print(world, UNKNOWN));

function track(world: World, branch: string, upstream: string | undefined): World {
  if (!upstream || (isKnown(upstream) && !/^(origin|upstream)\//.test(upstream))) return world;
  return configure(world, `branch.${branch}.merge`, withoutRemote(upstream));
}

/** Only a switch that can be seen to work is counted on; after any other, HEAD may be on either branch. */
const switchBranch =
  (mayNamePaths: boolean): GitCommand =>
  (call, repository) => {
    const { world } = call;
    const creates = '-b -B -c -C --create --force-create --orphan';
    const options = readOptions(call.args, {
      valued: creates,
      abbreviated: '--create --force-create --orphan --detach --track',
    });
    const moveTo = (branch: string, isSure: boolean, from = world): Outcome => ({
      ok: [print(moveHead(from, repository, branch), UNKNOWN)],
      failed: isSure ? [] : [world],
    });
    const [target, ...more] = options.operands;
    const [created] = options.values(...creates.split(' '));
    if (created !== undefined) {
      const isSure = options.has('-B', '-C', '--force-create') || !knowsBranch(world, repository, created);
      return moveTo(created, isSure, options.has('--no-track') ? world : track(world, created, target));
    }
    if (options.has('--detach', '-d')) return moveTo(DETACHED, true);
    const namesPaths = more.length > 0 || options.dashesAt === 0 || options.has('-p', '--patch', '--ours', '--theirs');
    if (target === undefined || /^(HEAD|@)$/.test(target) || (mayNamePaths && namesPaths)) return runsUnseen(call);
    if (options.has('-t', '--track')) return moveTo(withoutRemote(target), false);
    if (target === '-' || target === '@{-1}') return moveTo(previousHeadOf(world, repository), true);
    if (target.includes('@{')) return moveTo(UNKNOWN, false);
    if (knowsBranch(world, repository, target) || call.protectedBranches.includes(target)) return moveTo(target, true);
    const isPath = /[*?]|^:|\.[a-z]+$/.test(target) || existsSync(pathIn(world, target, repository.cwd));
    return mayNamePaths && isPath ? runsUnseen(call) : moveTo(target, false);
  };

const branch: GitCommand = (call, repository) => {
  const { world } = call;
  const options = readOptions(call.args, {
    valued: '-u --set-upstream-to',
    abbreviated: '--move --show-current --set-upstream-to',
  });
  const [first, second] = options.operands;
  if (options.has('--show-current')) return says(world, headOf(world, repository));
  const [upstream] = options.values('-u', '--set-upstream-to');
  if (upstream) return succeedsUnseen(track(world, first ?? headOf(world, repository), upstream));
  if (first === undefined) return runsUnseen(call);
  if (options.has('-m', '-M', '--move')) {
    const renamesHead = second === undefined || first === headOf(world, repository);
    if (renamesHead) return succeedsUnseen(moveHead(world, repository, second ?? first));
    return succeedsUnseen(addBranch(world, second));
  }
  return options.given.length > 0 ? runsUnseen(call) : succeedsUnseen(track(addBranch(world, first), first, second));
};

const revParse: GitCommand = (call, repository) => {
  const { world } = call;
  const options = readOptions(call.args);
  if (options.has('--show-toplevel')) return says(world, repository.key);
  if (options.operands.length !== 1) return runsUnseen(call);
  if (!options.has('--abbrev-ref', '--symbolic-full-name', '--symbolic')) return printsCommit(call, repository);
  if (!/^(HEAD|@)$/.test(options.operands[0] ?? '') || options.has('--symbolic')) return runsUnseen(call);
  const head = headOf(world, repository);
  return says(world, head === DETACHED ? 'HEAD' : options.has('--abbrev-ref') ? head : `refs/heads/${head}`);
};

const printsCommit: GitCommand = ({ world }) => mayFail(print(world, `${OPAQUE}\n`));

const log: GitCommand = (call, repository) =>
  call.args.some((arg) => /^--(format|pretty)=(t?format:)?%[Hh]$/.test(arg))
    ? printsCommit(call, repository)
    : runsUnseen(call);

const symbolicRef: GitCommand = (call, repository) => {
  const { world } = call;
  const options = readOptions(call.args, { valued: '-m' });
  const [name, target] = options.operands;
  if (name !== 'HEAD') return runsUnseen(call);
  if (target) return succeeds(moveHead(world, repository, target.replace(/^refs\/heads\//, '')));
  const head = headOf(world, repository);
  if (head === DETACHED) return mayFail(world);
  return says(world, options.has('--short') ? head : `refs/heads/${head}`);
};

const worktree: GitCommand = (call, repository) => {
  const options = readOptions(call.args, { valued: '-b -B --reason' });
  const [action, path, start] = options.operands;
  if (action !== 'add' || path === undefined) return runsUnseen(call);
  const [head = options.has('-d', '--detach') ? DETACHED : (start ?? basename(path))] = options.values('-b', '-B');
  return succeedsUnseen(addRepository(call.world, pathIn(call.world, path, repository.cwd), head));
};

const clone: GitCommand = (call, repository) => {
  const options = readOptions(call.args, {
    valued: '-b --branch -o --origin -c --config --depth --filter --reference -j',
  });
  const [url = '', path = basename(url, '.git')] = options.operands;
  const [head = UNKNOWN] = options.values('-b', '--branch');
  return succeedsUnseen(addRepository(call.world, pathIn(call.world, path, repository.cwd), head));
};

const stash: GitCommand = (call, repository) => {
  const [action, name] = call.args;
  return action === 'branch' && name ? succeedsUnseen(moveHead(call.world, repository, name)) : runsUnseen(call);
};

export const branchCommands: Record<string, GitCommand> = {
  checkout: switchBranch(true),
  switch: switchBranch(false),
  branch,
  'rev-parse': revParse,
  'symbolic-ref': symbolicRef,
  'commit-tree': printsCommit,
  'merge-base': printsCommit,
  'rev-list': printsCommit,
  log,
  worktree,
  clone,
  stash,
};
