// Every command, the hooks and the Action, in a project of the usual size and in one of ten times that.
// YAH_BENCH_ROWS, a pattern, keeps to the rows whose names match it.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { actionProcess } from '../rig/action-process.ts';
import { projectPath } from '../rig/project.ts';
import { statuslineInput } from '../rig/session.ts';
import { atTwoSizes, cpuTimeOf, hook, timeOf, yah } from './measure.ts';

/** In this order, since a wrap leaves the clean tree that a run needs. */
const LOCAL = [
  'where --no-gh',
  'where --brief --no-gh',
  'tree --no-gh',
  'board --offline',
  'auto --no-gh here',
  'plan show',
  'plan check',
  'plan adopt docs/plans/shop.md --dry-run',
  'plan next Onward',
  'brain recall payment',
  'brain find payment',
  'brain index',
  'retro --dry-run',
  'run --spend 365',
  'benchmark status',
  'verify',
  'wrap --message Work --next Onward',
  'finish',
  'switch',
  'steer Onward',
  'worktrees',
  'audit',
  'guide',
  'modules',
  'init --dry-run --action acme/yah@v1',
  'setup --dry-run',
];
const ASKING_GITHUB = ['where', 'board', 'run --plan --dry-run', 'restack --dry-run', 'pr', 'doctor'];
/** Their time is a model's, so only their start is yah's to answer for. */
const STARTING_A_MODEL = ['judge --help', 'gpt --help', 'open --help', 'hosted --help'];

async function serveProject(scale: number) {
  const args = ['--import=tsx', projectPath('test/bench/busy/project.ts'), String(scale)];
  const server = spawn(process.execPath, args, { cwd: projectPath(), stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(server, 'exit');
  for await (const line of createInterface(server.stdout)) {
    return { ...JSON.parse(line), close: () => server.stdin.end() && ended };
  }
  throw new Error('The project was not built.');
}

function commandIn({ cwd }, line: string) {
  const edit = () => appendFileSync(join(cwd, 'src/payment/f0.js'), '\n');
  return { ...yah(...line.split(' ')), before: line.startsWith('wrap') ? edit : undefined };
}

/** These need something prepared before each run. They change the project, so they are measured last. */
function preparedIn({ cwd, env, scale, landed, lastBuilt, planFile }) {
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  const numbers = (usual: number) => Array.from({ length: usual * scale }, (_, index) => index + 1);
  const adopting = (path: string, text: string) => ({
    ...yah('plan', 'adopt', path, '--dry-run'),
    before: () => write(path, text),
  });
  const specKit = numbers(10).map(
    (n) =>
      `## Phase ${n}: Story ${n}\n\n${[1, 2, 3].map((t) => `- [ ] T${n}0${t} Add it in src/s${n}/${t}.py\n`).join('')}`,
  );
  const tasks = numbers(10).map((id) => ({
    id,
    title: `Task ${id}`,
    status: 'pending',
    dependencies: id > 1 ? [id - 1] : [],
  }));
  const ci = (n: number) =>
    `name: CI ${n}\non: { pull_request: { branches: [main] } }\njobs:\n  test${n}:\n    runs-on: ubuntu-latest\n    steps: [{ run: test -d src }]\n`;
  const addWorkflows = () => {
    for (const n of numbers(3)) write(`.github/workflows/ci-${n}.yml`, ci(n));
  };
  const revise = () =>
    write(planFile, readFileSync(join(cwd, planFile), 'utf8').replace(/(### P2 .*\nDone when:)/, '$1 still,'));
  return {
    '`yah prove`, of a commit not proved before': {
      ...yah('prove', lastBuilt),
      before: () => rmSync(join(cwd, '.git/yah/proofs'), { recursive: true, force: true }),
    },
    '`yah sync`, with three branches to remove': {
      ...yah('sync'),
      before: () => execFileSync('git', ['update-ref', '--stdin'], { cwd, env, input: landed.join('') }),
    },
    '`yah init --dry-run`, with three CI workflows': {
      ...yah('init', '--dry-run', '--action', 'acme/yah@v1'),
      before: addWorkflows,
    },
    '`yah doctor`, with three CI workflows that a stack does not start': {
      ...yah('doctor'),
      before: addWorkflows,
      exit: 1,
    },
    "`yah plan adopt`, of Spec Kit's tasks": adopting(
      'specs/001-shop/tasks.md',
      `# Tasks: Shop\n\n${specKit.join('\n')}`,
    ),
    "`yah plan adopt`, of Task Master's": adopting(
      '.taskmaster/tasks/tasks.json',
      JSON.stringify({ master: { tasks } }),
    ),
    '`yah plan adopt`, of a revision to a phase with a pull request': {
      ...yah('plan', 'adopt', planFile),
      before: revise,
    },
  };
}

function hooksIn({ cwd, env, transcript: transcript_path }) {
  const input = { session_id: env.CLAUDE_CODE_SESSION_ID, cwd, transcript_path };
  return {
    Statusline: hook('statusline', statuslineInput(cwd, { transcript_path })),
    'Prompt hook': hook('prompt', { ...input, prompt: 'go on' }),
    'SessionStart, after a compaction': hook('session-start', { ...input, source: 'compact' }),
    "A slice's brief": hook('slice-brief', input, join(cwd, 'STATE.md')),
  };
}

const actionIn = (sandbox, { env }) =>
  actionProcess(sandbox, { token: env.GH_TOKEN, repository: env.GITHUB_REPOSITORY, dryRun: true });

/** So that warming up on the usual project serves the large one too. */
function shareBytecode(sandbox, projects) {
  const shared = join(sandbox.root, 'bytecode');
  mkdirSync(shared);
  for (const { env } of projects) {
    const own = join(env.CLAUDE_CONFIG_DIR, 'you-are-here/cache');
    rmSync(own, { recursive: true, force: true });
    symlinkSync(shared, own);
  }
}

export default async function measure(sandbox) {
  const projects = await Promise.all([1, 10].map(serveProject));
  const row = (name: string, subjectIn, options?) => {
    if (!new RegExp(process.env.YAH_BENCH_ROWS ?? '').test(name)) return [];
    const [usual, large] = projects.map((project) => {
      const subject = subjectIn(project);
      return { ...subject, cwd: project.cwd, env: { ...project.env, ...subject.env } };
    });
    return { name, ...atTwoSizes(sandbox, usual, large, options) };
  };
  const command = (line: string, note = '', options = {}) =>
    row(`\`yah ${line}\`${note}`, (project) => commandIn(project, line), options);
  const byCpu = { clock: cpuTimeOf };
  try {
    shareBytecode(sandbox, projects);
    // The views read the pull requests that this fetches.
    for (const { cwd, env } of projects) timeOf(sandbox, { ...yah('where', '--refresh'), cwd, env });
    return [
      ...[...LOCAL, ...STARTING_A_MODEL].map((line) => command(line)),
      ...ASKING_GITHUB.map((line) => command(line, ', processor time', byCpu)),
      row('The Action, a dry run, processor time', (project) => actionIn(sandbox, project), byCpu),
      ...Object.keys(hooksIn(projects[0])).map((name) =>
        row(name, (project) => hooksIn(project)[name], { rounds: 11 }),
      ),
      ...Object.keys(preparedIn(projects[0])).map((name) =>
        row(`${name}, processor time`, (project) => preparedIn(project)[name], byCpu),
      ),
    ].flat();
  } finally {
    await Promise.all(projects.map(({ close }) => close()));
  }
}
