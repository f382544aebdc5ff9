// What a shell script would do, as far as its text shows.
import { type Command, type CompoundList, type PipelineNode, parse, type Statement } from 'unbash';
import { nameOf } from '../paths.ts';

/** The scripts that a command starts by name, such as those of `npm run`. */
export type Callees = (words: string[]) => string[];

export interface ScriptFacts {
  /** Every simple command as its words, with calls to other scripts followed. */
  steps: string[][];
  publishes?: string;
  hollow?: boolean;
  /** The script files that it names. */
  files?: string[];
}

const MAX_DEPTH = 8;
const SCRIPT_FILE = /^[\w./-]+\.(sh|[cm]?[jt]s|py|rb)$/;
const WRAPPER = /^(npx|bunx|pnpx|env|cross-env|exec|time|sudo|python3?|\w+=.*)$/;
const NEVER_PUBLISHES =
  /^(echo|printf|rm|rimraf|cp|mv|cd|mkdir|test|vitest|jest|mocha|ava|pytest|eslint|biome|prettier|tsc|ruff|mypy|shellcheck|black|flake8|pylint|pyright|stylelint|oxlint|gofmt|golangci-lint|unittest)$/;
const LAUNCHER = /^(uv|poetry|pdm|pipenv|hatch|pnpm|yarn|npm|bundle|run|exec|python3?)$/;
const INTERPRETER = /^(node|tsx|ts-node|zx|bun|ruby|(ba|z)?sh|source|\.)$/;
const NAMES_A_PLACE = /^(-C|-F|-pl|--(filter|workspace|prefix|dir|cwd|project))$/;
const PUBLISHING_NAME =
  /^(?!test|lint|check|validate|verify|.*\b(dry|check|test|lint)\b)([\w.-]*[:_-])?(publish|deploy)([A-Z]\w*|[:_-][\w:-]+)?(\.(sh|[cm]?[jt]s|py))?$/;
const PUBLISHING_COMMAND =
  /^((git|docker([ -]compose| image)?|podman|gem|helm|(dotnet )?nuget) push|twine upload|(terraform|tofu|kubectl) apply|helm (install|upgrade)|pulumi up|aws s3 sync \S+ s3:|surge|gh release|mix hex\.publish|(\S+ (run )?)?(semantic-release|release-it|gh-pages|release(\.\w+)?)|goreleaser|vercel(?! (build|dev))|np)( |$)/;
const DOES_NOTHING =
  /^(true|:|(echo|printf|sleep|ls|pwd|date|cat)( .*)?|node (-v|--version|(-e|--eval|-p) ?(\d*|(process\.exit\(0?\)|console\.log\([^()]*\));?)))$/s;

export function readScript(text: string, callees: Callees = () => []): ScriptFacts {
  const steps = stepsOf(text, callees, [text]);
  const publishes = steps.find(isPublishing)?.join(' ');
  const hollow = outcomeOfScript(text, callees, [text]) !== 'unknown';
  const files = steps.flat().filter((word) => SCRIPT_FILE.test(word));
  return { steps, publishes, hollow: hollow || undefined, files: files.length > 0 ? files : undefined };
}

/** The file that a command runs, unless arguments may pick just one of the things that it can do. */
export function scriptFileRunBy(words: string[]): string | undefined {
  const at = words.findIndex((word) => !INTERPRETER.test(word) && !word.startsWith('-'));
  const [file = '', ...rest] = words.slice(at);
  return rest.length === 0 && (SCRIPT_FILE.test(file) || /^[\w.][\w.-]*\/[\w./-]+$/.test(file)) ? file : undefined;
}

function stepsOf(text: string, callees: Callees, seen: string[]): string[][] {
  return commandsIn(parse(text))
    .map(wordsOf)
    .flatMap((words) => {
      const called = calledBy(words, callees);
      // A script called `deploy` deploys, whatever its text shows.
      if (called.length === 0 || isPublishing(words)) return [words];
      const unseen = called.filter((script) => !seen.includes(script));
      seen.push(...unseen);
      return unseen.flatMap((script) => stepsOf(script, callees, seen));
    });
}

function calledBy(words: string[], callees: Callees): string[] {
  const [program = '', flag = '', script] = words;
  return /^(ba|z)?sh$/.test(program) && /^-\w*c$/.test(flag) && script !== undefined ? [script] : callees(words);
}

