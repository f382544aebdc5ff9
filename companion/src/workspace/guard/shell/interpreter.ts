// Follows a shell script down every path that it could take, without running anything.
import {
  type AndOr,
  type Assignment,
  type Command,
  type CompoundList,
  type If,
  type ParsedScript,
  type Pipeline,
  parse,
  type Redirection,
  type Statement,
  type SyntaxNode,
} from 'unbash';
import { refuseWrite } from '../checkout-writes.ts';
import { type Call, type Limits, type Program, programName } from './call.ts';
import { SUSPECT, UNKNOWN } from './unknown.ts';
import { asList, Expander, itemsOf } from './words.ts';
import {
  assign,
  blur,
  distinct,
  joinOutcomes,
  leaveSubshell,
  mapOutcome,
  mayFail,
  noteWrite,
  type Outcome,
  readFile,
  restoring,
  succeeds,
  variable,
  type World,
  worldsOf,
  writtenFile,
} from './world.ts';

const MAX_STEPS = 50_000;
const MAX_DEPTH = 200;
const MAX_ROUNDS = 50;

export class TooComplex extends Error {}

export class Interpreter {
  /** Code that did not parse cleanly, so that some of it may not have been followed. */
  readonly unparsed: string[] = [];
  private readonly functions = new Map<string, SyntaxNode>();
  private code = '';
  private steps = 0;
  private depth = 0;

  constructor(
    private readonly program: Program,
    private readonly limits: Limits,
  ) {}

  runCode(code: string, world: World, stdin: string): Outcome {
    const outer = this.code;
    this.code = code;
    const outcome = this.run(parse(code), world, stdin);
    this.code = outer;
    return outcome;
  }

  private run(node: SyntaxNode, world: World, stdin: string): Outcome {
    return this.step(() => this.follow(node, world, stdin));
  }

  private step(work: () => Outcome): Outcome {
    if (++this.steps > MAX_STEPS || ++this.depth > MAX_DEPTH)
      throw new TooComplex('it is too long or too deeply nested');
    const outcome = work();
    this.depth--;
    return outcome;
  }

  private runAll(node: SyntaxNode, worlds: World[], stdin: string): Outcome {
    return joinOutcomes(worlds.map((world) => this.run(node, world, stdin)));
  }

  /** A branch that is not expected to run is judged all the same, but leaves no trace. */
  private runBranch(node: SyntaxNode, taken: World[], before: World[], stdin: string): Outcome {
    if (taken.length === 0) this.runAll(node, before, stdin);
    return this.runAll(node, taken, stdin);
  }

  private follow(node: SyntaxNode, world: World, stdin: string): Outcome {
    switch (node.type) {
      case 'Script':
        if (node.errors?.length) this.unparsed.push(this.code);
        return this.sequence(node.commands, world, stdin);
      case 'CompoundList':
        return this.sequence(node.commands, world, stdin);
      case 'Statement': {
        const outcome = this.run(node.command, world, stdin);
        // What follows a background job may run before it or after it.
        return node.background ? joinOutcomes([succeeds(world), leaveSubshell(outcome, world)]) : outcome;
      }
      case 'Command':
        return this.command(node, world, stdin);
      case 'Pipeline':
        return this.pipeline(node, world, stdin);
      case 'AndOr':
        return this.andOr(node, world, stdin);
      case 'If':
        return this.conditional(node, world, stdin);
      case 'BraceGroup':
        return this.run(node.body, world, stdin);
      case 'Subshell':
      case 'Coproc':
        return leaveSubshell(this.run(node.body, world, stdin), world);
      case 'Redirected':
        return this.redirected(node.redirects, this.expander(world), stdin, (...at) => this.run(node.command, ...at));
      case 'Function':
        this.functions.set(node.name.value, node.body);
        return succeeds(world);
      case 'For':
      case 'Select': {
        const words = this.expander(world);
        const values = node.wordlist?.flatMap((word) => words.fields(word)) ?? itemsOf(variable(world, '@') ?? UNKNOWN);
        const followed = values.length > MAX_ROUNDS ? [...values.slice(0, MAX_ROUNDS), UNKNOWN] : values;
        const rounds = followed.map((value) => (before: World) => assign(before, node.name.value, value));
        return this.loop([node.body], rounds, words.world, stdin);
      }
      case 'While':
        return this.loop([node.clause, node.body], TWO_ROUNDS, world, stdin);
      case 'ArithmeticFor': {
        const after = this.substituteIn([node.initialize, node.test, node.update], world);
        return this.loop([node.body], TWO_ROUNDS, after, stdin);
      }
      case 'Case': {
        const after = this.substituteIn([node.word, ...node.items.flatMap(({ pattern }) => pattern)], world);
        return joinOutcomes([succeeds(after), ...node.items.map(({ body }) => this.run(body, after, stdin))]);
      }
      default:
        return mayFail(this.substituteIn([node], world));
    }
  }

  private sequence(statements: readonly Statement[], world: World, stdin: string): Outcome {
    return statements.reduce((before, next) => this.runAll(next, worldsOf(before), stdin), succeeds(world));
  }

  private andOr({ commands, operators }: AndOr, world: World, stdin: string): Outcome {
    return commands.reduce((before: Outcome, command, index) => {
      const isOr = operators[index - 1] === '||';
      const after = this.runBranch(command, isOr ? before.failed : before.ok, worldsOf(before), stdin);
      return joinOutcomes([after, isOr ? { ok: before.ok, failed: [] } : { ok: [], failed: before.failed }]);
    }, succeeds(world));
  }

