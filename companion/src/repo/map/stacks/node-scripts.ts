import { quote } from '../../../base/text/shell.ts';
import { folderOf } from '../../paths.ts';
import { CHECK_KINDS, type CheckKind, type RepoCommand } from '../map.ts';
import { type Callees, readScript, type ScriptFacts } from '../script.ts';

export type Scripts = Map<string, string>;

/** The first name that a package has stands for the kind. A bare `format` rewrites files, so it is no check. */
const NAMES: Record<CheckKind, string[]> = {
  format: ['format:check', 'format-check', 'fmt:check', 'prettier:check', 'check:format', 'check-format'],
  lint: ['lint', 'lint:check', 'check'],
  typecheck: [
    'typecheck',
    'type-check',
    'check-types',
    'check:types',
    'types:check',
    'test:types',
    'types',
    'tsc',
    'phpstan',
    'analyse',
    'check',
  ],
  build: ['build', 'compile'],
  test: ['test', 'test:ci', 'test:run', 'tests'],
};
const NOT_A_CHECK = /\b(watch|debug|ui|dev|update|fix|coverage|manual|interactive)(?![a-z])/;
const PLACEHOLDER = /^\s*(echo [^&|;]*\b(no tests?|todo|not implemented)\b[^&|;]*((&&|;) *exit \d)?)?\s*$/i;
export const WATCHES = /--watch(All)?(?![=\w-])|vitest (watch|dev)\b/;
/** The watching scripts that one more argument makes run once. */
const CAN_RUN_ONCE = /^(jest|vitest|react-scripts test) [^&|;]*$/;
const FANS_OUT =
  /^(turbo|nx|lerna) |^(npm|pnpm|bun) (.* )?(-r|--recursive|--workspaces|-ws|--filter[= ]\*)( |$)|^yarn workspaces /;

const TYPE_CHECKER =
  /^((vue-)?tsc|tsgo) (.* )?--noEmit\b(?! false)|^(svelte-check|tsd|astro check|nuxi typecheck)( |$)/;
const LAUNCHER = /^(npm|pnpm|yarn|bun|turbo|nx|lerna)$/;
const CHANGES_NO_RESULT = /^(run|--(run|ci|silent|verbose|runInBand|passWithNoTests|cache|(no-)?colors?))$/;
const PICKS_MEMBERS = / (--filter(?![= ]\*( |$))|-F|--scope|--projects?|-p|--include|--since|--affected|affected)\b/;

/** The scripts of the manifest at `source` that are checks. `runner` starts one by name, as `npm run` does. */
export function checksAmong(scripts: Scripts, runner: string, source: string): RepoCommand[] {
  const usable = [...scripts]
    .filter(([, text]) => !PLACEHOLDER.test(text) && !WATCHES.test(text))
    .map(([name]) => name);
  const chosen = new Map<string, CheckKind>();
  const choose = (kind: CheckKind, names: string[]) => {
    for (const name of names) if (!chosen.has(name)) chosen.set(name, kind);
  };
  const linesOf = (name: string) => factsOf(name, scripts).steps.map((words) => words.join(' '));
  for (const kind of CHECK_KINDS)
    choose(kind, NAMES[kind].filter((name) => usable.includes(name) && !chosen.has(name)).slice(0, 1));
  const isPart = (name: string, kind: CheckKind) =>
    kind === 'typecheck'
      ? /^type-?check[:-]/.test(name) ||
        (/tsc|tsgo|tsd|check/.test(scripts.get(name) ?? '') && linesOf(name).every((line) => TYPE_CHECKER.test(line)))
      : /^(test|lint)[:-]/.test(name) && name.startsWith(kind);
  const named = new Set(chosen.values());
  for (const kind of CHECK_KINDS.filter((each) => !named.has(each)))
    choose(
      kind,
      usable.filter((name) => !NOT_A_CHECK.test(name) && isPart(name, kind)),
    );
  if (![...chosen.values()].includes('test') && CAN_RUN_ONCE.test(scripts.get('test') ?? '')) choose('test', ['test']);

  return CHECK_KINDS.flatMap((kind) => {
    const names = [...chosen.keys()].filter((name) => chosen.get(name) === kind);
    return names.map((name): RepoCommand => {
      const { steps, ...facts } = factsOf(name, scripts);
      const lines = steps.map((words) => words.join(' '));
      const fanning = lines.filter((line) => FANS_OUT.test(line) && !PICKS_MEMBERS.test(line));
      // nx also runs targets that are no package's scripts.
      const isAllItDoes = fanning.length === lines.length && !lines.some((line) => line.startsWith('nx '));
      return {
        kind,
        run: `${runner} ${quote(name)}`,
        cwd: folderOf(source),
        source,
        script: name,
        ...facts,
        programs: [...new Set(steps.flatMap((words) => programOf(words, name, source)))],
        ...(fanning.length > 0 && { fansOut: isAllItDoes ? 'only' : 'also', starts: fanning.join(' ').split(/[ =,]/) }),
      };
    });
  });
}

