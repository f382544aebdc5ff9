export interface Grammar {
  /** The options that take a value, with their dashes, separated by spaces. */
  valued?: string;
  /** Long options that may be abbreviated, as git allows. An ambiguous prefix means the first that fits. */
  abbreviated?: string;
  /** The first operand ends the options, as for a program that starts another. */
  stopsAtOperand?: boolean;
}

export interface Options {
  given: { name: string; value?: string }[];
  operands: string[];
  /** How many operands stand before `--`, if it was given. */
  dashesAt?: number;
  has(...names: string[]): boolean;
  values(...names: string[]): string[];
}

/** Reads arguments as getopt does: `-uf`, `-ovalue`, `--name=value`, and options after operands. */
export function readOptions(args: string[], grammar: Grammar = {}): Options {
  const valued = grammar.valued?.split(/\s+/) ?? [];
  const longNames = grammar.abbreviated?.split(/\s+/) ?? [];
  const given: Options['given'] = [];
  let operands: string[] = [];
  let dashesAt: number | undefined;

  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    const isOperand = arg === '-' || !arg.startsWith('-');
    if (arg === '--' || arg === '--end-of-options' || (isOperand && grammar.stopsAtOperand)) {
      if (!isOperand) dashesAt = operands.length;
      operands = operands.concat(args.slice(isOperand ? index : index + 1));
      break;
    }
    if (isOperand) operands.push(arg);
    else if (arg.startsWith('--')) {
      const [typed, attached] = splitAt(arg, '=');
      const name = longNames.includes(typed) ? typed : (longNames.find((long) => long.startsWith(typed)) ?? typed);
      given.push({ name, value: attached ?? (valued.includes(name) ? args[++index] : undefined) });
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const name = `-${arg[letter]}`;
        const takesValue = valued.includes(name);
        given.push({ name, value: takesValue ? arg.slice(letter + 1).replace(/^=/, '') || args[++index] : undefined });
        if (takesValue) break;
      }
    }
  }
  return {
    given,
    operands,
    dashesAt,
    has: (...names) => given.some(({ name }) => names.includes(name)),
    values: (...names) =>
      given.flatMap(({ name, value }) => (names.includes(name) && value !== undefined ? value : [])),
  };
}

/** The text before the first `separator`, and the rest if there is one. */
export function splitAt(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}
