// Whether a command would change the person's checkout. A program that is not known to only read is taken to write.
import { isWithin, realPathOf } from '../../base/files/paths.ts';
import { CHECKOUT_ADVICE, Denial } from './denial.ts';
import { type GuardLimits, type ProgramCall, readOptions, wordSet } from './shell/call.ts';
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

/** The git commands that change nothing in their repository. The hook and the `git` wrapper go by the same lists. */
export const GIT_ALWAYS_READS = [
  ...wordSet(`archive blame cat-file check-attr check-ignore cherry clone count-objects describe diff
  diff-files diff-index diff-tree for-each-ref grep help log ls-files ls-remote ls-tree merge-base name-rev range-diff
  rev-list rev-parse shortlog show show-branch show-ref status var version`),
];

/** Matches a command with its arguments. `grep -E` must read it as JavaScript does. */
export const GIT_READS = `^(${[
  `(${GIT_ALWAYS_READS.join('|')}|stash (list|show)|worktree list|reflog show|remote get-url|submodule status)( .*)?`,
  '(branch|tag|remote|reflog)( -[arv]+| -[0-9]+| --(all|remotes|verbose|show-current)| --(format|sort)=[^ ]+)*',
  '(branch|tag) (.* )?(-l|--list|--contains|--merged|--no-merged|--points-at)( .*)?',
  'config( -[^ ]+)* (get|list|-l|--list|--get[a-z-]*)( .*)?',
  '(config|symbolic-ref)( -q| --(local|global|bool|short|quiet))* [^ -][^ ]*',
].join('|')})$`;

/** Denies a write to `path`. With `andBelow`, also a write to a folder above the checkout. */
export function refuseWrite(limits: GuardLimits, world: World, path: string, andBelow = false): void {
  const touched = partOfCheckout(limits, world, path, andBelow);
  if (touched) throw new Denial(`${touched} ${CHECKOUT_ADVICE}`, 'checkout');
}

/** Denies a git command whose git folder or working tree is the person's, unless it only reads. */
export function refuseWritingGit(limits: GuardLimits, world: World, places: string[], command: string): void {
  // The pattern takes long to compile, so the places are looked at first.
  const place = places.find((each) => partOfCheckout(limits, world, each, false));
  if (place && !new RegExp(GIT_READS, 's').test(command)) refuseWrite(limits, world, place);
}

function partOfCheckout({ checkout, clone }: GuardLimits, world: World, path: string, andBelow: boolean) {
  if (checkout.length === 0 || path === '/dev/null') return undefined;
  const [start = '', pattern] = knownStart(path).split(/[*?[]/);
  // A name with brackets is more often meant as it is.
  const absolute = [knownStart(path), start].flatMap((each) => (each && each.length < 4096 ? pathIn(world, each) : []));
  for (const real of [...new Set(absolute)].filter(isKnown).map(realPathOf)) {
    if (clone && isWithin(clone, real)) continue;
    const reaches = (folder: string) =>
      pattern === undefined || start.endsWith('/') ? isWithin(real, folder) : folder.startsWith(real);
    const hit = checkout.find((folder) => isWithin(folder, real) || (andBelow && isKnown(path) && reaches(folder)));
    if (hit) return isWithin(hit, real) ? real : hit;
  }
  return undefined;
}

/** Denies a program that may write, if it runs in the checkout or is pointed at it. */
export function refuseWritingProgram(call: ProgramCall): void {
  const { name, args, world, stdin } = call;
  if (call.checkout.length === 0 || (READERS.has(name) && !args.some((arg) => WRITING_OPTION[name]?.test(arg)))) return;
  let paths = ['.', ...args, ...args.flatMap((arg) => arg.match(/^(?:-\w(?=[./])|[\w-]+=)(.+)/)?.[1] ?? [])];
  if (COPIERS.has(name)) {
    const options = readOptions(args, { valued: name === 'rsync' ? '' : '-t --target-directory' });
    paths = [...options.operands, ...options.values('-t --target-directory')].slice(-1);
  }
  const code = INTERPRETERS.test(name) ? [...args, stdin].join('\n') : '';
  if (code && CODE_WRITES.test(code)) paths.push(...(code.match(/(?<=["'`])(\/|\.\.\/)[^"'`\n]*/g) ?? []));
  for (const [index, path] of paths.entries()) refuseWrite(call, world, path, index > 0 && RECURSIVE.has(name));
}