function programOf(words: string[], script: string, source: string): string[] {
  const [program = ''] = words;
  // Each folder's tsconfig takes in other files.
  if (/^((vue-)?tsc|tsgo)$/.test(program)) return [`${program} for ${source}`];
  if (/^(echo|cd|rm|rimraf|mkdir)$/.test(program)) return [];
  // Other arguments may take in other files, or hold them to other rules.
  if (!LAUNCHER.test(program)) return [program, words.filter((word) => !CHANGES_NO_RESULT.test(word)).join(' ')];
  const line = words.join(' ');
  return words.includes(script) || (FANS_OUT.test(line) && !PICKS_MEMBERS.test(line)) ? [] : [line];
}

export function scriptsOf({ scripts }: { scripts?: object }): Scripts {
  return new Map(Object.entries(scripts ?? {}).filter(([, text]) => typeof text === 'string'));
}

/** What running a script does, with its `pre` and `post` scripts and those it calls. */
export function factsOf(name: string, scripts: Scripts): ScriptFacts {
  const callees = scriptCallees(scripts);
  return {
    ...readScript(withHooks(name, scripts).join('\n'), callees),
    hollow: readScript(scripts.get(name) ?? '', callees).hollow,
  };
}

export function scriptCallees(scripts: Scripts): Callees {
  return (words) => namesCalled(words, [...scripts.keys()]).flatMap((name) => withHooks(name, scripts));
}

function withHooks(name: string, scripts: Scripts): string[] {
  return [`pre${name}`, name, `post${name}`].flatMap((each) => scripts.get(each) ?? []);
}

function namesCalled(words: string[], names: string[]): string[] {
  const [program = '', ...operands] = words.filter((word) => !word.startsWith('-'));
  if (/^(npm-run-all2?|run-[sp]|concurrently)$/.test(program)) {
    const patterns = operands.map((operand) => operand.replace(/^(npm|pnpm|yarn|bun)(:| (run )?)/, ''));
    const called = patterns.map((pattern) =>
      names.filter((name) => (pattern.endsWith('*') ? name.startsWith(pattern.replace(/\*+$/, '')) : name === pattern)),
    );
    return called.flat();
  }
  const elsewhere = words.some((word) => /^(--filter|-F|-w|--workspace|--prefix|-C|--dir|--cwd)(=|$)/.test(word));
  if (elsewhere || FANS_OUT.test(words.join(' '))) return [];
  const runsByName = /^(run(-script)?|task)$/.test(operands[0] ?? '');
  const name = operands[runsByName ? 1 : 0] ?? '';
  const isManager = /^(npm|pnpm|yarn|bun|deno)$/.test(program) && (runsByName || name !== 'publish');
  return (isManager || words[1] === '--run') && names.includes(name) ? [name] : [];
}
