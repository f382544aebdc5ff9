// Sorts what CI runs into setup, checks, and what yah leaves out. Each becomes one line that runs from the top.
import { type PipelineNode, parse, type Statement } from 'unbash';
import { posixWord, singleQuoted } from '../../../base/text/shell.ts';
import type { CheckKind } from '../check.ts';
import { hazardOf, preparesMachine } from '../hazards.ts';
import { kindOf, onlyInstalls, onlyReports, usesPip } from '../purpose.ts';
import type { RepoContents } from '../shell/callees.ts';
import { everyCall, readScript, type ShellCall } from '../shell/script.ts';
import { WORKSPACE } from './expressions.ts';
import { type CiJob, type CiStep, readJobs } from './workflows.ts';

export interface CiCommand {
  command: string;
  calls: ShellCall[];
  workflow: string;
  kind?: CheckKind;
  /** Why yah never runs it. */
  obstacle?: string;
  /** It runs only after a person confirms it, because it or an earlier step may do more than check the code. */
  needsTrial?: boolean;
  /** A step before it in its job may write what it reads. */
  followsBuild?: boolean;
}

export interface Ci {
  /** What installs the dependencies for those of the commands that can run. */
  setup?: { command: string; source: string };
  /** Each command that can reject a change, once. */
  commands: CiCommand[];
}

type CiStatement = Omit<CiCommand, 'workflow'> & { role: 'setup' | 'check' | 'prepares'; template: string };

/** Statements such as `cd` and `export`, which only set up the shell for the rest of their step. */
const SETS_UP_SHELL =
  /^(cd|pushd|popd|export|unset|source|\.|mkdir|ulimit|shopt) |^\w+=("[^"]*"|'[^']*'|\$\(.*\)|\S*)$|^(function |\w+ *\(\))/s;
