// The processes that yah adds to the real `claude`: for a tool call in a slice, and for the statusline. It needs tmux and Linux.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { countNodeProcesses, startInteractive } from '../rig/interactive.ts';
import { startModel } from '../rig/model.ts';
import { bash, result, scriptSessions } from '../rig/slices.ts';
import { processorSeconds } from './measure.ts';

const CALLS = 5;
const IDLE_SECONDS = 20;
const PLAN = '## Plan: Shop\n- [ ] P1 Cart | branch shop/cart\n';

async function inSlice(sandbox, started: () => string[]) {
  const repo = await sandbox.repo(
    { '.github/yah.yml': 'judge: off\ncommands: { test: test -f a.js }\n', 'a.js': '' },
    'slice',
  );
  repo.write({ 'STATE.md': PLAN });
  const clone = join(`${repo.path}.worktrees`, 'build-1');
  const times = (step) => Array.from({ length: CALLS }, (_, index) => step(index));
  const steps = [
    ...times((index) => bash(`echo ${index}`)),
    ...times((index) => ({ tool: 'Write', input: { file_path: join(clone, `new-${index}.js`), content: 'a' } })),
    ...times((index) => ({ tool: 'Read', input: { file_path: join(clone, `new-${index}.js`) } })),
    result('needs-human Is that enough?'),
  ];
  const counts = [];
  const counting = steps.map((step) => () => counts.push(started().length) && step);
  const model = await startModel({ steps: [scriptSessions(() => counting).step] });
  const { all } = await repo.yah(['run', 'P1'], { env: model.env });
  model.close();
  assert.equal(counts.length, steps.length, all);
  return { bash: (counts[CALLS] - counts[0]) / CALLS, other: (counts.at(-1) - counts[CALLS]) / (2 * CALLS) };
}

async function atKeyboard(sandbox, started: () => string[]) {
  const repo = await sandbox.repo({ 'STATE.md': PLAN });
  const model = await startModel();
  Object.assign(sandbox.env, model.env);
  const claude = await startInteractive(sandbox, repo);
  try {
    await claude.shows('SHOP P1/1');
    const before = started().length;
    for (let index = 0; index < CALLS; index++) {
      await repo.git('switch', '--create', `branch-${index}`);
      await claude.shows(`| branch-${index} |`);
    }
    const refresh = (started().length - before) / CALLS;
    const seconds = processorSeconds(claude.pid);
    await sleep(IDLE_SECONDS * 1000);
    return { refresh, share: (processorSeconds(claude.pid) - seconds) / IDLE_SECONDS };
  } finally {
    await claude.end();
    model.close();
  }
}

export default async function measure(sandbox) {
  const started = countNodeProcesses(sandbox);
  const slice = await inSlice(sandbox, started);
  const { refresh, share } = await atKeyboard(sandbox, started);
  return [
    { name: 'Hook processes for a Bash call in a slice', value: slice.bash, unit: '', atMost: 1 },
    { name: 'Hook processes for a Write or Read call in a slice', value: slice.other, unit: '', atMost: 0 },
    { name: 'Processes for a refresh of the statusline, with the mod', value: refresh, unit: '', atMost: 0 },
    { name: 'Share of a core that an idle `claude` uses, the mod included', value: share * 100, unit: '%' },
  ];
}
