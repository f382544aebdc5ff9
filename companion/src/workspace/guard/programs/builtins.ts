// The shell's own commands. Only `cd` is followed. Of the others, it is enough to know what they make unknown.
import { type Program, runsUnseen } from '../shell/call.ts';
import { readOptions, splitAt } from '../shell/options.ts';
import { UNKNOWN } from '../shell/unknown.ts';
import { assign, pathIn, succeeds, variable, type World } from '../shell/world.ts';

export function enter(world: World, folder: string): World {
  return assign(assign(world, 'OLDPWD', variable(world, 'PWD') ?? UNKNOWN), 'PWD', pathIn(world, folder));
}

const cd: Program = ({ name, args, world }) => {
  const [folder = (name === 'cd' && variable(world, 'HOME')) || UNKNOWN] = readOptions(args).operands;
  return succeeds(enter(world, folder === '-' ? (variable(world, 'OLDPWD') ?? UNKNOWN) : folder));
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

const setsParameters: Program = (call) => runsUnseen({ ...call, world: assign(call.world, '@', UNKNOWN) });

export const each = (names: string, program: Program) =>
  Object.fromEntries(names.split(' ').map((name) => [name, program]));

export const builtins: Record<string, Program> = {
  ...each('cd pushd popd', cd),
  ...each('export declare typeset local readonly unset read mapfile readarray getopts', setsVariables),
  ...each('set shift', setsParameters),
  printf: (call) => (call.args[0] === '-v' ? setsVariables(call) : runsUnseen(call)),
};
