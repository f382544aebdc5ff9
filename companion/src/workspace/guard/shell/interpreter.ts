// Follows a shell script down every path that it could take, without running anything.
import type * as Syntax from 'unbash';
import { parse } from 'unbash';
import { refuseWrite } from '../checkout-writes.ts';
import { type GuardLimits, type Program, type ProgramCall, programName } from './call.ts';
import { SUSPECT, UNKNOWN } from './unknown.ts';
import { asList, Expander, itemsOf } from './words.ts';
import {
  assign,
  combined,
  distinct,
  endingIn,
  leaveSubshell,
  note,
  noteWrite,
  pathIn,
  readFile,
  restore,
  variable,
  type World,
  withoutStatus,
  writtenFile,
} from './world.ts';

const MAX_STEPS = 50_000;
const MAX_DEPTH = 200;
const MAX_ROUNDS = 50;

export class TooComplex extends Error {}

export class Interpreter {
  /** Code that did not parse cleanly, so that some of it may not have been followed. */
  readonly unparsed: string[] = [];
  private readonly functions = new Map<string, Syntax.SyntaxNode>();
  private code = '';
  private steps = 0;
  private depth = 0;

  constructor(
    private readonly program: Program,
    private readonly limits: GuardLimits,
  ) {}

  runCode(code: string, world: World, stdin: string): World[] {
    const outer = this.code;
    this.code = code;
    const worlds = this.run(parse(code), [world], stdin);
    this.code = outer;
    return worlds;
  }

  private run(node: Syntax.SyntaxNode, worlds: World[], stdin: string): World[] {
    const starts = distinct(worlds.map(withoutStatus));
    return distinct(starts.flatMap((world) => this.step(() => this.follow(node, world, stdin))));
  }

  private step(work: () => World[]): World[] {
    if (++this.steps > MAX_STEPS || ++this.depth > MAX_DEPTH)
      throw new TooComplex('it is too long or too deeply nested');
    const worlds = work();
    this.depth--;
    return worlds;
  }

