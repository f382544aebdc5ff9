// Whether a command would change the person's checkout. A program that is not known to only read is taken to write.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { CHECKOUT_ADVICE } from './denial.ts';
import { type Call, Denial, type Limits, wordSet } from './shell/call.ts';
import { readOptions } from './shell/options.ts';
import { isKnown, knownStart } from './shell/unknown.ts';
import { pathIn, type World } from './shell/world.ts';

const READERS =
  wordSet(`cat head tail less more ls tree stat file du df wc grep egrep fgrep rg ag ack diff cmp comm cut tr
  nl tac od xxd hexdump strings jq bat fd echo printf test [ true false : pwd which type realpath readlink dirname basename
  md5sum sha1sum sha256sum shasum cksum sleep date uniq column paste sed awk yq sort find`);
/** The options with which one of the readers writes. */
const WRITING_OPTION: Record<string, RegExp> = {
  sed: /^(-[a-zA-Z]*i|--in-place)/,
  awk: /^inplace$/,
  yq: /^(-[a-zA-Z]*i$|--inplace)/,
  sort: /^(-[a-zA-Z]*o|--output)/,
  find: /^-(delete|fprint)/,
};
/** They write only to their last operand. */
const COPIERS = wordSet('cp rsync scp ln install');
/** They also change what lies below a folder that they are given. */
const RECURSIVE = wordSet('rm mv chmod chown trash find');
const INTERPRETERS = /^(python[\d.]*|node|ruby|perl|php|bun|deno)$/;
const CODE_WRITES = /write|append|unlink|remove|\brm|rename|replace|move|copy|mkdir|truncate|chdir|cwd|,\s*["'][wa>]/i;

export const isWithin = (folder: string, path: string) => `${path}${sep}`.startsWith(join(folder, sep));

/** Denies a write to `path`. With `andBelow`, also a write to a folder above the checkout. */
export function refuseWrite({ checkout, clone }: Limits, world: World, path: string, andBelow = false): void {
  if (checkout.length === 0) return;
  const [start = '', pattern] = knownStart(path).split(/[*?[]/);
  // A name with brackets is more often meant as it is.
  const absolute = [knownStart(path), start].flatMap((each) => (each && each.length < 4096 ? pathIn(world, each) : []));
  for (const real of [...new Set(absolute)].filter(isKnown).map(throughLinks)) {
    if (clone && isWithin(clone, real)) continue;
    const reaches = (folder: string) =>
      pattern === undefined || start.endsWith('/') ? isWithin(real, folder) : folder.startsWith(real);
    const hit = checkout.find((folder) => isWithin(folder, real) || (andBelow && isKnown(path) && reaches(folder)));
    if (hit) throw new Denial(`${isWithin(hit, real) ? real : hit} ${CHECKOUT_ADVICE}`, 'checkout');
  }
}

/** Denies a program that may write, if it runs in the checkout or is pointed at it. */
export function refuseWritingProgram(call: Call): void {
  const { name, args, world, stdin } = call;
  if (call.checkout.length === 0 || (READERS.has(name) && !args.some((arg) => WRITING_OPTION[name]?.test(arg)))) return;
  let paths = ['.', ...args, ...args.flatMap((arg) => arg.match(/^(?:-\w(?=[./])|[\w-]+=)(.+)/)?.[1] ?? [])];
  if (COPIERS.has(name)) {
    const options = readOptions(args, { valued: name === 'rsync' ? '' : '-t --target-directory' });
    paths = [...options.operands, ...options.values('-t', '--target-directory')].slice(-1);
  }
  const code = INTERPRETERS.test(name) ? [...args, stdin].join('\n') : '';
  if (CODE_WRITES.test(code)) paths.push(...(code.match(/(?<=["'`])(\/|\.\.\/)[^"'`\n]*/g) ?? []));
  for (const [index, path] of paths.entries()) refuseWrite(call, world, path, index > 0 && RECURSIVE.has(name));
}

function throughLinks(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(throughLinks(dirname(path)), basename(path));
}
