// One job on a runner: its token, its environment and its steps, as real processes.
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { parse } from 'yaml';
import { projectPath } from '../../project.ts';
import { everyScope, issueToken } from '../model/access.ts';
import { tokenForStep } from '../model/apps.ts';
import { NotModelled } from '../model/errors.ts';
import { holds, interpolate, interpolateAll } from './expressions.ts';

/** With no `permissions:` a token can only read the code, which is the default for new repositories. */
function permissionsOf(asked = { contents: 'read' }, untrusted) {
  const granted = typeof asked === 'string' ? everyScope(asked.replace('-all', '')) : asked;
  return Object.fromEntries(
    Object.entries(granted).map(([scope, level]) => [scope, untrusted && level === 'write' ? 'read' : level]),
  );
}

function readOutputs(text: string) {
  const pairs = [...text.replaceAll('\r\n', '\n').matchAll(/^([\w-]+)(?:=(.*)|<<(.+)\n([\s\S]*?)\n?\3)$/gm)];
  return Object.fromEntries(pairs.map(([, name, line, , block]) => [name, line ?? block]));
}

/** The processes that a step starts. Any action outside `actions/` is taken to be this project's own. */
function commandsOf(hub, step, contexts) {
  const { workspace, sha } = contexts.github;
  if (step.run) return [{ file: which.sync('bash'), args: ['-e', '-c', interpolate(step.run, contexts)] }];
  if (step.uses.startsWith('actions/checkout@')) {
    const commit = step.with?.ref ? hub.commit(interpolate(step.with.ref, contexts)) : sha;
    return [
      { file: 'git', args: ['clone', '--quiet', '--shared', '--no-checkout', '--template=', hub.git.dir, workspace] },
      { file: 'git', args: ['checkout', '--quiet', '--detach', commit] },
    ];
  }
  if (/^actions\/(setup-node|cache)@/.test(step.uses)) return [];
  if (step.uses.startsWith('actions/')) throw new NotModelled(`the action ${step.uses}`);

  const action = parse(readFileSync(projectPath('action.yml'), 'utf8'));
  const defaults = Object.entries(action.inputs).map(([name, input]) => [name, input.default]);
  const inputs = Object.entries(interpolateAll({ ...Object.fromEntries(defaults), ...step.with }, contexts));
  const env = {
    ...Object.fromEntries(inputs.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value])),
    // git reaches the bare repository by its path, and is allowed nothing else.
    GIT_ALLOW_PROTOCOL: 'file',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.${hub.git.dir}.insteadOf`,
    GIT_CONFIG_VALUE_0: `${hub.web}/${hub.name}.git`,
  };
  const preload = hub.hurried ? ['--require', projectPath('test/rig/github/actions/hurry.cjs')] : [];
  // A run is over before V8's optimised code pays, and making it would take a fifth of the time.
  return [
    { file: process.execPath, args: ['--liftoff-only', '--no-opt', ...preload, projectPath(action.runs.main)], env },
  ];
}

function runnerEnvironment(machine, { event, token, ...github }) {
  const own = Object.entries(machine).filter(
    ([name]) => !/^(GH_|GITHUB_|ANTHROPIC_|CLAUDE_|CODEX_|OPENAI_|YAH_)/.test(name),
  );
  const described = Object.entries(github).map(([name, value]) => [`GITHUB_${name.toUpperCase()}`, String(value)]);
  return {
    ...Object.fromEntries([...own, ...described]),
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    STANDIN_PUSH_TOKEN: token,
  };
}

/** Fills in the check's log, summary and outputs, and returns its conclusion. */
export async function runJob({ hub, machine, signal }, { workflow, job, check, contexts: outer, untrusted }) {
  if (job.strategy || job.uses) throw new NotModelled('matrices and reusable workflows');
  const folder = mkdtempSync(join(hub.root, 'job-'));
  const [workspace, event_path, output, summary] = ['work', 'event.json', 'output', 'summary'].map((name) =>
    join(folder, name),
  );
  mkdirSync(workspace);
  writeFileSync(event_path, JSON.stringify(outer.github.event));
  writeFileSync(summary, '');

  const token = issueToken(hub, {
    permissions: permissionsOf(job.permissions ?? workflow.permissions, untrusted),
    run: check.suite.run,
  });
  const secrets = { ...(untrusted ? {} : hub.secrets), GITHUB_TOKEN: token };
  const contexts = {
    ...outer,
    failed: false,
    github: { ...outer.github, token, workspace, event_path, secret_source: untrusted ? 'None' : 'Actions' },
    secrets,
    steps: {},
    env: {},
  };
  contexts.env = interpolateAll({ ...workflow.env, ...job.env }, contexts);
  const files = { GITHUB_OUTPUT: output, GITHUB_STEP_SUMMARY: summary, RUNNER_TEMP: folder };

  function createAppToken(step) {
    try {
      writeFileSync(output, `token=${tokenForStep(hub, interpolateAll(step.with, contexts))}\n`);
      return 'success';
    } catch (error) {
      check.log += `##[error]${error.message}\n`;
      return 'failure';
    }
  }

  async function runStep(step) {
    const env = {
      ...runnerEnvironment(machine, contexts.github),
      ...files,
      ...contexts.env,
      ...interpolateAll(step.env, contexts),
    };
    const options = {
      cwd: join(workspace, step['working-directory'] ?? ''),
      extendEnv: false,
      stdin: 'ignore',
      cancelSignal: signal,
    };
    check.log += `##[group]Run ${step.run?.trim() ?? step.uses}\n##[endgroup]\n`;
    if (step.uses?.startsWith('actions/create-github-app-token@')) return createAppToken(step);
    for (const command of commandsOf(hub, step, contexts)) {
      const result = await execa(command.file, command.args, {
        ...options,
        env: { ...env, ...command.env },
        all: true,
        reject: false,
      });
      if (result.all) check.log += `${result.all}\n`;
      if (result.failed) {
        check.log += `##[error]Process completed with exit code ${result.exitCode ?? 1}.\n`;
        return 'failure';
      }
    }
    return 'success';
  }

  for (const [index, step] of job.steps.entries()) {
    writeFileSync(output, '');
    const outcome = holds(step.if, contexts) ? await runStep(step) : 'skipped';
    const outputs = readOutputs(readFileSync(output, 'utf8'));
    Object.assign(check.outputs, outputs);
    if (step.id) contexts.steps[step.id] = { outputs, outcome };
    check.steps.push({ number: index + 1, name: step.name ?? `Run ${step.run ?? step.uses}`, conclusion: outcome });
    contexts.failed ||= outcome === 'failure' && !step['continue-on-error'];
  }
  check.summary = readFileSync(summary, 'utf8');
  hub.tokens.delete(token);
  await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  return contexts.failed ? 'failure' : 'success';
}
