// The files in which a project names its tasks. Each is read as a table of shell scripts.
import * as z from 'zod';
import { json, table, yaml } from '../../map/formats.ts';
import type { Tree } from '../../map/tree.ts';

type Tasks = Map<string, string>;

export interface TaskFile {
  path: string;
  tasks: Tasks;
}

const MAX_EXPANSIONS = 4;
const strings = (entries: [string, unknown][]): Tasks =>
  new Map(entries.flatMap(([name, text]) => (typeof text === 'string' ? [[name, text]] : [])));

const scriptsSchema = z.object({ scripts: table, tasks: table });
const step = z.union([
  z.string(),
  z.object({ cmd: z.string() }).transform(({ cmd }) => cmd),
  z.object({ task: z.string() }).transform(({ task }) => `task ${task}`),
]);
const steps = z.array(step.catch('')).catch([]);
const taskfileTask = z.union([
  z.string(),
  z.array(step).transform((all) => all.join(' && ')),
  z
    .object({ deps: steps, cmds: steps, cmd: z.string().optional() })
    .transform(({ deps, cmds, cmd = '' }) =>
      [...deps.map((name) => name.replace(/^(task )?/, 'task ')), ...cmds, cmd].filter(Boolean).join(' && '),
    ),
]);

const READERS = {
  npm: { names: ['package.json'], read: (tree, path) => strings(Object.entries(manifestAt(tree, path).scripts)) },
  deno: {
    names: ['deno.json', 'deno.jsonc'],
    read: (tree, path) =>
      strings(Object.entries(manifestAt(tree, path).tasks).map(([name, task]) => [name, Object(task).command ?? task])),
  },
  composer: {
    names: ['composer.json'],
    read(tree, path) {
      // A script is a list of steps, where `@name` calls another script.
      const asShell = (each: unknown) => String(each).replace(/^@(?!php |composer |putenv )/, 'composer run ');
      const scripts = Object.entries(manifestAt(tree, path).scripts);
      return new Map(scripts.map(([name, all]) => [name, [all].flat().map(asShell).join(' && ')]));
    },
  },
  make: { names: ['GNUmakefile', 'makefile', 'Makefile'], read: (tree, path) => recipesIn(tree.text(path), 'make') },
  just: { names: ['justfile', 'Justfile', '.justfile'], read: (tree, path) => recipesIn(tree.text(path), 'just') },
  task: {
    names: ['Taskfile.yml', 'Taskfile.yaml'],
    read(tree, path) {
      const { tasks } = tree.read(path, yaml, scriptsSchema);
      return strings(Object.entries(tasks).map(([name, task]) => [name, taskfileTask.safeParse(task).data]));
    },
  },
} satisfies Record<string, { names: string[]; read: (tree: Tree, path: string) => Tasks }>;

export type TaskRunner = keyof typeof READERS;

const manifestAt = (tree: Tree, path: string) => tree.read(path, json, scriptsSchema);

export function taskFileOf(tree: Tree, folder: string, runner: TaskRunner): TaskFile | undefined {
  const { names, read } = READERS[runner];
  const path = tree.find(folder, ...names);
  return path === undefined ? undefined : { path, tasks: tree.once(path, () => read(tree, path)) };
}

/** Each target of a Makefile or justfile: its prerequisites and then its lines, each in a shell of its own. */
function recipesIn(source: string, program: 'make' | 'just'): Tasks {
  const text = source
    .replaceAll('\r\n', '\n')
    .replaceAll('\\\n', ' ')
    .replace(/^[ \t]*#.*\n?/gm, '');
  const assigned = Array.from(text.matchAll(/^(\w+)[ \t]*[:?]*=[ \t]*(.*)/gm), ([, name, value]) => [name, value]);
  const variables = new Map([['MAKE', 'make'], ...assigned] as [string, string][]);
  const expand = (line: string, depth = 0): string =>
    line.replace(/(?<!\$)\$[({](\w+)[)}]/g, (_, name) =>
      depth < MAX_EXPANSIONS ? expand(variables.get(name) ?? '', depth + 1) : '',
    );
  const asShell = (line: string) => {
    const [, marks = '', command = ''] = line.trim().match(/^([@+-]*)(.*)/) ?? [];
    const plain = program === 'make' ? expand(command).replaceAll('$$', '$') : command;
    return plain.trim() && `(${plain}${marks.includes('-') ? ' || true' : ''}\n)`;
  };
  const tasks: Tasks = new Map();
  for (const [, head = '', needs = '', body = ''] of text.matchAll(
    /^@?(\w[^:=\n]*):(?![:=])([^\n#]*).*((?:\n+[ \t].*)*)/gm,
  )) {
    const [before = '', ...inline] = needs.split(';');
    const prerequisites = before.includes('=') ? [] : (expand(before).match(/[^\s|]+/g) ?? []);
    const lines = [...prerequisites.map((each) => `${program} ${each}`), inline.join(';'), ...body.split('\n')];
    const script = lines.map(asShell).filter(Boolean).join(' && ');
    // The words after a recipe's name are parameters in a justfile, and more targets in a Makefile.
    for (const name of (head.match(/\S+/g) ?? []).slice(0, program === 'just' ? 1 : undefined))
      tasks.set(name, [tasks.get(name), script].filter(Boolean).join(' && '));
  }
  return tasks;
}
