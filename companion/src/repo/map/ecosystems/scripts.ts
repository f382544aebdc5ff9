// Which of a project's scripts and targets are checks, by their names.
import { quote } from '../../../base/text/shell.ts';
import { CHECK_KINDS, type CheckKind } from '../../checks/check.ts';
import { type TaskRunner, taskFileOf } from '../../checks/shell/task-files.ts';
import type { RepoCommand } from '../map.ts';
import type { Tree } from '../tree.ts';

/** The first name that a project has stands for the kind. A bare `format` rewrites files, so it is no check. */
const NAMES: Record<CheckKind, string> = {
  format: 'format:check format-check fmt:check fmt-check prettier:check check:format check-format',
  lint: 'lint lint:check check',
  typecheck: 'typecheck type-check check-types check:types types:check test:types types tsc phpstan analyse check',
  build: 'build compile',
  test: 'test test:ci test:run tests',
};
const FOR_PEOPLE = /\b(watch|debug|ui|dev|update|fix|manual|interactive)(?![a-z])/;
const PLACEHOLDER = /^\s*(echo [^&|;]*\b(no tests?|todo|not implemented)\b[^&|;]*((&&|;) *exit \d)?)?\s*$/i;
const WATCHES =
  /\s+--watch(All|-path[= ]\S+)?(=true)?(?![=\w-])|(?<=vitest) (watch|dev)\b|(?<=^(mocha|vitest|ava|tsc)\b.*) -w\b/g;
const FIXES = /\s--(write|fix)( |$)/;

export const isTestScript = (name: string, text: string) =>
  /^test[:-]/.test(name) && !FOR_PEOPLE.test(name) && !PLACEHOLDER.test(text) && text.search(WATCHES) < 0;

/** The checks among the tasks of a folder. `start` runs one by name, as `npm run` does. */
export function checksAmong(tree: Tree, cwd: string, runner: TaskRunner, start: string): RepoCommand[] {
  const { path: source = '', tasks = new Map<string, string>() } = taskFileOf(tree, cwd, runner) ?? {};
  const textOf = (name: string) => tasks.get(name) ?? '';
  const watches = (name: string) => textOf(name).search(WATCHES) >= 0;
  const usable = [...tasks.keys()].filter((name) => !PLACEHOLDER.test(textOf(name)) && !watches(name));
  const chosen = new Map<string, CheckKind>();
  // In a Makefile, `check` means the tests.
  if (runner === 'make' && !usable.includes('test') && usable.includes('check')) chosen.set('check', 'test');
  for (const kind of CHECK_KINDS) {
    const names = NAMES[kind].split(' ').filter((name) => usable.includes(name) && !chosen.has(name));
    const name = names.find((each) => !FIXES.test(textOf(each))) ?? names[0];
    if (name && !(runner === 'make' && name === 'check')) chosen.set(name, kind);
  }
  const named = new Set(chosen.values());
  for (const name of usable.filter((each) => !chosen.has(each) && !FOR_PEOPLE.test(each))) {
    const kind = CHECK_KINDS.find((each) => each === name.match(/^(lint|typecheck|test)[:-]/)?.[1]);
    if (kind && !named.has(kind)) chosen.set(name, kind);
  }

  const commands = [...chosen].map(
    ([name, kind]): RepoCommand => ({ kind, run: `${start} ${quote(name)}`, cwd, source }),
  );
  // A test script that would wait for changes is run once.
  const once = textOf('test')
    .replace(WATCHES, '')
    .replace(/^ng test\b.*/, '$& --watch=false');
  if (runner !== 'npm' || once === textOf('test') || (named.has('test') && chosen.get('test') !== 'test'))
    return commands;
  const others = commands.filter(({ run }) => run !== `${start} test`);
  return [...others, { kind: 'test', run: `npm exec -c ${quote(once)}`, cwd, source }];
}
