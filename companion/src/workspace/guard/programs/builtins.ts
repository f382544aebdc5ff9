// The shell's own commands, and the few programs whose output the guard can work out.
import { type Call, type Program, runsUnseen } from '../shell/call.ts';
import { readOptions, splitAt } from '../shell/options.ts';
import { isKnown, OPAQUE, UNKNOWN } from '../shell/unknown.ts';
import { asList, itemsOf, withoutMarks } from '../shell/words.ts';
import {
  assign,
  mayFail,
  note,
  pathIn,
  print,
  readFile,
  succeeds,
  variable,
  type World,
  writeFile,
} from '../shell/world.ts';

export function enter(world: World, folder: string): World {
  return assign(assign(world, 'OLDPWD', variable(world, 'PWD') ?? UNKNOWN), 'PWD', pathIn(world, folder));
}

const cd: Program = ({ args, world }) => {
  const [folder = variable(world, 'HOME') ?? UNKNOWN] = readOptions(args).operands;
  return succeeds(enter(world, folder === '-' ? (variable(world, 'OLDPWD') ?? UNKNOWN) : folder));
};

const pushd: Program = (call) => {
  const stack = asList([variable(call.world, 'PWD') ?? UNKNOWN]) + (variable(call.world, 'DIRSTACK') ?? '');
  return cd({ ...call, world: assign(call.world, 'DIRSTACK', stack) });
};

const popd: Program = ({ world }) => {
  const [folder = UNKNOWN, ...rest] = itemsOf(variable(world, 'DIRSTACK') ?? '');
  return succeeds(enter(assign(world, 'DIRSTACK', asList(rest)), folder));
};

const declare: Program = ({ args, world }) => {
  const options = readOptions(args);
  return succeeds(
    options.operands.reduce((before, operand) => {
      const [name, value] = splitAt(operand, '=');
      if (options.has('-n', '-u', '-l', '-i')) return assign(before, name, UNKNOWN);
      return value === undefined ? before : assign(before, name, value);
    }, world),
  );
};

const assignAll = (world: World, names: string[], value: string) =>
  names.reduce((before, name) => assign(before, name, value), world);

const read: Program = ({ args, world }) => {
  const names = args.filter((arg) => /^\w+$/.test(arg));
  return mayFail(assignAll(world, names, UNKNOWN));
};

const set: Program = ({ args, world }) => {
  const { operands, dashesAt } = readOptions(args, { valued: '-o', stopsAtOperand: true });
  const setsParameters = dashesAt !== undefined || /^[^+]/.test(operands[0] ?? '');
  return succeeds(setsParameters ? assign(world, '@', asList(operands)) : world);
};

const shift: Program = ({ args: [count = '1'], world }) => {
  const parameters = variable(world, '@');
  if (parameters === undefined || !/^\d+$/.test(count)) return mayFail(assign(world, '@', UNKNOWN));
  return mayFail(parameters === UNKNOWN ? world : assign(world, '@', asList(itemsOf(parameters).slice(Number(count)))));
};

const alias: Program = ({ args, world }) =>
  succeeds(
    args
      .map((arg) => splitAt(arg, '='))
      .reduce((before, [name, code]) => (code ? note(before, 'shell', `alias ${name}`, code) : before), world),
  );

const unescaped = (text: string) => text.replaceAll('\\n', '\n').replaceAll('\\t', '\t');

const echo: Program = ({ args, world }) => {
  const start = [...args, ''].findIndex((arg) => !/^-[neE]+$/.test(arg));
  const flags = args.slice(0, start).join('');
  const text = args.slice(start).join(' ');
  return succeeds(print(world, (flags.includes('e') ? unescaped(text) : text) + (flags.includes('n') ? '' : '\n')));
};

const printf: Program = (call) => {
  const options = readOptions(call.args, { valued: '-v', stopsAtOperand: true });
  const [format = '', ...values] = options.operands;
  const [target] = options.values('-v');
  if (/%[^sd]|\\[^nt]/.test(format))
    return runsUnseen(target ? { ...call, world: assign(call.world, target, UNKNOWN) } : call);
  let text = '';
  do text += unescaped(format).replace(/%[sd]/g, () => values.shift() ?? '');
  while (values.length > 0 && format.includes('%'));
  return succeeds(target ? assign(call.world, target, text) : print(call.world, text));
};

const cat: Program = ({ args, stdin, world }) => {
  if (world.output === undefined) return mayFail(world);
  const { operands } = readOptions(args);
  const texts = (operands.length > 0 ? operands : ['-']).map((path) => readFile(world, path, stdin));
  return mayFail(print(world, texts.join('')));
};

const tee: Program = ({ args, stdin, world }) => {
  const written = readOptions(args).operands.reduce((before, path) => writeFile(before, path, stdin), world);
  return mayFail(print(written, stdin));
};

/** Filters that people put after `git branch --show-current`, and that leave one line as it is. */
const lineFilter = (keepsLine: RegExp) => (call: Call) =>
  keepsLine.test(call.args.join(' ')) && /^\S+\n?$/.test(call.stdin)
    ? succeeds(print(call.world, call.stdin))
    : runsUnseen(call);

const base64: Program = (call) =>
  /^(-d|-D|--decode)$/.test(call.args.join(' ')) && isKnown(call.stdin)
    ? mayFail(print(call.world, withoutMarks(Buffer.from(call.stdin, 'base64').toString())))
    : runsUnseen(call);

const which: Program = ({ args, world }) => mayFail(print(world, `/usr/bin/${args.at(-1)}\n`));

export const builtins: Record<string, Program> = {
  cd,
  pushd,
  popd,
  export: declare,
  declare,
  typeset: declare,
  local: declare,
  readonly: declare,
  unset: ({ args, world }) => succeeds(assignAll(world, readOptions(args).operands, '')),
  read,
  mapfile: read,
  readarray: read,
  getopts: read,
  set,
  shift,
  alias,
  exit: ({ world }) => mayFail(note(world, 'shell', 'exited', 'yes')),
  true: ({ world }) => succeeds(world),
  ':': ({ world }) => succeeds(world),
  echo,
  printf,
  cat,
  tee,
  head: lineFilter(/^(-n ?1|-1)?$/),
  tail: lineFilter(/^(-n ?1|-1)?$/),
  tr: lineFilter(/^-d (\\[nr]|\s|\[:space:\])+$/),
  base64,
  which,
  pwd: ({ world }) => succeeds(print(world, `${variable(world, 'PWD') ?? UNKNOWN}\n`)),
  date: ({ args, world }) => {
    const format = args.find((arg) => arg.startsWith('+'));
    return succeeds(print(world, `${format?.slice(1).replace(/%[-_0]?./g, OPAQUE) ?? UNKNOWN}\n`));
  },
};
