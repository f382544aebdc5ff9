// What `yah run --watch` costs while nothing happens, and how soon it acts. It reads /proc, so it needs Linux.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { processorSeconds } from './measure.ts';
import { inProject, instantClaude } from './run.bench.ts';

/** A little more than the time between two full reads, so that the count errs on the high side. */
const IDLE_SECONDS = 320;

export default function measure() {
  return inProject({ phases: 3 }, async ({ sandbox, github, repo }) => {
    github.commit('main', { '.github/yah.yml': 'judge: off\ncommands: { test: test -d src }\n' });
    instantClaude(sandbox, '', 'phase-done');
    await repo.yah(['run', '--watch', '--detach'], { reject: true });
    try {
      const watcher = async () => JSON.parse((await repo.yah(['where', '--json', '--no-gh'])).stdout).run?.watcher;
      while (!github.requests.some(({ status }) => status === 304)) await sleep(1_000);
      const pid = await watcher();
      const [requests, seconds] = [github.requests.length, processorSeconds(pid)];
      await sleep(IDLE_SECONDS * 1000);
      const counted = github.requests.slice(requests).reduce((sum, { cost }) => sum + cost, 0);
      const share = (processorSeconds(pid) - seconds) / IDLE_SECONDS;

      const starts = () => readFileSync(join(sandbox.root, 'times'), 'utf8').trim().split('\n').map(Number);
      const [before, remarkedAt] = [starts().length, Date.now()];
      github.as('writer').review(1, 'CHANGES_REQUESTED', { body: 'Rename it.' });
      while (starts().length === before) await sleep(500);
      return [
        {
          name: 'Counted requests an hour, three pull requests',
          value: (counted * 3600) / IDLE_SECONDS,
          unit: '',
          atMost: 60,
        },
        { name: 'Share of a core', value: share * 100, unit: '%', atMost: 1 },
        { name: 'From a review to its slice', value: (starts()[before] - remarkedAt) / 1000, unit: ' s', atMost: 60 },
      ];
    } finally {
      await repo.yah(['run', '--stop']);
    }
  });
}
