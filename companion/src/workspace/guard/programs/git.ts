import { refuseWrite } from '../checkout-writes.ts';
import { READS } from '../git-reads.ts';
import { type Call, deny, type Program, runsUnseen, wordSet } from '../shell/call.ts';
import { readOptions, splitAt } from '../shell/options.ts';
import { isKnown, UNKNOWN } from '../shell/unknown.ts';
import { assign, mayFail, type Outcome, pathIn, print, restoring, variable, type World } from '../shell/world.ts';
import { enter } from './builtins.ts';
import { branchCommands, type GitCommand } from './git-branches.ts';
import { judgePush, judgeRefspec, REDIRECTS_PUSHES } from './git-push.ts';
import { judgeArgumentsAsCode, runInNewShell } from './launchers.ts';
import {
  configMayMatch,
  configure,
  configuredSettings,
  headOf,
  moveHead,
  type Repository,
  repositoryAt,
  type Setting,
  settingKey,
  storedSettings,
} from './repository.ts';

const GLOBAL_OPTIONS = {
  valued: '-c -C --git-dir --work-tree --namespace --config-env --attr-source --super-prefix',
  stopsAtOperand: true,
};

/** Common commands that cannot push. An alias cannot take their names, so they need no look at the config. */
const HARMLESS = wordSet(`add am apply archive blame cat-file check-ignore cherry cherry-pick clean commit describe diff
  diff-files diff-index diff-tree fetch for-each-ref format-patch gc grep hash-object help init ls-files ls-remote
  ls-tree merge mv notes pull range-diff reflog reset restore revert rm shortlog show show-ref status tag update-index
  update-ref version`);

const ONLY_READS = new RegExp(READS, 's');

// Holds the `-c` options of the git call under way, which git hands on to aliases and to the commands that they run.
const PASSED_SETTINGS = 'git -c';

export const git: Program = (call) => {
  const options = readOptions(call.args, GLOBAL_OPTIONS);
  const [name, ...args] = options.operands;
  if (name === undefined || options.has('-h', '--help', '--version')) return runsUnseen(call);
  if (!isKnown(name)) deny('The guard cannot tell which git command this runs. Write the command out');

  const fromVariables = options.values('--config-env').map((each) => {
    const [key, source = ''] = splitAt(each, '=');
    return `${key}=${variable(call.world, source) ?? UNKNOWN}`;
  });
  const passed = [...options.values('-c'), ...fromVariables].map((each) => `${each}\0`).join('');
  const world = passed
    ? assign(call.world, PASSED_SETTINGS, (variable(call.world, PASSED_SETTINGS) ?? '') + passed)
    : call.world;
  const cwd = options.values('-C').reduce((from, folder) => pathIn(world, folder, from), pathIn(world, '.'));
  const gitDir = options.values('--git-dir').at(-1) ?? variable(world, 'GIT_DIR');
  const outcome = HARMLESS.has(name)
    ? runsUnseen(call)
    : (commands.get(name) ?? aliasCommand(name))(
        { ...call, args, world },
        repositoryAt(world, cwd, gitDir ? pathIn(world, gitDir, cwd) : undefined),
      );
  // Last, since a forbidden push is the graver fault.
  if (call.checkout.length > 0 && !ONLY_READS.test(options.operands.join(' '))) {
    const workTree = options.values('--work-tree').at(-1) ?? variable(world, 'GIT_WORK_TREE');
    for (const place of new Set([gitDir || '.', workTree || '.'])) refuseWrite(call, enter(world, cwd), place);
  }
  return passed ? restoring(outcome, [PASSED_SETTINGS], call.world) : outcome;
};

/** The config that this command itself has set, by `git config`, variables or `-c`. */
function ownSettings(world: World): Setting[] {
  const fromVariables = [...world.shell].flatMap(([fact, key]): Setting[] => {
    const index = fact.match(/^\$GIT_CONFIG_KEY_(\d+)$/)?.[1];
    return index ? [[settingKey(key), variable(world, `GIT_CONFIG_VALUE_${index}`) ?? UNKNOWN]] : [];
  });
  const passed = (variable(world, PASSED_SETTINGS) ?? '')
    .split('\0')
    .filter(Boolean)
    .map((each) => splitAt(each, '='));
  return [
    ...configuredSettings(world),
    ...fromVariables,
    ...passed.map(([key, value = 'true']): Setting => [settingKey(key), value]),
  ];
}

