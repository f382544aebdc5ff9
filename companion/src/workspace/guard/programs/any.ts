// Finds out which program a call names, through any wrappers, and follows it.

import { refuseWritingProgram } from '../checkout-writes.ts';
import { deny } from '../denial.ts';
import {
  each,
  type Program,
  type ProgramCall,
  programName,
  readOptions,
  runsUnseen,
  splitAt,
  wordSet,
} from '../shell/call.ts';
import { isKnown, SUSPECT, soundsRisky, startsUnknown, UNKNOWN } from '../shell/unknown.ts';
import { assign, enter, failed, leaveSubshell, noteWrite, succeeded, variable, type World } from '../shell/world.ts';
import { git } from './git.ts';
import { githubClients } from './github-clients.ts';
import { judgeArgumentsAsCode, launchers } from './launchers.ts';

const cd: Program = ({ name, args, world }) => {
  const [folder = (name === 'cd' && variable(world, 'HOME')) || UNKNOWN] = readOptions(args).operands;
  return [succeeded(enter(world, folder === '-' ? (variable(world, 'OLDPWD') ?? UNKNOWN) : folder))];
};

/** `export NAME=value` is an assignment like any other. A variable that is only named may now hold anything. */
const setsVariables: Program = (call) => {
  const isPlain = !call.args.some((arg) => arg.startsWith('-'));
  const world = call.args.reduce((before, arg) => {
    const [name, value] = splitAt(arg, '=');
    return /^\w+$/.test(name) ? assign(before, name, isPlain ? (value ?? UNKNOWN) : UNKNOWN) : before;
  }, call.world);
  return runsUnseen({ ...call, world });
};

const watched = new Map([...each('git hub', git), ...githubClients, ...launchers]);

/** Of the shell's own commands only `cd` is followed. Of the others, it is enough to know what they make unknown. */
const builtins = new Map<string, Program>([
  ...each('cd pushd popd', cd),
  ...each('export declare typeset local readonly unset read mapfile readarray getopts', setsVariables),
  ...each('set shift', ({ world }: ProgramCall) => [assign(world, '@', UNKNOWN)]),
  ['printf', (call) => (call.args[0] === '-v' ? setsVariables(call) : runsUnseen(call))],
]);

/** Their arguments are never a command. Any program that is not listed may be a wrapper. */
const TAKES_ONLY_DATA = wordSet(`echo printf cat which grep egrep fgrep rg ag ack sed jq yq ls cp mv rm mkdir touch diff
  wc sort cut man info tldr help type whereis whatis apropos [ : logger say yah claude codex`);
const TAKES_CODE = wordSet('watch ssh trap parallel tmux screen concurrently hyperfine');
const TAKES_CODE_OPTION = wordSet('su runuser script flock npx npm pnpm nix-shell nodemon');
const ONLY_IN_A_SHELL = wordSet('exec command builtin source . eval');
const SURE_WRAPPERS = wordSet('sudo doas timeout gtimeout nice ionice nohup setsid stdbuf time caffeinate chronic rtk');

export const anyProgram: Program = (call) => {
  const { name, args, world } = call;
  const program = builtins.get(name) ?? watched.get(name);
  if (program) return program(call);
  if (!isKnown(name)) return unknownProgram(call);
  if (/^git-(push|send-pack|http-push|subtree)$/.test(name))
    return call.runProgram(['git', name.slice(4), ...args], world);
  if (TAKES_ONLY_DATA.has(name)) return lastProgram(call);
  if (name === 'alias' && soundsRisky(args.join(' '))) return unknownProgram({ ...call, name: SUSPECT });
  if (TAKES_CODE.has(name)) judgeArgumentsAsCode(call);
  if (TAKES_CODE_OPTION.has(name)) {
    const code = args.filter((_, index) => /^(-\w*c|--(command|call|run|exec))$/.test(args[index - 1] ?? ''));
    judgeArgumentsAsCode({ ...call, args: code });
  }
  return wrapper(call);
};

/** A program that starts no other that the guard follows. */
function lastProgram(call: ProgramCall): World[] {
  const [name = call.name, ...args] = SURE_WRAPPERS.has(call.name)
    ? call.args.slice(call.args.findIndex((arg) => !/^(-|\d)/.test(arg)))
    : [call.name, ...call.args];
  refuseWritingProgram({ ...call, name: programName(name), args });
  const files = name === 'tee' ? args : [];
  return runsUnseen({ ...call, world: files.reduce((world, file) => noteWrite(world, file, call.stdin), call.world) });
}

/** `$GIT push` and `$SUDO git push`: judged as each thing that it may be. */
function unknownProgram(call: ProgramCall): World[] {
  const { name, args, world } = call;
  if (name.includes(SUSPECT)) deny('It runs generated text that may push or merge. Run those commands directly');
  if (args.includes('push')) call.runProgram(['git', ...args], world);
  if (/^(pr|api|repo)$/.test(args[0] ?? '')) call.runProgram(['gh', ...args], world);
  // The known part of `${GIT:-git}`.
  const fallback = [...name].filter(isKnown).join('');
  if (watched.has(fallback)) call.runProgram([fallback, ...args], world);
  return wrapper(call);
}

/** `timeout 60 git push`, `direnv exec . git push`: there is no end to wrappers, so the command is found by its name. */
function wrapper(call: ProgramCall): World[] {
  const { args, world } = call;
  const start = args.findIndex((arg, index) => {
    if (/^(-u|-g|--user)$/.test(args[index - 1] ?? '') || ONLY_IN_A_SHELL.has(arg)) return false;
    const name = programName(arg);
    const isProgram = name === arg || /(^|\/)(s?bin|git-core)\//.test(arg);
    return isProgram && (watched.has(name) || TAKES_ONLY_DATA.has(name));
  });
  const isSure = SURE_WRAPPERS.has(call.name);
  // `brew install git "$MORE"` runs no git command.
  if (start < 0 || (!isSure && startsUnknown(args[start + 1] ?? ''))) return lastProgram(call);

  const inner = args
    .slice(0, start)
    .map((arg) => splitAt(arg, '='))
    .reduce((before, [name, value]) => (value === undefined ? before : assign(before, name, value)), world);
  const worlds = leaveSubshell(call.runProgram(args.slice(start), inner), world);
  // It may not be a wrapper after all.
  return isSure ? worlds : [...worlds, ...lastProgram(call).map(failed)];
}