  private conditional(node: If, world: World, stdin: string): Outcome {
    const outcomes: Outcome[] = [];
    let remaining = [world];
    for (const branch of [node, ...node.elif]) {
      const { ok, failed } = this.runBranch(branch.clause, remaining, [world], stdin);
      outcomes.push(this.runBranch(branch.then, ok, [world], stdin));
      remaining = failed;
    }
    const otherwise = node.else ? this.runBranch(node.else, remaining, [world], stdin) : { ok: remaining, failed: [] };
    return joinOutcomes([...outcomes, otherwise]);
  }

  /** Any round may be the last, since `break` and the loop's test are not evaluated. */
  private loop(bodies: CompoundList[], rounds: ((world: World) => World)[], world: World, stdin: string): Outcome {
    let worlds = [world];
    const ends = rounds.flatMap((begin) => {
      worlds = worlds.map(begin);
      return bodies.flatMap((body) => {
        worlds = worldsOf(this.runAll(body, worlds, stdin));
        return worlds;
      });
    });
    // Ends that differ in variables alone count as one, or a long list would blur everything.
    const last = blur(worlds);
    const all = distinct([...worlds, ...ends.map((end) => ({ ...last, disk: end.disk }))]);
    return { ok: all, failed: all };
  }

  private pipeline({ commands, prefixes }: Pipeline, world: World, stdin: string): Outcome {
    let piped = { world, output: stdin };
    for (const command of commands.slice(0, -1)) piped = this.capture(command, piped.world, piped.output);
    const last = commands.at(-1);
    const outcome = last ? this.run(last, piped.world, piped.output) : succeeds(world);
    const { ok, failed } = commands.length > 1 ? leaveSubshell(outcome, world) : outcome;
    const isNegated = prefixes.filter(({ type }) => type === 'Negation').length % 2 === 1;
    return isNegated ? { ok: failed, failed: ok } : { ok, failed };
  }

  private capture(node: SyntaxNode, world: World, stdin: string): { world: World; output: string } {
    const end = blur(worldsOf(this.run(node, { ...world, output: '' }, stdin)));
    return { world: { ...world, disk: end.disk }, output: end.output ?? UNKNOWN };
  }

  private expander(world: World, stdin = UNKNOWN): Expander {
    return new Expander(world, (script: ParsedScript | undefined, before) => {
      if (!script) throw new Error('it is too deeply nested');
      return this.capture(script, before, stdin);
    });
  }

  private substituteIn(nodes: (SyntaxNode | undefined)[], world: World): World {
    const words = this.expander(world);
    for (const node of nodes) if (node) words.visit(node);
    return words.world;
  }

  private command({ name, prefix, args, redirects }: Command, world: World, stdin: string): Outcome {
    const words = this.expander(world, stdin);
    const argv = [...(name ? [name] : []), ...args].flatMap((word) =>
      word.type === 'Word' ? words.fields(word) : [`${word.name}=${assignedValue(word, words)}`],
    );
    const assignments = prefix.filter((each) => each.type === 'Assignment');
    for (const assignment of assignments) {
      const value = assignedValue(assignment, words);
      words.world = assign(words.world, assignment.name, value);
    }
    const outcome = this.redirected(redirects, words, stdin, (inner, input) => {
      if (argv.length > 0) return this.invoke(argv, inner, input);
      // `$(<file)` is the file's text.
      return redirects.length > 0 ? this.runProgram(['cat'], inner, input) : mayFail(inner);
    });
    if (argv.length === 0) return outcome;
    return restoring(
      outcome,
      assignments.map((assignment) => assignment.name),
      world,
    );
  }

  private invoke(argv: string[], world: World, stdin: string): Outcome {
    const [name = '', ...args] = argv;
    const body = this.functions.get(name);
    if (!body) return this.runProgram(argv, world, stdin);
    return restoring(this.run(body, assign(world, '@', asList(args)), stdin), ['@'], world);
  }

  private runProgram([path = '', ...args]: string[], world: World, stdin: string): Outcome {
    const isOwnScript = path.includes('/') && writtenFile(world, path) === SUSPECT;
    const call: Call = {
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
    redirects: readonly Redirection[],
    words: Expander,
    stdin: string,
    work: (world: World, stdin: string) => Outcome,
  ): Outcome {
    let input = stdin;
    let sink: string | undefined;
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
    const path = sink;
    return mapOutcome(work({ ...world, output: '' }, input), (end) => ({
      ...noteWrite({ ...end, shell: world.shell }, path, end.output ?? UNKNOWN),
      shell: end.shell,
      output: world.output,
    }));
  }
}

// The second round sees what the first one changed.
const TWO_ROUNDS = [(world: World) => world, (world: World) => world];

function assignedValue({ name, value, append, index }: Assignment, words: Expander): string {
  const earlier = append ? (variable(words.world, name) ?? UNKNOWN) : '';
  if (value.type === 'ArrayValue') {
    return asList([...itemsOf(earlier), ...value.elements.flatMap((element) => words.fields(element))]);
  }
  const text = words.text(value);
  if (index) words.visit(index);
  return index ? UNKNOWN : earlier + text;
}