const IS_CONDITION = /^(if|case) /;
const PYTHON_ENVIRONMENT = /^((source|\.) \S*bin\/activate|\S+ -m venv |virtualenv )/;
const ARRANGES_FILES = /^(cp|ln|touch|chmod|tar|unzip|git (fetch|submodule|lfs|config)|bundle config)$/;
const NEEDS_BASH = /\[\[|<\(|\{\w*,|&>|<<<| == |\$\{\w+[/^,]|\b(source|pushd|popd|shopt|function|pipefail)\b|\n/;
const RUNNER_VARIABLE = /\$\{?(GITHUB_(?!WORKSPACE)|RUNNER_)\w+/;
/** `CI` is set for every check, and the other only colours the output. */
const NEEDLESS_VARIABLE = /^(CI|CARGO_TERM_COLOR)$|\W/;
/** These hazards rule out every line of their step. The others rule out only their own line. */
const RULES_OUT_STEP = /sudo|publishes|deletes/;
const MAX_VARIANTS = 8;
const OWN_PYTHON = "python3 -m venv .venv && echo '*' > .venv/.gitignore && . .venv/bin/activate";

export function readCi(repository: RepoContents): Ci {
  const { jobs, unread } = readJobs(repository.tree);
  const known = new Map<string, CiStatement[]>();
  const sort = (step: CiStep) => {
    const key = JSON.stringify(step);
    const sorted = known.get(key) ?? sortStep(repository, step);
    known.set(key, sorted);
    return sorted;
  };
  const read = jobs.map((job) => readJob(job, sort));
  const commands = new Map<string, CiCommand>();
  for (const each of read.flatMap((job) => job.commands)) {
    const earlier = commands.get(each.command);
    if (!earlier || (earlier.obstacle && !each.obstacle) || (earlier.needsTrial && !each.needsTrial && !each.obstacle))
      commands.set(each.command, each);
  }
  const useful = read.filter((job) => job.commands.some(({ obstacle }) => !obstacle));
  const installs = useful.flatMap(({ setup }) => setup);
  const needsPython = installs.some(({ calls }) => usesPip(calls));
  const lines = installs.map(({ command }) => (/^(cd|export) |\|\|/.test(command) ? `(${command})` : command));
  const command = [...new Set([...(needsPython ? [OWN_PYTHON] : []), ...lines])].join(' && ');
  return {
    setup: command ? { command, source: useful[0]?.commands[0]?.workflow ?? '' } : undefined,
    commands: [
      ...commands.values(),
      ...unread.map(({ step, reason }) => ({ command: step, calls: [], workflow: step, obstacle: reason })),
    ],
  };
}

function readJob({ workflow, variants }: CiJob, sort: (step: CiStep) => CiStatement[]) {
  const commands: (CiCommand & CiStatement)[] = [];
  const all = variants.map((steps) => steps.flatMap(sort));
  const reasonsGiven = new Set<string>();
  let taken = 0;
  for (const sorted of all) {
    const checks = sorted.filter(({ role }) => role === 'check');
    const fresh = checks.filter(({ command }) => !commands.some((each) => each.command === command && !each.obstacle));
    const seen = new Set(commands.map(({ template }) => template));
    // Another build in the same folder would need the steps after it again.
    const rebuilds =
      fresh.some(({ kind, template }) => kind === 'build' && seen.has(template)) && fresh.length < checks.length;
    const isSkipped = taken >= MAX_VARIANTS || rebuilds;
    if (fresh.some(({ obstacle }) => !obstacle)) taken++;
    for (const each of fresh) {
      const obstacle = each.obstacle ?? (isSkipped ? 'it is one of the other entries of a matrix' : undefined);
      // A step that is left out for several entries of a matrix is reported once.
      if (obstacle && seen.has(each.template) && !isOwnScript(each)) {
        if (reasonsGiven.has(obstacle)) continue;
        reasonsGiven.add(obstacle);
      }
      const before = sorted.slice(0, sorted.indexOf(each));
      commands.push({
        ...each,
        workflow,
        obstacle,
        followsBuild: before.some(({ role, kind = 'build' }) => role === 'check' && kind === 'build'),
        needsTrial: ![...before, each].every(isFamiliar) || (sorted !== all[0] && !isOwnScript(each)),
      });
    }
  }
  // The other entries install other versions of the same things.
  return { commands, setup: all[0]?.filter(({ role, obstacle }) => role === 'setup' && !obstacle) ?? [] };
}

const arranges = (call: ShellCall) =>
  preparesMachine(call) || [1, 2].some((count) => ARRANGES_FILES.test(call.words.slice(0, count).join(' ')));

const isOwnScript = ({ calls }: CiStatement) => calls.every(({ scripts }) => scripts.some(({ file }) => file));

/** A script of the project, or a tool that is known only to read the code. */
function isFamiliar(step: CiStatement): boolean {
  const { role, obstacle, kind } = step;
  if (role !== 'check') return role === 'setup';
  return !obstacle && (isOwnScript(step) || (kind !== undefined && kind !== 'build'));
}

function sortStep(repository: RepoContents, step: CiStep): CiStatement[] {
  const shellSetup: string[] = [];
  const sorted = statementsOf(step.text).flatMap((statement): CiStatement[] => {
    // Setup makes a Python environment of its own, and every check is run in it.
    if (PYTHON_ENVIRONMENT.test(statement) || /^set [-+]/.test(statement)) return [];
    const own = readScript(
      repository,
      [...shellSetup.filter((each) => each.startsWith('cd ')), statement].join('\n'),
      step.cwd,
    );
    const acts = own.calls.filter(({ words }) => !IS_CONDITION.test(statement) || !/^(\[|test)$/.test(words[0] ?? ''));
    if (SETS_UP_SHELL.test(statement) || (acts.length === 0 && IS_CONDITION.test(statement))) {
      // A check is run again and again in one folder.
      shellSetup.push(statement.replace(/^mkdir (?!-p)/, 'mkdir -p '));
      return [];
    }
    const command = asOneLine(step, [...shellSetup, statement]);
    const hazard = hazardOf(
      readScript(repository, [...shellSetup, statement].join('\n'), step.cwd).calls,
      repository.tree,
    );
    const runner = command.match(RUNNER_VARIABLE)?.[0].replace('{', '');
    const obstacle = step.obstacle ?? hazard ?? (runner && `only a run of CI knows ${runner}`);
    const read = { command, calls: readScript(repository, command).calls, obstacle, template: step.template };

    const role = roleOf(acts, own.alwaysPasses && !usesPipefail(step, [statement]), hazard);
    if (role !== 'check') return role ? [{ ...read, role }] : [];
    return [{ ...read, role, kind: kindOf(acts), obstacle: obstacle ?? doubtAbout(acts, statement) }];
  });
  const stepHazard = sorted.find(({ obstacle }) => obstacle && RULES_OUT_STEP.test(obstacle))?.obstacle;
  return sorted.map((each) => ({
    ...each,
    obstacle: each.obstacle ?? stepHazard?.replace(/^it/, 'its step'),
  }));
}

/** Undefined for a statement that only prints. */
function roleOf(calls: ShellCall[], alwaysPasses: boolean, hazard?: string): CiStatement['role'] | undefined {
  if (calls.length > 0 && onlyReports(calls) && !hazard)
    return calls.some(({ output }) => output) ? 'prepares' : undefined;
  if (calls.length > 0 && calls.every(arranges)) return 'prepares';
  if (onlyInstalls(calls)) return 'setup';
  // A line whose failure is ignored cannot be a check.
  if (alwaysPasses) return 'prepares';
  const isPlumbing = everyCall(calls).some((call) => preparesMachine(call) || RUNNER_VARIABLE.test(call.output ?? ''));
  return isPlumbing && !isRecognised(calls) ? 'prepares' : 'check';
}

/** It starts a known tool or one of the project's scripts. */
const isRecognised = (calls: ShellCall[]) =>
  kindOf(calls) !== undefined || calls.some(({ scripts }) => scripts.some(({ file }) => file));

/** One unknown program may well be a check. Several, with no `test` or `exit` to make them fail, could do anything. */
function doubtAbout(calls: ShellCall[], statement: string): string | undefined {
  // Outside setup, pip would install into whichever Python is active.
  if (usesPip(calls)) return 'it changes the machine';
  const isUnclear = calls.length > 1 && !isRecognised(calls) && !/^(!|test|\[+) |\bexit [1-9]/.test(statement);
  return isUnclear ? 'yah cannot tell what it does' : undefined;
}

const usesPipefail = ({ pipefail, text }: CiStep, statements: string[]) =>
  (pipefail || text.includes('pipefail')) && statements.some((each) => /[^|]\|[^|]/.test(each));

/** A script's lines, and the parts of `a && b`. A script that starts something in the background stays whole. */
function statementsOf(source: string): string[] {
  const script = source.replaceAll('\r\n', '\n').replace(/[ \t]*\\\n\s*/g, ' ');
  const { commands, errors } = parse(script);
  const isWhole =
    errors?.length || commands.some(({ background }) => background) || /(?<!<)<<(?!<)|\bset \+e|\$\?/.test(script);
  if (isWhole) return [script.trim()];
  const partsOf = ({ command }: Statement): readonly (Statement['command'] | PipelineNode)[] =>
    command.type === 'AndOr' && command.operators.every((each) => each === '&&') ? command.commands : [command];
  return commands.flatMap(partsOf).map(({ pos, end }) => script.slice(pos, end).trim());
}

function asOneLine(step: CiStep, statements: string[]): string {
  const { cwd, env } = step;
  const assigned = Object.entries(env)
    .filter(([name]) => !NEEDLESS_VARIABLE.test(name))
    .map(
      ([name, value]) =>
        `${name}=${value
          .split(WORKSPACE)
          .map((part) => part && posixWord(part))
          .join(`"${WORKSPACE}"`)}`,
    );
  const wantsPipefail = usesPipefail(step, statements);
  const joined = statements
    .map((each) => (statements.length > 1 && each.includes('||') ? `{ ${each}; }` : each))
    .join(' && ');
  const body =
    wantsPipefail || NEEDS_BASH.test(joined)
      ? `bash -e${wantsPipefail ? 'o pipefail' : ''} -c ${singleQuoted(statements.join('\n'))}`
      : joined;
  const isSimple = !/[$&|;(`]|^(if|for|!) /.test(body);
  return [
    ...([body, ...assigned].some((each) => /\$\{?GITHUB_WORKSPACE/.test(each))
      ? ['export GITHUB_WORKSPACE="$PWD"']
      : []),
    ...(cwd === '.' ? [] : [`cd ${posixWord(cwd)}`]),
    ...(assigned.length === 0 || isSimple
      ? [[...assigned, body].join(' ')]
      : [`export ${assigned.join(' ')}`, body.includes('||') && body === statements[0] ? `{ ${body}; }` : body]),
  ].join(' && ');
}
