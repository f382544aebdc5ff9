// What a command must not do if yah is to run it on a person's machine, judged by its words.
import type { Tree } from '../map/tree.ts';
import { nameOf, within } from '../paths.ts';
import { shortened } from './check.ts';
import { scriptGivenArguments } from './shell/callees.ts';
import { everyCall, readScript, type ShellCall } from './shell/script.ts';

const NEVER_PUBLISHES =
  /^(echo|printf|rm|rimraf|cp|mv|cd|mkdir|test|vitest|jest|mocha|ava|pytest|eslint|biome|prettier|tsc|ruff|mypy|shellcheck|black|flake8|pylint|pyright|stylelint|oxlint|gofmt|golangci-lint|unittest|pip3?)$/;
const LAUNCHER = /^(uv|poetry|pdm|pipenv|hatch|pnpm|yarn|npm|bundle|run|exec|python3?)$/;
const NAMES_A_PLACE = /^(-C|-F|-pl|--(filter|workspace|prefix|dir|cwd|project|profile))$/;
const PUBLISHING_NAME =
  /^(?!test|lint|check|validate|verify|.*\b(dry|check|test|lint)\b)([\w.-]*[:_-])?(publish|deploy)([A-Z]\w*|[:_-][\w:-]+)?(\.(sh|[cm]?[jt]s|py))?$/;
const PUBLISHING_COMMAND =
  /^((git|docker([ -]compose| image)?|podman|gem|helm|(dotnet )?nuget) push|twine upload|(terraform|tofu|kubectl) apply|helm (install|upgrade)|pulumi up|aws s3 sync \S+ s3:|surge|gh release|mix hex\.publish|(\S+ (run )?)?(semantic-release|release-it|gh-pages|release(\.\w+)?)|goreleaser|vercel(?! (build|dev))|np)( |$)/;

const DELETES = /^(rm|rmdir|rimraf|del|shred|unlink|truncate|mv|git (rm|mv))( |$)|^find .* (-delete|-exec rm)\b/;
const DISCARDS_WORK = /^git (clean|reset|checkout|switch|restore|stash|commit|merge|rebase|pull|apply)\b/;
const REWRITES =
  /^(sed|perl) (.* )?(-\w*i|--in-place)|\s--(write|fix|apply|autocorrect)(-\w+)?( |$)|^(gofmt|goimports|gofumpt|prettier|shfmt) (.* )?-w\b|\bpre-commit run\b|^(go (fmt|generate|get)|patch)\b/;
const CHANGES_DEPENDENCIES =
  /^(npm|pnpm|yarn|bun|cargo|poetry|uv) (\+\S+ )?(add|remove|rm|uninstall|update|upgrade|version|pkg)\b|^(npm|pnpm|bun) (install|i) (-\S+ )*[^-\s]/;
/** These rewrite files unless they are told only to look. */
const FORMATTER =
  /^(\S+ run )?(black|isort|ruff format|cargo (\+\S+ )?fmt|(deno|terraform) fmt|(mix|dart|dotnet) format|go mod tidy)\b/;
const ONLY_LOOKS = / (--?(check|diff|dry-run|verify|set-exit)|-c\b)/;
const CHANGES_MACHINE =
  /^(apt(-get)?|brew|choco|apk|yum|dnf|snap|rustup|conda|(micro)?mamba|poetry (env|self)|nvm|corepack|pipx (install|inject)|uv (tool|python) install|gem (install|update)|cargo b?install|go install|(make|cmake) (.* )?(--)?install|yarn global|(git|npm|pnpm|yarn|poetry) config|systemctl|service|p?kill(all)?)( |$)|^(npm|pnpm|bun|dotnet) .*\s(-g|--global)\b|\bpip3? (uninstall|install .*--(user|system|break-system))|\b(playwright|cypress) install\b/;
const REACHES_OUT =
  /^(\S+ (run|exec) )?(curl|wget|ssh|scp|rsync|gh|aws|az|gcloud|kubectl|helm|terraform|docker(-compose)?|podman|psql|mysql|mongosh|redis-cli|codecov|coveralls|goveralls)( |$)/;
const CHANGES_DATA = /(^|[\s:_-])(db|migrate|seed|reset|drop)([\s:_-]|$)/;
const NEEDS_CLEAN_TREE = /^git (--\S+ )*(diff|diff-index|diff-files|status)\b/;

const USES_SUDO = /^(sudo|doas|su)( |$)/;

const lineOf = ({ words }: ShellCall) => words.join(' ');
const any = (calls: ShellCall[], pattern: RegExp) => calls.some((call) => pattern.test(lineOf(call)));

/** The first command, however deep in the project's scripts, that would publish or deploy. */
export function publishingStep(calls: ShellCall[]): string | undefined {
  const found = everyCall(calls).find(({ words }) => isPublishing(words));
  return found && lineOf(found);
}

/** The first command that would rewrite or delete the project's own files, or delete any outside it. */
export function destructiveStep(calls: ShellCall[], tree: Tree): string | undefined {
  const found = everyCall(calls).find((call) => rewrites(call, tree) || deletesWhatIsKept(call, tree));
  return found && lineOf(found);
}

