// Every command, the hooks and the Action, in a project of the usual size and in one of ten times that.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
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

function hooksIn({ cwd, env, transcript: transcript_path }) {
  const input = { session_id: env.CLAUDE_CODE_SESSION_ID, cwd, transcript_path };
  return {
    Statusline: hook('statusline', statuslineInput(cwd, { transcript_path })),
    'Prompt hook': hook('prompt', { ...input, prompt: 'go on' }),
    'SessionStart, after a compaction': hook('session-start', { ...input, source: 'compact' }),
    "A slice's brief": hook('slice-brief', input, join(cwd, 'STATE.md')),
  };
}

function actionIn(sandbox, { env }) {
  const [event, output, summary] = ['event.json', 'output', 'summary'].map((name) => join(sandbox.root, name));
  for (const file of [event, output, summary]) writeFileSync(file, file === event ? '{}' : '');
  return {
    args: [projectPath('action/dist/main.mjs')],
    env: {
      INPUT_TOKEN: env.GH_TOKEN,
      'INPUT_DRY-RUN': 'true',
      GITHUB_EVENT_NAME: 'schedule',
      GITHUB_EVENT_PATH: event,
      GITHUB_OUTPUT: output,
      GITHUB_STEP_SUMMARY: summary,
      GITHUB_JOB: 'rails',
      GITHUB_WORKFLOW_REF: `${env.GITHUB_REPOSITORY}/.github/workflows/yah.yml@refs/heads/main`,
    },
  };
}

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
        row(name, (project) => hooksIn(sandbox, project)[name], { rounds: 11 }),
      ),
    ];
  } finally {
    await Promise.all(projects.map(({ close }) => close()));
  }
}
