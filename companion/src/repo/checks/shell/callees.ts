// Which of the project's own scripts a command starts: package scripts, a task runner's targets and script files.
import picomatch from 'picomatch';
import { posixWord } from '../../../base/text/shell.ts';
import { isTestCase } from '../../areas.ts';
import type { Package } from '../../map/map.ts';
import type { Tree } from '../../map/tree.ts';
import { isInside, within } from '../../paths.ts';
import { type TaskRunner, taskFileOf } from './task-files.ts';

export interface RepoContents {
  tree: Tree;
  packages: Package[];
}

export interface Callee {
  text: string;
  cwd: string;
  /** The script's or target's name, and the file that holds it. Both are absent for `sh -c`. */
  name?: string;
  file?: string;
  /** It runs before or after the script that was asked for. */
  isHook?: boolean;
  /** The text shows only some of what runs, or more than runs. */
  isInexact?: boolean;
}

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const FANS_OUT =
  /^((pnpm|yarn|bun) (exec )?)?(turbo|nx|lerna) |^(npm|pnpm|bun) (.* )?(-r|--recursive|--workspaces|-ws|--filter[= ]\*)( |$)|^yarn workspaces /;
const PICKS_MEMBERS =
  / (--filter(?![= ]\*( |$))|-F|-w|--scope|--projects?|-p|--include|--since|(--)?affected|(--)?workspace)([= ]|$)/;