/** Why yah will not run a command that it found in CI. The project's scripts may clear their own output. */
export function hazardOf(calls: ShellCall[], tree: Tree): string | undefined {
  const all = everyCall(calls);
  if (any(all, USES_SUDO)) return 'it uses sudo';
  if (publishingStep(calls)) return 'it publishes or deploys';
  if (any(spelledOut(calls), DELETES) || all.some((call) => deletesWhatIsKept(call, tree))) return 'it deletes files';
  if (all.some((call) => rewrites(call, tree))) return 'it rewrites files';
  if (any(all, CHANGES_MACHINE)) return 'it changes the machine';
  if (any(all, REACHES_OUT)) return 'it reaches a server or a container';
  if (calls.some(({ words }) => CHANGES_DATA.test(words.filter((word) => !word.startsWith('-')).join(' '))))
    return 'it may change a database';
  if (any(all, NEEDS_CLEAN_TREE)) return 'it fails on any uncommitted change';
  return hazardBehindArguments(all, tree);
}

/** Which part of a script its arguments pick cannot be told, so it counts as harmful if any part is. */
function hazardBehindArguments(calls: ShellCall[], tree: Tree): string | undefined {
  const reached = new Set(calls);
  const seen = new Set<string | undefined>();
  for (const { words, cwd } of reached) {
    for (const { file, text } of scriptGivenArguments(tree, words, cwd)) {
      if (seen.has(file)) continue;
      seen.add(file);
      const inner = everyCall(readScript({ tree, packages: [] }, text, cwd).calls);
      const harmful = inner.find(
        (call) =>
          isPublishing(call.words) ||
          rewrites(call, tree) ||
          deletesWhatIsKept(call, tree) ||
          [USES_SUDO, CHANGES_MACHINE, REACHES_OUT].some((pattern) => pattern.test(lineOf(call))),
      );
      if (harmful) return `with some arguments ${file} runs \`${shortened(lineOf(harmful))}\``;
      for (const call of inner) reached.add(call);
    }
  }
  return undefined;
}

/** Whether it installs or configures a tool, or swaps a dependency for another version. Neither checks the code. */
export function preparesMachine(call: ShellCall): boolean {
  const line = lineOf(call).replace(/^sudo (-\S+ |\w+=\S* )*/, '');
  return CHANGES_MACHINE.test(line) || CHANGES_DEPENDENCIES.test(line);
}

/** The calls that the command itself has, behind `xargs` or `sh -c` too, without those in the project's scripts. */
function spelledOut(calls: ShellCall[]): ShellCall[] {
  return calls.flatMap((call) => [
    call,
    ...call.scripts.flatMap((script) => (script.file ? [] : spelledOut(script.calls))),
  ]);
}

function rewrites(call: ShellCall, tree: Tree): boolean {
  const line = lineOf(call);
  const overwritten = /^(cp|tee)$/.test(call.words[0] ?? '') ? call.words.at(-1) : call.output;
  return (
    DISCARDS_WORK.test(line) ||
    REWRITES.test(line) ||
    CHANGES_DEPENDENCIES.test(line) ||
    (FORMATTER.test(line) && !ONLY_LOOKS.test(line)) ||
    (overwritten !== undefined && (/^(~|\$HOME)|(^|\/)\.env$/.test(overwritten) || !!tree.find(call.cwd, overwritten)))
  );
}

function deletesWhatIsKept(call: ShellCall, tree: Tree): boolean {
  if (!DELETES.test(lineOf(call)) || call.words[0] === 'find') return false;
  return call.words.slice(1).some((word) => {
    const path = within(call.cwd, word.replace(/(^|\/)\*$/, '$1'));
    const isOutside = /^(~|\$\{?HOME|\/(?!tmp\/))/.test(word) || path.startsWith('..');
    return word !== '' && (isOutside || tree.find('.', path) !== undefined || tree.hasFolder('.', path));
  });
}

function isPublishing(words: string[]): boolean {
  const operands = words
    .filter((word, at) => !word.startsWith('-') && word !== 'sudo' && !NAMES_A_PLACE.test(words[at - 1] ?? ''))
    .map((word) => (word.includes('://') ? word.replace(/\/\/.*/, '') : nameOf(word)));
  const program = operands.find((word) => !LAUNCHER.test(word)) ?? '';
  if (/^(docker|podman) buildx? /.test(operands.join(' '))) return words.includes('--push');
  if (NEVER_PUBLISHES.test(program) || words.includes('--dry-run') || words.includes('--test')) return false;
  // What follows these names a thing to test, whereas Maven and Gradle take a list of tasks.
  if (/^(cargo|go|dotnet|deno|bun|mix|dart|flutter|playwright) (test|vet|build|clippy|fmt) /.test(operands.join(' ')))
    return false;
  return operands.some((word) => PUBLISHING_NAME.test(word)) || PUBLISHING_COMMAND.test(operands.join(' '));
}
