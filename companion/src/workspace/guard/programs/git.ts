import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../../../base/files/read.ts';
import { askGit, recordsIn } from '../../../base/git/git.ts';
import { refuseWritingGit } from '../checkout-writes.ts';
import { deny } from '../denial.ts';
import { each, type Program, type ProgramCall, readOptions, runsUnseen, splitAt, wordSet } from '../shell/call.ts';
import { isKnown, UNKNOWN } from '../shell/unknown.ts';
import { asList, itemsOf } from '../shell/words.ts';
import { assign, enter, leaveSubshell, note, variable, type World } from '../shell/world.ts';
import { afterPrinting, branchCommands, headOf, moveHead, repositoryIn } from './git-branches.ts';
import { type GitSetting, judgePush, judgeRefspec } from './git-push.ts';
import { judgeArgumentsAsCode, runInNewShell } from './launchers.ts';

const GLOBAL_OPTIONS = '-c -C --git-dir --work-tree --namespace --config-env --attr-source --super-prefix';

/** Common commands that cannot push. An alias cannot take their names, so they need no look at the config. */
const HARMLESS =
  wordSet(`add am apply archive blame cat-file check-ignore cherry cherry-pick clean commit commit-tree describe
  diff diff-files diff-index diff-tree fetch for-each-ref format-patch gc grep hash-object help init log ls-files ls-remote
  ls-tree merge merge-base mv notes pull range-diff reflog reset restore rev-list rev-parse revert rm shortlog show
  show-ref status tag update-index update-ref version`);

/** Config that sends a push somewhere other than its words say, in a config file or as `key=value`. */
const REDIRECTS_PUSHES = /upstream|tracking|matching|mirror|\bpush\s*=|\[include/i;

export const git: Program = (call) => {
  const { operands, has, values } = readOptions(call.args, { valued: GLOBAL_OPTIONS, stopsAtOperand: true });
  const [name, ...args] = operands;
  if (name === undefined || has('-h --help --version')) return runsUnseen(call);
  if (!isKnown(name)) deny('The guard cannot tell which git command this runs. Write the command out');

  // Git hands its global options on to aliases and to the commands that it runs, so they are kept as variables.
  let world = values('-C').reduce(enter, call.world);
  for (const folder of values('--git-dir')) world = assign(world, 'GIT_DIR', folder);
  const fromVariables = values('--config-env').map((each) =>
    each.replace(/(?<==).*/, (source) => variable(world, source) ?? UNKNOWN),
  );
  for (const setting of [...values('-c'), ...fromVariables])
    world = assign(world, 'git -c', (variable(world, 'git -c') ?? '') + asList([setting]));

  const inner = { ...call, name, args, world: afterPrinting({ ...call, name, args, world }) };
  const ends = HARMLESS.has(name) ? [inner.world] : (commands.get(name) ?? alias)(inner);
  // Last, since a forbidden push is the graver fault.
  const workTree = values('--work-tree').at(-1) ?? variable(world, 'GIT_WORK_TREE');
  refuseWritingGit(call, world, [...new Set([variable(world, 'GIT_DIR') || '.', workTree || '.'])], operands.join(' '));
  return leaveSubshell(ends, call.world);
};

/** Section and name are not case-sensitive, and the part between them is. */
const settingKey = (key: string) => key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());

const asSetting = ([key, value = 'true']: [string, string | undefined]): GitSetting => [settingKey(key), value];

/** The config that this command itself has set, by `git config`, variables or `-c`. The weakest is first. */
function ownSettings(world: World): GitSetting[] {
  const under = (prefix: string) =>
    [...world].flatMap(([fact, value]): GitSetting[] =>
      fact.startsWith(prefix) && value !== undefined ? [[fact.slice(prefix.length), value]] : [],
    );
  const fromVariables = under('$GIT_CONFIG_KEY_').map(([index, key]) =>
    asSetting([key, variable(world, `GIT_CONFIG_VALUE_${index}`) ?? UNKNOWN]),
  );
  const passed = itemsOf(variable(world, 'git -c') ?? '').map((each) => asSetting(splitAt(each, '=')));
  return [...under('config '), ...fromVariables, ...passed];
}

function allSettings(world: World): GitSetting[] {
  const records = recordsIn(askGit(repositoryIn(world).checkout?.root ?? '.', ['config', '--list', '-z']));
  return [...records.map((record) => asSetting(splitAt(record, '\n'))), ...ownSettings(world)];
}

