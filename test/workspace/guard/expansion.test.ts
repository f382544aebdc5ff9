// What the guard takes a command's words to be, held against what bash makes of them.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { anyProgram } from '../../../companion/src/workspace/guard/programs/any.ts';
import { Interpreter } from '../../../companion/src/workspace/guard/shell/interpreter.ts';
import { isKnown, UNKNOWN } from '../../../companion/src/workspace/guard/shell/unknown.ts';
import { createSandbox } from '../../rig/sandbox.ts';

// § is a dollar sign, and ⏎ a line break.
const SCRIPTS = String.raw`
b=a/b/c; show §{b#a/} §{b#*/} §{b##*/} §{b#b} §{b#*x} §{b%/c} §{b%/*} §{b%%/*} §{b%b} §{b%x*}
e=; b=x; show "§{e:+y}" §{b:+y} §{e:-y} "$e" §{e:=z} $e §{b:?}
a=(x 'y z'); show "§{a[@]}" "§{a[*]}" §{a[1]} "§{a[5]}"
b='x  y'; show $b "$b" a\ b ""
b=~/x; show ~ ~/y $b "~"
b={x,y}; c={x,$b}; show $b x{a,b}{c,d} {3..4} {x} "$c"
b=x; b=y true; show $b
b=x; { b=y; } | cat; true | b=z; show $b
export b=x; show $b "$(b=1)"`
  .trim()
  .split('\n')
  .map((script) => script.replaceAll('§', '$').replaceAll('⏎', '\n'));

const sandbox = createSandbox();
let byBash: string[];

beforeAll(async () => {
  const input = `show() { printf '<%s>' "$@"; printf '\\0'; }\n${SCRIPTS.map((script) => `(${script}\n)`).join('\n')}`;
  byBash = (await sandbox.run('bash', [], { input })).stdout.split('\0');
});
afterAll(sandbox.remove);

function shown(script: string): string[] {
  const calls: string[] = [];
  const program = (call) => {
    if (call.name === 'show') calls.push(call.args.map((arg) => `<${arg}>`).join(''));
    return anyProgram(call);
  };
  const shell = new Map(Object.entries({ $PWD: sandbox.root, $HOME: sandbox.home }));
  new Interpreter(program, { protectedBranches: [], checkout: [] }).runCode(script, shell, UNKNOWN);
  return calls;
}

test.each(SCRIPTS)('%j', (script) => {
  expect(shown(script)).toEqual([byBash[SCRIPTS.indexOf(script)]]);
});

test.each([
  'declare -u b=x; show $b',
  'declare -i b=1+1; show $b',
  'set -- a b; shift $N; show $1',
  'shift; show $1',
  'b=x; read b; show $b',
  'show {a,"b,c"}',
  'show {a,b{c,d}}',
  'b=x; printf -v b y; show $b',
  'echo x > f; show "$(<f)"',
  'show "$(printf "a\\x62")"',
  'show "$(printf "a\\nb" | head -1)"',
  'show "$(echo "$B" | base64 -d)"',
  'b=$B; show ${b[1]}',
  'b=x; show ${b#$B}',
  'b=x; b[1]=y; show $b',
  'b=x; show ${b^^}',
  'b=x true; show $b',
  'cd "$B"; cd src; show $PWD',
  'echo x | xargs -0 show',
  'echo x | xargs --null show',
  `for b in ${'x '.repeat(60)}; do :; done; show $b`,
  'show "$(if test -f x; then echo a; else echo b; fi)"',
  `b=x; show "$(test -f x || b=y; echo $b)"`,
  `b=x; ${Array.from({ length: 13 }, (_, n) => `test -f x && b=${n};`).join(' ')} show $b`,
])('does not claim to know %j', (script) => {
  expect(shown(script).map(isKnown)).toContain(false);
});