const push: GitCommand = (call, repository) => {
  const { args, world, protectedBranches } = call;
  const own = ownSettings(world);
  const isRedirected =
    REDIRECTS_PUSHES.test(own.map((each) => each.join('=')).join('\n')) ||
    configMayMatch(world, repository, REDIRECTS_PUSHES);
  const settings = isRedirected ? [...storedSettings(repository), ...own] : own;
  judgePush(args, { protectedBranches, head: headOf(world, repository), settings });

  const replacesConfig = [...world.shell.keys()].some((fact) =>
    /^\$GIT_CONFIG_(COUNT|PARAMETERS|KEY_|VALUE_)/.test(fact),
  );
  if (
    replacesConfig ||
    own.some(([key]) => /^(core\.hookspath|include\.path)$/.test(key) || !isKnown(splitAt(key, '.')[0]))
  ) {
    deny("A push may not change where git finds its hooks. Push with git's config as it is");
  }
  return mayFail(print(world, UNKNOWN));
};

const subtree: GitCommand = (call, repository) => {
  const [action, , refspec = UNKNOWN] = readOptions(call.args, {
    valued: '-P --prefix -m --message -b --branch --annotate --onto',
  }).operands;
  if (action === 'push') judgeRefspec(refspec, { ...call, head: headOf(call.world, repository) });
  return runsUnseen(call);
};

const config: GitCommand = (call) => {
  const options = readOptions(call.args, { valued: '-f --file -t --type --default --comment' });
  const [key, value] = options.operands.slice(options.operands[0] === 'set' ? 1 : 0);
  const onlyReads = options.given.some(({ name }) => /^--(get|unset|list)/.test(name)) || !key?.includes('.');
  return key === undefined || value === undefined || onlyReads
    ? runsUnseen(call)
    : mayFail(configure(call.world, key, value));
};

const remote: GitCommand = (call) => {
  const options = readOptions(call.args, { valued: '-t -m' });
  const [action, name] = options.operands;
  const mirrors = action === 'add' && options.has('--mirror') && !options.values('--mirror').includes('fetch');
  return mirrors ? mayFail(configure(call.world, `remote.${name}.mirror`, 'true')) : runsUnseen(call);
};

const rebase: GitCommand = (call, repository) => {
  const options = readOptions(call.args, {
    valued: '-x --exec --onto -s --strategy -X --strategy-option',
    abbreviated: '--exec --onto',
  });
  for (const code of options.values('-x', '--exec')) runInNewShell(call, code);
  const branch = options.operands[options.has('--root') ? 0 : 1];
  return branch ? mayFail(moveHead(print(call.world, UNKNOWN), repository, branch)) : runsUnseen(call);
};

/** `submodule foreach`, `bisect run` and `for-each-repo`, whose command runs where the branch is not known. */
const runsElsewhere =
  (keyword: string, ...prefix: string[]): GitCommand =>
  (call) => {
    const start = call.args.findIndex((arg) => arg.startsWith(keyword));
    if (start < 0) return runsUnseen(call);
    const { operands } = readOptions(call.args.slice(start + 1), { stopsAtOperand: true });
    const world = enter(call.world, UNKNOWN);
    judgeArgumentsAsCode({ ...call, world });
    call.runProgram([...prefix, ...operands], world);
    return runsUnseen(call);
  };

const lowLevelPush: GitCommand = () => deny('It pushes past the guard. Use git push');

const commands = new Map<string, GitCommand>(
  Object.entries({
    ...branchCommands,
    push,
    'send-pack': lowLevelPush,
    'http-push': lowLevelPush,
    subtree,
    config,
    remote,
    rebase,
    submodule: runsElsewhere('foreach'),
    bisect: runsElsewhere('run'),
    'for-each-repo': runsElsewhere('--config', 'git'),
  }),
);

function aliasCommand(name: string) {
  return (call: Call, repository: Repository): Outcome => {
    const settings = [...storedSettings(repository), ...ownSettings(call.world)];
    const expansion = settings.findLast(([key]) => key === `alias.${name.toLowerCase()}`)?.[1];
    if (expansion === undefined) return runsUnseen(call);
    const code = expansion.startsWith('!') ? expansion.slice(1) : `git ${expansion}`;
    const world = enter(call.world, repository.cwd);
    return runInNewShell(call, call.args.length > 0 ? `${code} "$@"` : code, call.args, world);
  };
}