/** One script, for one member or for those of a scope. Any other filter needs more than the members' names to follow. */
const PICKS_BY_NAME = /^pnpm (?:-r )?(?:--filter|-F)[= ]((?:@[\w-]+\/)?[\w-]+|@[\w-]+\/[\w-]*\*) (?:run )?([\w:-]+)$/;
const NAMES_FOLDER = /^(-C|--prefix|--dir|--cwd|--directory)$/;
/** These run the command that follows their own options. */
const WRAPPER = /^(c8|nyc|timeout|nice|nohup|xargs|dotenv|(uv|poetry|pdm|pipenv) run|(bundle|pnpm) exec) /;
const WRAPPED = /^(npm|pnpm|yarn|make|just|sh|bash|sudo|rm|sed|git|docker)$/;
const INTERPRETER = /^(node|tsx|ts-node|zx|bun|ruby|(ba|z)?sh|source|\.)$/;
const LOADS_A_FILE = /^--(config[\w-]*|rcfile|opts|options|project|require|import|ignore-path)$/;
/** To these `-c` and `-r` mean the same, whereas to a compiler `-c` names the product. */
const HAS_SHORT_OPTIONS = /^(mocha|jest|vitest|pytest|eslint|playwright|phpunit)$/;
/** Unlike a `bin/cli.js`, which a check may start in order to test it. */
const NAMED_FOR_CHECKING = /(^|[/_.-])(run|ci|(run)?tests?|specs?|checks?|lint|verify)([/_.-]|$)/;
const STARTS_A_PROGRAM =
  /^(?!\s*(\/\/|#)).*?(?:\b(?:exec\w*|spawn\w*|system|run|(?:check_)?call|Popen|sh)\(|\$(?=`))(.*)/gm;

/** Whether the command runs a script of every member of a workspace. */
export const startsAllMembers = (words: string[]) =>
  FANS_OUT.test(words.join(' ')) && !PICKS_MEMBERS.test(words.join(' '));

export function calleesOf(repository: RepoContents, all: string[], start: string): Callee[] {
  const { tree } = repository;
  const place = all.findIndex((word) => NAMES_FOLDER.test(word));
  const cwd = place < 0 ? start : within(start, all[place + 1] ?? '');
  const words = place < 0 ? all : all.toSpliced(place, 2);
  const [program = '', ...operands] = words.filter((word) => !word.startsWith('-'));
  const tasks = (runner: TaskRunner, names: string[]) =>
    names.flatMap((name) => {
      const found = taskFileOf(tree, cwd, runner);
      const text = found?.tasks.get(name);
      // Variables on the command line change what a recipe does.
      const isInexact = words.some((word) => word.includes('='));
      return text === undefined ? [] : { text, cwd, name, file: found?.path, isInexact };
    });

  if (program === 'make' || program === 'just' || program === 'task') {
    const first = [...(taskFileOf(tree, cwd, program)?.tasks.keys() ?? [])].slice(0, 1);
    const named = operands.filter((word) => !/=|^\d+$/.test(word));
    return tasks(program, named.length > 0 ? named : program === 'task' ? ['default'] : first);
  }
  if (program === 'composer' || (program === 'deno' && operands[0] === 'task'))
    return tasks(program, operands.filter((word) => !/^(run|run-script|task)$/.test(word)).slice(0, 1));
  if (/^(ba|z)?sh$/.test(program) && words.some((word) => /^-\w*c$/.test(word)))
    return [{ text: `${words.some((word) => /^-\w*e/.test(word)) ? 'set -e\n' : ''}${words.at(-1)}`, cwd }];
  const wrapped = WRAPPER.test(words.join(' ')) ? words.findIndex((word, at) => at > 0 && WRAPPED.test(word)) : -1;
  if (wrapped > 0) return [{ text: words.slice(wrapped).map(posixWord).join(' '), cwd, isInexact: true }];
  const scripts = packageScriptsOf(repository, words, cwd);
  return scripts.length > 0 ? scripts : scriptFileOf(tree, words, cwd);
}

function packageScriptsOf({ tree, packages }: RepoContents, words: string[], cwd: string): Callee[] {
  const [program = '', ...operands] = words.filter((word) => !word.startsWith('-'));
  const line = words.join(' ');
  const withHooks = (folder: string, name: string, more: string[] = []): Callee[] => {
    const { tasks, path: file } = taskFileOf(tree, folder, 'npm') ?? {};
    if (!tasks?.has(name)) return [];
    return [`pre${name}`, name, `post${name}`].flatMap((each) => {
      const text = tasks.get(each);
      if (text === undefined) return [];
      const given = each === name ? more.map(posixWord) : [];
      return { text: [text, ...given].join(' '), cwd: folder, name: each, file, isHook: each !== name };
    });
  };

  if (/^(npm-run-all2?|run-[sp]|concurrently)$/.test(program)) {
    const names = [...(taskFileOf(tree, cwd, 'npm')?.tasks.keys() ?? [])];
    return operands
      .map((operand) => operand.replace(/^(npm|pnpm|yarn|bun)(:| (run )?)/, ''))
      .flatMap((glob) =>
        glob.endsWith('*') ? names.filter((name) => name.startsWith(glob.replace(/\*+$/, ''))) : glob,
      )
      .flatMap((name) => withHooks(cwd, name));
  }
  if (FANS_OUT.test(line) || (PACKAGE_MANAGER.test(program) && PICKS_MEMBERS.test(line.replace(/ -- .*/, '')))) {
    const members = packages.filter(({ stack, path }) => stack === 'node' && path !== cwd && isInside(path, cwd));
    const [, filter, script = ''] = line.match(PICKS_BY_NAME) ?? [];
    const named = filter ? members.filter(({ name }) => picomatch.isMatch(name, filter)) : [];
    if (named.length > 0) return named.flatMap(({ path }) => withHooks(path, script));
    return members
      .flatMap(({ path }) => line.split(/[ =,]/).flatMap((name) => withHooks(path, name)))
      .map((callee) => ({ ...callee, isInexact: !startsAllMembers(words) }));
  }
  if (program === 'npm' && operands[0] === 'exec' && words.includes('-c')) return [{ text: words.at(-1) ?? '', cwd }];
  if (!PACKAGE_MANAGER.test(program) && !(program === 'node' && words[1] === '--run')) return [];
  const isByName = /^run(-script)?$/.test(operands[0] ?? '');
  const name = operands[isByName ? 1 : 0] ?? '';
  // These are the package manager's own commands, whatever scripts there are.
  const isBuiltIn = program === 'npm' ? !/^(t|test|start)$/.test(name) : /^(install|publish|pack|audit)$/.test(name);
  if (!isByName && (isBuiltIn || (program === 'bun' && name === 'test'))) return [];
  const rest = words.slice(words.indexOf(name) + 1);
  const more = program === 'npm' && !rest.includes('--') ? rest.filter((word) => !word.startsWith('-')) : rest;
  return withHooks(
    cwd,
    name === 't' ? 'test' : name,
    more.filter((word) => word !== '--'),
  );
}

const onlyParses = (words: string[]) => words.some((word) => /^(--check|-c|-n)$/.test(word));

/** The files that steer a command without being read here: a script that is given arguments, and a tool's settings. */
export function filesSteering(tree: Tree, words: string[], cwd: string): string[] {
  const started = words.find((word) => !INTERPRETER.test(word) && !word.startsWith('-')) ?? '';
  const parts = words.flatMap((word) => (word.startsWith('--') ? word.split('=') : word));
  const loads = (option = '') =>
    LOADS_A_FILE.test(option) || (/^-[cr]$/.test(option) && words.some((word) => HAS_SHORT_OPTIONS.test(word)));
  const loaded = parts.filter((_, at) => loads(parts[at - 1]));
  return [...(NAMED_FOR_CHECKING.test(started) && !onlyParses(words) ? [started] : []), ...loaded].flatMap(
    (name) => tree.find(cwd, name) ?? [],
  );
}

const placeOfScript = (words: string[]) => words.findIndex((word) => !INTERPRETER.test(word) && !word.startsWith('-'));

/** The script file that a command starts with arguments, read as if it had none: all that it may do. */
export function scriptGivenArguments(tree: Tree, words: string[], cwd: string): Callee[] {
  const start = words.slice(0, placeOfScript(words) + 1);
  // A build tool's launcher runs the tasks that it is given, and its own text says nothing about them.
  const isLauncher = /(^|\/)(gradlew|mvnw)$/.test(start.at(-1) ?? '');
  return start.length < words.length && !isLauncher ? scriptFileOf(tree, start, cwd) : [];
}

/** A file that is given arguments is left out, since they may pick just one of the things that it can do. */
function scriptFileOf(tree: Tree, words: string[], cwd: string): Callee[] {
  const [name = '', ...rest] = words.slice(placeOfScript(words));
  const file = rest.length === 0 && !onlyParses(words) && /[./]/.test(name) ? tree.find(cwd, name) : undefined;
  if (!file) return [];
  const text = tree.script(file).replaceAll('\r\n', '\n');
  const isEmpty = text.replace(/^\s*(#|\/\/).*|^process\.exit\(0?\);?/gm, '').trim() === '';
  if (isEmpty) return [{ text: '', cwd, name, file }];
  // A test may well publish to a stand-in of its own.
  if (isTestCase(file)) return [];
  if (file.endsWith('.sh') || /^#!.*\b(ba|z)?sh\b/.test(text) || /^(ba|z)?sh$/.test(words[0] ?? '')) {
    const stopsAtFailure = /^#!.* -\w*e/.test(text) || words.some((word) => /^-\w*e/.test(word));
    return [{ text: `${stopsAtFailure ? 'set -e\n' : ''}${text}`, cwd, name, file }];
  }
  return [{ text: commandsStartedBy(text), cwd, name, file, isInexact: true }];
}

/** The commands that a JavaScript, Python or Ruby script spells out, one a line. */
function commandsStartedBy(source: string): string {
  return Array.from(source.matchAll(STARTS_A_PROGRAM), ([, , call = '']) =>
    Array.from(call.matchAll(/(["'`])(.*?)\1/g), ([, , text]) => text).join(' '),
  ).join('\n');
}
