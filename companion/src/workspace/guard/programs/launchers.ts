// Programs that run other programs, or code.

import { refuseWritingProgram } from '../checkout-writes.ts';
import { each, type Program, type ProgramCall, readOptions, runsUnseen, splitAt, wordSet } from '../shell/call.ts';
import { computed, isKnown, soundsRisky, UNKNOWN } from '../shell/unknown.ts';
import { asList } from '../shell/words.ts';
import {
  assign,
  distinct,
  enter,
  leaveSubshell,
  print,
  type World,
  withoutStatus,
  writtenFile,
} from '../shell/world.ts';

/** Follows code in a shell of its own, with `args` as `$1` and on. */
export function runInNewShell(call: ProgramCall, code: string, args: string[] = [], world = call.world): World[] {
  return leaveSubshell(call.runCode(code, assign(world, '@', asList(args))), call.world);
}

/** A script from the disk is not read. The remote helper sees what it really does. */
function scriptAt({ world, stdin }: ProgramCall, path: string): string {
  return path === '-' || path === '/dev/stdin'
    ? stdin
    : (writtenFile(world, path) ?? (isKnown(path) ? UNKNOWN : computed(path)));
}

const shell: Program = (call) => {
  const args = call.args.map((arg) => arg.replace(/^\+([a-zA-Z]+)$/, '-$1'));
  const options = readOptions(args, { valued: '-o -O --rcfile --init-file', stopsAtOperand: true });
  const [first, ...rest] = options.operands;
  if (options.has('-n')) return runsUnseen(call);
  if (options.has('-c')) {
    return runInNewShell(call, first ?? '', rest.slice(1), assign(call.world, '0', rest[0] ?? call.name));
  }
  if (options.has('-s') || first === undefined) return runInNewShell(call, call.stdin, options.operands);
  const worlds = runInNewShell(call, scriptAt(call, first), rest);
  refuseWritingProgram(call);
  return worlds;
};

/** PowerShell and cmd. Their simple commands read the same as bash's. */
const windowsShell: Program = (call) => {
  const start = call.args.findIndex((arg) => /^(-c(ommand)?|\/+[ck])$/i.test(arg));
  return start < 0 ? runsUnseen(call) : runInNewShell(call, call.args.slice(start + 1).join(' '));
};

const env: Program = (call) => {
  const options = readOptions(call.args, { valued: '-u --unset -C --chdir -S --split-string', stopsAtOperand: true });
  const words = [...options.operands];
  const isCleared = options.has('-i --ignore-environment') || (words[0] === '-' && Boolean(words.shift()));
  const unset = [...options.values('-u --unset'), ...(isCleared ? ['GIT_CONFIG_COUNT'] : [])];
  let world = unset.reduce((before, name) => assign(before, name, ''), call.world);
  world = options.values('-C --chdir').reduce(enter, world);
  while (words[0]?.includes('=')) {
    const [name, value = ''] = splitAt(words.shift() ?? '', '=');
    world = assign(world, name, value);
  }
  const [code] = options.values('-S --split-string');
  if (code !== undefined) return runInNewShell(call, `env ${code} "$@"`, words, world);
  return words.length > 0 ? leaveSubshell(call.runProgram(words, world), call.world) : runsUnseen(call);
};

const MAX_XARGS_LINES = 100;

const xargs: Program = (call) => {
  const valued = '-I -J -n -L -P -s -d -E -a --max-args --max-procs --max-chars --delimiter --arg-file';
  const options = readOptions(call.args, { valued, stopsAtOperand: true });
  const words = options.operands.length > 0 ? options.operands : ['echo'];
  const isPlain = isKnown(call.stdin) && !options.has('-0 --null -d --delimiter -a --arg-file');
  const lines = call.stdin.split('\n').filter(Boolean);
  const items = isPlain && lines.length <= MAX_XARGS_LINES ? lines : [UNKNOWN];
  const [placeholder = options.has('-i --replace') ? '{}' : undefined] = options.values('-I -J --replace');
  const commands = placeholder
    ? items.map((item) => words.map((word) => word.split(placeholder).join(item)))
    : [[...words, ...items.flatMap((item) => item.replace(/["']/g, '').split(/\s+/).filter(Boolean))]];
  return runEach(call, commands);
};

const find: Program = (call) => {
  refuseWritingProgram(call);
  const commands = call.args.flatMap((arg, index) => {
    if (!/^-(exec|ok)(dir)?$/.test(arg)) return [];
    const rest = call.args.slice(index + 1).map((word) => word.replaceAll('{}', `${call.args[0]}/${UNKNOWN}`));
    const end = rest.findIndex((word) => word === ';' || word === '+');
    return [end < 0 ? rest : rest.slice(0, end)];
  });
  return runEach(call, commands).map((world) => print(world, UNKNOWN));
};

function runEach(call: ProgramCall, commands: string[][]): World[] {
  const runNext = (worlds: World[], words: string[]) =>
    distinct(worlds.flatMap((world) => call.runProgram(words, world, UNKNOWN)).map(withoutStatus));
  return leaveSubshell(commands.reduce(runNext, [call.world]), call.world);
}

const command: Program = (call) => {
  const options = readOptions(call.args, { valued: '-a', stopsAtOperand: true });
  if (options.operands.length === 0) return [call.world];
  return call.runProgram(options.has('-v -V') ? ['which', ...options.operands] : options.operands, call.world);
};

/** Judges each argument that may be a line of shell, for programs such as `watch`, `ssh` and `trap`. */
export function judgeArgumentsAsCode(call: ProgramCall): void {
  for (const arg of call.args)
    if (/\s/.test(arg) && soundsRisky(arg)) runInNewShell(call, arg.replace(/^--?[\w-]+=/, ''));
}

const STRING = /"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`[^`]*`/g;
const BACKTICKS_RUN = wordSet('ruby perl php');
const SPAWN = /\b(?:system|exec\w*|spawn\w*|run|call|check_\w+|[pP]open|getoutput)\s*\(/;

/** Python, Node and the like. Only a process started with literal text is seen; the remote helper sees the rest. */
const interpreter: Program = (call) => {
  refuseWritingProgram(call);
  const code = call.args.every((arg) => arg.startsWith('-')) ? call.stdin : call.args.join('\n');
  if (!soundsRisky(code)) return runsUnseen(call);
  // Strings and comments are matched too, so that a call quoted in one is passed over.
  const tokens = new RegExp(`${STRING.source}|(?:#|//).*|${SPAWN.source}((?:f?(?:${STRING.source})|[\\s,[\\]])+)`, 'g');
  for (const [token, spawned = ''] of code.matchAll(tokens)) {
    const literals = BACKTICKS_RUN.has(call.name) && token.startsWith('`') ? token : spawned;
    const texts = literals.match(STRING) ?? [];
    const words = texts.map((text) => text.slice(1, -1).replace(/\$?\{[^}]*\}/g, UNKNOWN));
    if (words.length > 1) call.runProgram(words, call.world);
    else if (words[0]) runInNewShell(call, words[0]);
  }
  return runsUnseen(call);
};

export const launchers = new Map<string, Program>([
  ...each('sh bash zsh dash ash ksh mksh fish', shell),
  ...each('pwsh powershell cmd', windowsShell),
  ...each('python python3 node ruby perl php awk', interpreter),
  ...each('command builtin exec', command),
  ...each('source .', (call: ProgramCall) => call.runCode(scriptAt(call, call.args[0] ?? ''), call.world)),
  ['eval', (call) => call.runCode(call.args.join(' '), call.world)],
  ...Object.entries({ env, xargs, find }),
]);