  private follow(node: Syntax.SyntaxNode, world: World, stdin: string): World[] {
    const run = (inner: Syntax.SyntaxNode, worlds = [world]) => this.run(inner, worlds, stdin);
    // A branch that is not expected to run is judged all the same, but leaves no trace.
    const branch = (inner: Syntax.SyntaxNode, taken: World[], before = [world]) => {
      if (taken.length === 0) run(inner, before);
      return run(inner, taken);
    };
    const words = this.expander(world, stdin);
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
        if ('errors' in node && node.errors?.length) this.unparsed.push(this.code);
        return node.commands.reduce((worlds, command) => run(command, worlds), [world]);
      case 'Statement':
        // What follows a background job may run before it or after it.
        return node.background ? [world, ...leaveSubshell(run(node.command), world)] : run(node.command);
      case 'Command':
        return this.command(node, words, stdin);
      case 'Pipeline':
        return this.pipeline(node, world, stdin);
      case 'AndOr':
        return node.commands.reduce((worlds: World[], command, index) => {
          if (index === 0) return run(command);
          const [runsAfter, skipsAfter] = node.operators[index - 1] === '||' ? ['failed', 'ok'] : ['ok', 'failed'];
          return [...endingIn(skipsAfter, worlds), ...branch(command, endingIn(runsAfter, worlds), worlds)];
        }, []);
      case 'If': {
        let left = [world];
        const ends = [node, ...node.elif].flatMap(({ clause, then }) => {
          const tested = branch(clause, left);
          left = endingIn('failed', tested);
          return branch(then, endingIn('ok', tested));
        });
        return [...ends, ...(node.else ? branch(node.else, left) : left.map(withoutStatus))];
      }
      case 'BraceGroup':
        return run(node.body);
      case 'Subshell':
      case 'Coproc':
        return leaveSubshell(run(node.body), world);
      case 'Redirected':
        return this.redirected(node.redirects, words, stdin, (inner, input) => this.run(node.command, [inner], input));
      case 'Function':
        this.functions.set(node.name.value, node.body);
        return [world];
      case 'For':
      case 'Select': {
        const values = node.wordlist?.flatMap((word) => words.fields(word)) ?? itemsOf(variable(world, '@') ?? UNKNOWN);
        const followed = values.length > MAX_ROUNDS ? [...values.slice(0, MAX_ROUNDS), UNKNOWN] : values;
        return this.loop([node.body], words.world, stdin, node.name.value, followed);
      }
      case 'While':
        return this.loop([node.clause, node.body], world, stdin);
      case 'ArithmeticFor':
        for (const part of [node.initialize, node.test, node.update]) if (part) words.visit(part);
        return this.loop([node.body], words.world, stdin);
      case 'Case':
        for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)]) words.visit(word);
        return [words.world, ...node.items.flatMap(({ body }) => run(body, [words.world]))];
      default:
        words.visit(node);
        return [words.world];
    }
  }

  /**
   * Follows a round for each value of the variable `name`, or else two, so that one sees what another changed.
   * Any round may be the last, since `break` and the loop's test are not evaluated.
   */
  private loop(bodies: Syntax.CompoundList[], world: World, stdin: string, name = '', values = ['', '']): World[] {
    let worlds = [world];
    const ends = values.flatMap((value) => {
      worlds = worlds.map((each) => assign(each, name, value));
      return bodies.flatMap((body) => {
        worlds = this.run(body, worlds, stdin);
        return worlds;
      });
    });
    // Ends that differ in variables alone count as one, or a long list would make everything unknown.
    return [...worlds, ...leaveSubshell(ends, combined(worlds))].map(withoutStatus);
  }

  private pipeline({ commands, prefixes }: Syntax.Pipeline, world: World, stdin: string): World[] {
    let piped = { world, output: stdin };
    for (const command of commands.slice(0, -1)) piped = this.capture(command, piped.world, piped.output);
    const last = commands.at(-1);
    const ends = last ? this.run(last, [piped.world], piped.output) : [world];
    const worlds = commands.length > 1 ? leaveSubshell(ends, world) : ends;
    return prefixes.some(({ type }) => type === 'Negation') ? worlds.map(withoutStatus) : worlds;
  }

  private capture(node: Syntax.SyntaxNode, world: World, stdin: string): { world: World; output: string } {
    const end = combined(this.run(node, [note(world, 'output', '')], stdin));
    return { world: restore(end, world, /^(\$|output$|status$)/), output: end.get('output') ?? UNKNOWN };
  }

  private expander(world: World, stdin: string): Expander {
    return new Expander(world, (script, before) => {
      if (!script) throw new Error('it is too deeply nested');
      return this.capture(script, before, stdin);
    });
  }

  private command({ name, prefix, args, redirects }: Syntax.Command, words: Expander, stdin: string): World[] {
    const argv = [...(name ? [name] : []), ...args].flatMap((word) =>
      word.type === 'Word' ? words.fields(word) : [`${word.name}=${assignedValue(word, words)}`],
    );
    const before = words.world;
    const assignments = prefix.filter((each) => each.type === 'Assignment');
    for (const assignment of assignments) {
      const value = assignedValue(assignment, words);
      words.world = assign(words.world, assignment.name, value);
    }
    const worlds = this.redirected(redirects, words, stdin, (inner, input) => {
      const body = this.functions.get(argv[0] ?? '');
      if (body) return restoring(this.run(body, [assign(inner, '@', asList(argv.slice(1)))], input), ['@'], inner);
      if (argv.length > 0) return this.runProgram(argv, inner, input);
      // `$(<file)` is the file's text.
      return redirects.length > 0 ? this.runProgram(['cat'], inner, input) : [inner];
    });
    const temporary = argv.length > 0 ? assignments.map((assignment) => assignment.name) : [];
    return restoring(worlds, temporary, before);
  }

  private runProgram([path = '', ...args]: string[], world: World, stdin: string): World[] {
    const isOwnScript = path.includes('/') && writtenFile(world, path) === SUSPECT;
    const call: ProgramCall = {
      name: isOwnScript ? 'sh' : programName(path),
      args: isOwnScript ? [path, ...args] : args,
      stdin,
      world,
      ...this.limits,
      runCode: (code, inner) => this.runCode(code, inner, code === stdin ? UNKNOWN : stdin),
      runProgram: (words, inner, input = stdin) => this.runProgram(words, inner, input),
    };
    return this.step(() => this.program(call));
  }

  private redirected(
    redirects: readonly Syntax.Redirection[],
    words: Expander,
    stdin: string,
    work: (world: World, stdin: string) => World[],
  ): World[] {
    let input = stdin;
    let sink = '';
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        const { parts, text } = redirect.body;
        input = parts ? words.join(parts) : redirect.delimiter?.quoted ? text : text.replace(/\\([$`\\])/g, '$1');
        continue;
      }
      const { operator, descriptor } = redirect;
      const target = redirect.target ? words.text(redirect.target) : UNKNOWN;
      if (operator === '<<<') input = `${target}\n`;
      else if (operator === '<') input = readFile(words.world, target, input);
      else if (operator.includes('>')) {
        const path = operator === '>&' && /^(\d+|-)$/.test(target) ? '/dev/null' : target;
        refuseWrite(this.limits, words.world, path);
        if (descriptor?.type !== 'FileDescriptor' || descriptor.value === 1) sink = path;
      }
    }
    const { world } = words;
    if (!sink) return work(world, input);
    const file = pathIn(world, sink);
    return work(note(world, 'output', ''), input).map((end) =>
      noteWrite(restore(end, world, /^output$/), file, end.get('output') ?? UNKNOWN),
    );
  }
}

/** Gives variables that were set for one command their earlier values back. */
const restoring = (worlds: World[], names: string[], before: World) =>
  worlds.map((world) => names.reduce((each, name) => assign(each, name, variable(before, name)), world));

function assignedValue({ name, value, append, index }: Syntax.Assignment, words: Expander): string {
  const earlier = append ? (variable(words.world, name) ?? UNKNOWN) : '';
  if (value.type === 'ArrayValue') {
    return asList([...itemsOf(earlier), ...value.elements.flatMap((element) => words.fields(element))]);
  }
  const text = words.text(value);
  if (index) words.visit(index);
  return index ? UNKNOWN : earlier + text;
}