function commandsIn(node: unknown): Command[] {
  if (typeof node !== 'object' || node === null) return [];
  // The parser fills these in only when they are asked for.
  const lazy = ['parts', 'script', 'suffix'].map((key) => Reflect.get(node, key));
  const inner = [...new Set([...Object.values(node), ...lazy])].flatMap(commandsIn);
  return 'type' in node && node.type === 'Command' ? [node as Command, ...inner] : inner;
}

function wordsOf({ name, args }: Command): string[] {
  const words = [name?.value ?? '', ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))];
  return words.slice(
    Math.max(
      0,
      words.findIndex((word) => !WRAPPER.test(word) && !word.startsWith('-')),
    ),
  );
}

function isPublishing(words: string[]): boolean {
  const operands = words
    .filter((word, at) => !word.startsWith('-') && !NAMES_A_PLACE.test(words[at - 1] ?? ''))
    .map((word) => (word.includes('://') ? word.replace(/\/\/.*/, '') : nameOf(word)));
  const program = operands.find((word) => !LAUNCHER.test(word)) ?? '';
  if (/^(docker|podman) buildx? /.test(operands.join(' '))) return words.includes('--push');
  if (NEVER_PUBLISHES.test(program) || words.includes('--dry-run') || words.includes('--test')) return false;
  // What follows these names a thing to test, whereas Maven and Gradle take a list of tasks.
  if (/^(cargo|go|dotnet|deno|bun|mix|dart|flutter|playwright) (test|vet|build|clippy|fmt) /.test(operands.join(' ')))
    return false;
  return operands.some((word) => PUBLISHING_NAME.test(word)) || PUBLISHING_COMMAND.test(operands.join(' '));
}

function isPassThrough(node?: PipelineNode): boolean {
  return node?.type === 'Command' && /^(tee|cat|head|tail)$/.test(node.name?.value ?? '');
}

/** `succeeds` and `exits` both mean status 0 whatever the code does; after `exits` nothing more runs. */
type Outcome = 'succeeds' | 'exits' | 'unknown';

function outcomeOfScript(text: string, callees: Callees, callers: string[]): Outcome {
  const outcomeOf = (node: Statement['command'] | PipelineNode | CompoundList): Outcome => {
    switch (node.type) {
      case 'Subshell':
        return outcomeOf(node.body) === 'unknown' ? 'unknown' : 'succeeds';
      case 'BraceGroup':
        return outcomeOf(node.body);
      case 'Pipeline':
        // A pipeline answers as its last command does.
        return isPassThrough(node.commands.at(-1)) ? 'succeeds' : 'unknown';
      case 'CompoundList':
        return outcomeOfList(node.commands);
      case 'AndOr':
        return node.commands.map(outcomeOf).reduce((before, next, index) => {
          if (before === 'exits') return before;
          if (node.operators[index - 1] === '&&') return before === 'succeeds' ? next : 'unknown';
          return before === 'succeeds' || next !== 'unknown' ? 'succeeds' : 'unknown';
        });
      case 'Command': {
        const words = wordsOf(node);
        if (/^exit( 0)?$/.test(words.join(' '))) return 'exits';
        if (DOES_NOTHING.test(words.join(' '))) return 'succeeds';
        const called = calledBy(words, callees);
        const succeeds = (script: string) =>
          callers.length < MAX_DEPTH &&
          !callers.includes(script) &&
          outcomeOfScript(script, callees, [...callers, script]) !== 'unknown';
        return called.length > 0 && called.every(succeeds) ? 'succeeds' : 'unknown';
      }
      default:
        return 'unknown';
    }
  };
  const outcomeOfList = (statements: readonly Statement[]): Outcome => {
    let last: Outcome = 'succeeds';
    for (const { command, background } of statements) {
      last = background ? 'succeeds' : outcomeOf(command);
      if (last === 'exits') return last;
      // `set -e` or an `exit` further in can end the script before its last word.
      if (commandsIn(command).some(({ name }) => name?.value === 'set' || name?.value === 'exit'))
        return last === 'succeeds' ? last : 'unknown';
    }
    return last;
  };
  return outcomeOfList(parse(text).commands);
}