/** A look at the usual config files, to spare most pushes the process that `allSettings` starts. */
function filesMayRedirect(world: World): boolean {
  const [home = '', { checkout }] = [variable(world, 'HOME'), repositoryIn(world)];
  const { GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, XDG_CONFIG_HOME } = process.env;
  // Apple's, Homebrew's and Windows' builds of git each keep the system's file in a place of their own.
  if (!GIT_CONFIG_SYSTEM && process.platform !== 'linux') return true;
  const files = [
    GIT_CONFIG_SYSTEM ?? '/etc/gitconfig',
    GIT_CONFIG_GLOBAL ?? join(home, '.gitconfig'),
    join(XDG_CONFIG_HOME ?? join(home, '.config'), 'git', 'config'),
    ...(checkout ? [join(checkout.commonDir, 'config'), join(checkout.gitDir, 'config.worktree')] : []),
  ];
  return files.some((file) => existsSync(file) && REDIRECTS_PUSHES.test(readIfPresent(file) ?? ''));
}

const push: Program = ({ args, world, protectedBranches }) => {
  const own = ownSettings(world);
  const mayBeRedirected = own.some((each) => REDIRECTS_PUSHES.test(each.join('='))) || filesMayRedirect(world);
  judgePush(args, { protectedBranches, head: headOf(world), settings: mayBeRedirected ? allSettings(world) : own });

  const replacesConfig = [...world].some(
    ([fact, value]) => value !== undefined && /^\$GIT_CONFIG_(COUNT|PARAMETERS|KEY_|VALUE_)/.test(fact),
  );
  const movesHooks = own.some(
    ([key]) => /^(core\.hookspath|include\.path)$/.test(key) || !isKnown(splitAt(key, '.')[0]),
  );
  if (replacesConfig || movesHooks)
    deny("A push may not change where git finds its hooks. Push with git's config as it is");
  return [world];
};

const subtree: Program = ({ args, world, protectedBranches }) => {
  const valued = '-P --prefix -m --message -b --branch --annotate --onto';
  const [action, , refspec = UNKNOWN] = readOptions(args, { valued }).operands;
  if (action === 'push') judgeRefspec(refspec, { protectedBranches, head: headOf(world) });
  return [world];
};

const config: Program = ({ args, world }) => {
  const { operands, given } = readOptions(args, { valued: '-f --file -t --type --default --comment' });
  const [key = '', value] = operands.slice(operands[0] === 'set' ? 1 : 0);
  const onlyReads =
    value === undefined || !key.includes('.') || given.some(({ name }) => /^--(get|unset|list)/.test(name));
  return [onlyReads ? world : note(world, `config ${settingKey(key)}`, value)];
};

const remote: Program = ({ args, world }) => {
  const { operands, has, values } = readOptions(args, { valued: '-t -m' });
  const mirrors = operands[0] === 'add' && has('--mirror') && !values('--mirror').includes('fetch');
  return [mirrors ? note(world, `config remote.${operands[1]}.mirror`, 'true') : world];
};

const rebase: Program = (call) => {
  const valued = '-x --exec --onto -s --strategy -X --strategy-option';
  const { operands, has, values } = readOptions(call.args, { valued, abbreviated: '--exec --onto' });
  for (const code of values('-x --exec')) runInNewShell(call, code);
  const branch = operands[has('--root') ? 0 : 1];
  return [branch ? moveHead(call.world, branch) : call.world];
};

/** `submodule foreach`, `bisect run` and `for-each-repo`, whose command runs where the branch is not known. */
const runsElsewhere: Program = (call) => {
  const start = call.args.findIndex((arg) => /^(foreach|run|--config)/.test(arg));
  if (start < 0) return [call.world];
  const { operands } = readOptions(call.args.slice(start + 1), { stopsAtOperand: true });
  const world = enter(call.world, UNKNOWN);
  judgeArgumentsAsCode({ ...call, world });
  call.runProgram(call.name === 'for-each-repo' ? ['git', ...operands] : operands, world);
  return [call.world];
};

function alias(call: ProgramCall): World[] {
  const expansion = allSettings(call.world).findLast(([key]) => key === `alias.${call.name.toLowerCase()}`)?.[1];
  if (expansion === undefined) return [call.world];
  const code = expansion.startsWith('!') ? expansion.slice(1) : `git ${expansion}`;
  return runInNewShell(call, call.args.length > 0 ? `${code} "$@"` : code, call.args);
}

const commands = new Map<string, Program>([
  ...Object.entries({ ...branchCommands, push, subtree, config, remote, rebase }),
  ...each('send-pack http-push', () => deny('It pushes past the guard. Use git push')),
  ...each('submodule bisect for-each-repo', runsElsewhere),
]);
