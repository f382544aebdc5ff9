// What a command is for, by the names of its scripts and programs.
import { nameOf } from '../paths.ts';
import type { CheckKind } from './check.ts';
import { everyCall, type ShellCall } from './shell/script.ts';

const INSTALLS =
  /^((npm (ci|clean-install|install|i)|(pnpm|bun) (install|i|ci)|yarn( install)?|bundle( install)?)( -\S+( (?!-)\S+)?)*$|(uv )?pip3? install|uv (sync|venv)|(poetry|pdm|pipenv|composer|deno) (install|sync)|go mod (download|verify)|cargo fetch|dotnet restore|mix deps\.get|(dart|flutter) pub get)/;
const PIP = /^(uv )?pip3? install/;
const ONLY_REPORTS =
  /^((echo|printf|ls|pwd|date|cat|which|printenv|env|sleep|true|uname|tree|set|df|nproc|go env|git (describe|log|show|rev-parse)|pip3? (list|freeze|show))( |$)|\S+( \S+)? (--version|-version|version|--info)$|(node|npm|yarn|pnpm|ruby|php|rustc|cargo|python[\d.]*) (-[vV]+|--version)$)/;

const words = (list: string) => new RegExp(`(^|[ :_.-])(${list})([ :_.-]|$)`);
/** The first that matches decides. `programs` is held against the words that are no options, without their folders. */
const KINDS: { kind: CheckKind; names: RegExp; programs: RegExp }[] = [
  {
    kind: 'test',
    names: words('tests?|specs?|unit|e2e|cov|coverage'),
    programs:
      /(^| )(vitest|jest|mocha|ava|tap|tape|uvu|jasmine|karma|pytest|py\.test|unittest|tox|nox|rspec|rake|phpunit|pest|ctest|bats|prove)( |$)|^(\w+[_-]tests?\S*|tests?[_-]\S+|node --test|(go|cargo|dotnet|deno|bun|mix|dart|flutter|swift|zig|meson|ng|playwright|manage\.py|rails|(mvn|gradle)w?)( \S+)* (test|nextest)|(mvn|gradle)w?( \S+)* (verify|check|build|package))( |$)/,
  },
  {
    kind: 'typecheck',
    names: words('types?|type-?check|typing|tsc|mypy'),
    programs: /(^| )(mypy|pyright|phpstan|psalm|tsd|svelte-check)( |$)|tsc .*--noEmit|^cargo check/,
  },
  {
    kind: 'lint',
    names: words('lint|vet|clippy|style'),
    programs:
      /(^| )(\w*lint|biome|knip|xo|standard|flake8|ruff(?! format)|rubocop|standardrb|staticcheck|shellcheck|phpcs|codespell|credo)( |$)|^(go vet|cargo (clippy|doc)|(dart|flutter) analyze)/,
  },
  {
    kind: 'format',
    names: words('format|fmt|prettier'),
    programs: /(^| )(prettier|black|isort|gofmt|format|fmt)( |$)/,
  },
  {
    kind: 'build',
    names: words('build|compile|bundle'),
    programs: /^(tsc|cmake|make|ninja|meson|configure|gcc|cc|g\+\+|clang)( |$)|^\S+ (build|compile)( |$)/,
  },
];

const lineOf = ({ words: all }: ShellCall) => all.join(' ');
const leavesOf = (calls: ShellCall[]) =>
  everyCall(calls, { exactOnly: true }).filter(({ scripts }) => scripts.every(({ isInexact }) => isInexact));

/** Whether it prints something about the machine, or does nothing. */
export const onlyReports = (calls: ShellCall[]) => leavesOf(calls).every((call) => ONLY_REPORTS.test(lineOf(call)));

/** Whether it installs the project's dependencies, and checks nothing. */
export function onlyInstalls(calls: ShellCall[]): boolean {
  const leaves = leavesOf(calls).filter((call) => !ONLY_REPORTS.test(lineOf(call)));
  return leaves.length > 0 && leaves.every((call) => INSTALLS.test(lineOf(call)));
}

/** pip installs into whichever Python is active, so it needs an environment of the project's own. */
export const usesPip = (calls: ShellCall[]) => everyCall(calls).some((call) => PIP.test(lineOf(call)));

/** Undefined when neither a program nor a script's name tells. */
export function kindOf(calls: ShellCall[]): CheckKind | undefined {
  const programs = leavesOf(calls).map(({ words: all }) =>
    all
      .filter((word) => !/^[-+]/.test(word) || word === '--test' || word === '--noEmit')
      .map(nameOf)
      .join(' '),
  );
  const names = calls.flatMap(({ scripts }) => scripts.flatMap(({ name, isHook }) => (name && !isHook ? name : [])));
  const byProgram = KINDS.find((each) => programs.some((line) => each.programs.test(line)))?.kind;
  const byName = KINDS.find((each) => names.some((name) => each.names.test(nameOf(name))))?.kind;
  // A script called `test:lint` may run no test, and one called `test` may run a linter before tests of its own.
  if (byProgram === 'test' || (byName === 'test' && byProgram && programs.length === 1)) return byProgram;
  return byName ?? byProgram;
}
