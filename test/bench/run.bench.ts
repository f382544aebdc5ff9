// The driver's own cost, and what parallel phases save.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startGitHub } from '../rig/github/github.ts';
import { startModel } from '../rig/model.ts';
import { projectPath } from '../rig/project.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { finish, scriptSessions } from '../rig/slices.ts';
import { median, peakOf } from './measure.ts';

const MODEL_DELAY_MS = 10_000;
const INIT = {
  type: 'system',
  subtype: 'init',
  model: 'scripted',
  permissionMode: 'auto',
  slash_commands: ['yah:resume'],
};

export async function inProject({ phases = 1, fields = '', config = {} }, measure) {
  const sandbox = createSandbox();
  const github = await startGitHub(sandbox, { ci: 'true' });
  try {
    const sources = Array.from({ length: 300 }, (_, index) => [
      `src/part${index}.js`,
      `export const part${index} = ${index};\n`,
    ]);
    const policy = 'auto_merge: true\nauthors: [owner]\njudge: off\ncommands: { test: test -d src }\n';
    const repo = await sandbox.repo({ ...Object.fromEntries(sources), '.github/yah.yml': policy });
    const lines = Array.from({ length: phases }, (_, index) => `- [ ] P${index + 1} Part ${index + 1}${fields}\n`);
    repo.write({ 'STATE.md': `## Plan: Shop\n${lines.join('')}` });
    sandbox.data.write({ 'config.json': JSON.stringify(config) });
    await github.adopt(repo);
    Object.assign(sandbox.env, github.env);
    const run = async (exit: number, args: string[]) => {
      const { exitCode, all } = await repo.yah(['run', ...args]);
      if (exitCode !== exit) throw new Error(all);
    };
    return await measure({ sandbox, github, repo, run });
  } finally {
    await github.close();
    sandbox.remove();
  }
}

/** Stands in for `claude` where only the driver is measured. It notes when it starts and ends. */
export function instantClaude({ bin, root }, body = '', result = 'progress') {
  const ended = { type: 'result', is_error: false, num_turns: 1, total_cost_usd: 0, result: `YAH-RESULT: ${result}` };
  const clock = `date +%s%3N >> '${root}/times'`;
  const script = [
    '#!/bin/sh',
    `case "$*" in --version) exec echo 2.1.358;; *'auth status') exec echo '{"loggedIn": true}';; esac`,
    clock,
    `echo '${JSON.stringify(INIT)}'`,
    'echo $$ > work.js',
    body,
    `echo '${JSON.stringify(ended)}'`,
    clock,
  ];
  rmSync(join(bin, 'claude'));
  writeFileSync(join(bin, 'claude'), script.join('\n'), { mode: 0o755 });
}

const secondsBetweenSlices = (phases: number) =>
  inProject({ phases }, async ({ sandbox, run }) => {
    instantClaude(sandbox);
    await run(4, ['--plan', '--iterations', '8']);
    const times = readFileSync(join(sandbox.root, 'times'), 'utf8').trim().split('\n').map(Number);
    return median(times.flatMap((time, index) => (index > 0 && index % 2 === 0 ? time - times[index - 1] : []))) / 1000;
  });

async function peakMemoryOn(sandbox, megabytes: number) {
  const content = [{ type: 'tool_result', tool_use_id: 'a', content: 'a line of output\n'.repeat(600) }];
  const line = `${JSON.stringify({ type: 'user', message: { content } })}\n`;
  const stream = join(sandbox.root, 'stream.jsonl');
  writeFileSync(stream, line.repeat((megabytes * 2 ** 20) / line.length));
  instantClaude(sandbox, `cat '${stream}'`);
  const repo = await sandbox.repo(undefined, `stream-${megabytes}`);
  repo.write({ 'STATE.md': '## Plan: Shop\n- [ ] P1 Part\n' });
  const args = [projectPath('plugin/dist/yah.cjs'), 'run', 'P1', '--iterations', '1'];
  return median([1, 2, 3].map(() => peakOf(sandbox, { args, cwd: repo.path, exit: 4 })));
}

const secondsForFourPhases = (jobs: number) =>
  inProject({ phases: 4, fields: ' | base main', config: { auto_merge: true } }, async ({ sandbox, github, run }) => {
    const script = ({ phase }) =>
      finish({ [`src/${phase}.js`]: '' }).map((step) => ({ ...step, delayMs: MODEL_DELAY_MS }));
    const model = await startModel({ steps: [scriptSessions(script).step] });
    Object.assign(sandbox.env, model.env);
    const started = performance.now();
    await run(0, ['--plan', '--jobs', String(jobs)]).finally(model.close);
    if (github.pulls.filter(({ state }) => state === 'MERGED').length !== 4) throw new Error('Not all four merged.');
    return (performance.now() - started) / 1000;
  });

export default async function measure(sandbox) {
  const [small, large] = [await peakMemoryOn(sandbox, 10), await peakMemoryOn(sandbox, 100)];
  const rows = [
    { name: 'Driver between two slices, 3 phases', value: await secondsBetweenSlices(3), unit: ' s', atMost: 1 },
    { name: 'Driver between two slices, 100 phases', value: await secondsBetweenSlices(100), unit: ' s', atMost: 1 },
    { name: 'Driver peak memory, 10 MB stream', value: small, unit: ' MB' },
    { name: 'Driver peak memory, 100 MB stream over 10 MB', value: large / small, unit: 'x', atMost: 1.2 },
  ];
  const [serial, parallel] = [await secondsForFourPhases(1), await secondsForFourPhases(4)];
  return [
    ...rows,
    { name: 'Four independent phases, one at a time, 30 s of model delay each', value: serial, unit: ' s' },
    { name: 'The same with `--jobs 4`, over that', value: parallel / serial, unit: 'x', atMost: 0.4 },
  ];
}
