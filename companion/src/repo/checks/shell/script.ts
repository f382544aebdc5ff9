// What a shell command would start, as far as its text and the project's own scripts show. Nothing is run.
import { type Command, parse } from 'unbash';
import { within } from '../../paths.ts';
import { type Callee, calleesOf, type RepoContents } from './callees.ts';
import { cannotFail } from './cannot-fail.ts';

/** One simple command. */
export interface ShellCall {
  /** Without what only launches it, such as `npx` or `python -m`. */
  words: string[];
  cwd: string;
  /** Each as `NAME=value`. */
  variables: string[];
  /** The file that its output is sent to. */
  output?: string;
  /** The project's own scripts that it starts. */
  scripts: (Callee & Script)[];
}

export interface Script {
  calls: ShellCall[];
  /** It exits 0 whatever the code does. */
  alwaysPasses: boolean;
}

interface ShellState {
  cwd: string;
  variables: string[];
}

const LAUNCHER = /^(npx|bunx|pnpx|env|cross-env|exec|time|xvfb-run|python[\d.]*|\$\{?\w+\}?|\w+=.*|-.*)$/s;
const ASSIGNMENT = /^\w+=/;
const DOES_NOTHING =
  /^(true|:|(echo|printf|sleep|ls|pwd|date|cat)( .*)?|node (-v|--version|(-e|--eval|-p) ?(\d*|(process\.exit\(0?\)|console\.log\([^()]*\));?)))$/s;

export function readScript(repository: RepoContents, text: string, cwd = '.'): Script {
  // Each script is read once, however many call it. One that calls itself is cut short there.
  const known = new Map<string, Script>();

  function read(source: string, start: ShellState): Script {
    const key = JSON.stringify([source, start.cwd, start.variables]);
    const earlier = known.get(key);
    if (earlier) return earlier;
    known.set(key, { calls: [], alwaysPasses: false });
    const syntax = parse(source);
    const calls = new Map<Command, ShellCall>();
    walk(syntax, { ...start }, (command, place) => {
      const call = callOf(command, place);
      const scripts = calleesOf(repository, call.words, call.cwd).map((callee) => ({
        ...callee,
        ...read(callee.text, { cwd: callee.cwd, variables: call.variables }),
      }));
      calls.set(command, { ...call, scripts });
    });
    const script = {
      calls: [...calls.values()].filter(({ words }) => !/^(cd|export|)$/.test(words[0] ?? '')),
      alwaysPasses: cannotFail(syntax.commands, (command) => alwaysSucceeds(calls.get(command))),
    };
    known.set(key, script);
    return script;
  }

  return read(text, { cwd, variables: [] });
}

/** These calls and all that they lead to. */
export function everyCall(calls: ShellCall[], { exactOnly = false } = {}): ShellCall[] {
  const found = new Set(calls);
  for (const { scripts } of found)
    for (const script of scripts) if (!exactOnly || !script.isInexact) for (const call of script.calls) found.add(call);
  return [...found];
}

/** What some commands run, to tell whether another would do anything more. */
export class Coverage {
  private readonly variables = new Map<string, string[][]>();

  constructor(commands: Pick<Script, 'calls'>[] = []) {
    for (const each of commands) this.add(each);
  }

  add({ calls }: Pick<Script, 'calls'>): void {
    for (const call of everyCall(calls, { exactOnly: true }))
      this.variables.set(keyOf(call), [...(this.variables.get(keyOf(call)) ?? []), call.variables]);
  }

  has({ calls }: Pick<Script, 'calls'>): boolean {
    return calls.every(
      (call) =>
        this.variables.get(keyOf(call))?.some((set) => call.variables.every((each) => set.includes(each))) ||
        (call.scripts.length > 0 && call.scripts.every((script) => !script.isInexact && this.has(script))),
    );
  }
}

const keyOf = ({ cwd, words }: ShellCall) => JSON.stringify([cwd, words]);

function alwaysSucceeds(call?: ShellCall): boolean {
  if (!call) return false;
  const main = call.scripts.filter(({ isHook }) => !isHook);
  if (main.length === 0) return DOES_NOTHING.test(call.words.join(' '));
  return main.every(({ alwaysPasses, isInexact }) => alwaysPasses && !isInexact);
}

/** Visits each command in the order written. A subshell keeps its `cd` and `export` to itself. */
function walk(node: unknown, outer: ShellState, visit: (command: Command, place: ShellState) => void): void {
  if (typeof node !== 'object' || node === null) return;
  const type = Reflect.get(node, 'type');
  const place = type === 'Subshell' || type === 'CommandExpansion' ? { ...outer } : outer;
  if (type === 'Command') visit(node as Command, place);
  // The parser fills these in only when they are asked for.
  const lazy = ['parts', 'script', 'suffix'].map((key) => Reflect.get(node, key));
  for (const inner of new Set([...Object.values(node), ...lazy])) walk(inner, place, visit);
}

/** Also moves `place` on, after a `cd` or an `export`. */
function callOf({ name, prefix, args, redirects }: Command, place: ShellState): Omit<ShellCall, 'scripts'> {
  const all = [name?.value ?? '', ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))];
  const start = Math.max(
    0,
    all.findIndex((word) => !LAUNCHER.test(word)),
  );
  const words = all.slice(start);
  if (words[0] === 'cd') place.cwd = within(place.cwd, words[1] ?? '');
  if (words[0] === 'export') place.variables = [...new Set([...place.variables, ...words.slice(1)])];
  const own = [...prefix.flatMap((each) => (each.type === 'Assignment' ? each.text : [])), ...all.slice(0, start)];
  const output = redirects
    .flatMap((each) => (each.type === 'Redirect' && /^&?>[>|]?$/.test(each.operator) ? (each.target?.value ?? []) : []))
    .find((target) => !target.startsWith('/dev/'));
  const variables = [...new Set([...place.variables, ...own.filter((word) => ASSIGNMENT.test(word))])];
  return { words, cwd: place.cwd, variables, output };
}
