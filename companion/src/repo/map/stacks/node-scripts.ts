import { quote } from '../../../text/shell.ts';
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
    'types',
    'tsc',
    'phpstan',
    'analyse',
    'check',
  ],
  build: ['build'],
  test: ['test', 'test:ci', 'test:run', 'tests'],
};
const NOT_A_CHECK = /\b(watch|debug|ui|dev|update|fix|coverage|manual|interactive)(?![a-z])/;
const PLACEHOLDER = /^\s*(echo [^&|;]*\b(no tests?|todo|not implemented)\b[^&|;]*((&&|;) *exit \d)?)?\s*$/i;
const WATCHES = /--watch(All)?(?![=\w-])|vitest (watch|dev)\b/;
const FANS_OUT =
  /^(turbo|nx|lerna) |^(npm|pnpm|bun) (.* )?(-r|--recursive|--workspaces|-ws|--filter[= ]\*)( |$)|^yarn workspaces /;

const PICKS_MEMBERS = / (--filter(?![= ]\*( |$))|-F|--scope|--projects?|-p|--include|--since|--affected|affected)\b/;

/** The scripts of the manifest at `source` that are checks. `runner` starts one by name, as `npm run` does. */
export function checksAmong(scripts: Scripts, runner: string, source: string): RepoCommand[] {
  const usable = [...scripts]
    .filter(([, text]) => !PLACEHOLDER.test(text) && !WATCHES.test(text))
    .map(([name]) => name);
  const taken = new Set<string | undefined>();
  return CHECK_KINDS.flatMap((kind) => {
    const usual = NAMES[kind].find((name) => usable.includes(name) && !taken.has(name));
    taken.add(usual);
    const parts = usable.filter(
      (name) => /^(test|lint)[:-]/.test(name) && name.startsWith(kind) && !NOT_A_CHECK.test(name),
    );
    return (usual ? [usual] : parts).map((name): RepoCommand => {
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
        ...(fanning.length > 0 && { fansOut: isAllItDoes ? 'only' : 'also', starts: fanning.join(' ').split(/[ =,]/) }),
      };
    });
  });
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
