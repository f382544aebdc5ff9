// Scores the built `yah context` by replaying the history of the given repositories.
import { basename, resolve } from 'node:path';
import { Command } from 'commander';
import { wholeNumber } from '../../../companion/src/cli/command.ts';
import bundleFirst from '../../rig/bundle-first.ts';
import { createSandbox } from '../../rig/sandbox.ts';
import { replay } from './replay.ts';
import { tableOf } from './score.ts';
import { git, sampleTasks } from './tasks.ts';

const program = new Command('npm run eval:context --')
  .argument('<repositories...>', 'folders with full history, each with an optional @commit to sample from')
  .option('--count <tasks>', 'tasks for each repository', wholeNumber(1), 40)
  .option('--pool <commits>', 'draw them from this many of the newest eligible commits', wholeNumber(1), 200)
  .option('--subject-only', 'leave out the bodies of the messages')
  .parse();
const { count, pool, subjectOnly } = program.opts();

await bundleFirst();
const groups = [];
for (const argument of program.args) {
  const [, folder, revision = 'HEAD'] = argument.match(/^(.*?)(?:@([^@/\\]+))?$/);
  const dir = resolve(process.env.INIT_CWD ?? '.', folder);
  const head = git(dir, 'rev-list', '--max-count=1', '--end-of-options', revision, '--');
  const sandbox = createSandbox();
  try {
    const tasks = sampleTasks(dir, head, { count, pool: Math.max(pool, count), subjectOnly });
    groups.push([`${basename(dir)}@${head.slice(0, 7)}`, await replay(sandbox, dir, tasks)]);
  } finally {
    sandbox.remove();
  }
}

const all = groups.flatMap(([, results]) => results);
if (all.length === 0) program.error('No commit makes a task. Is the history there?');
const levels = ['none', 'targeted', 'semantic'].map((level) => [
  `explore ${level}`,
  all.filter(({ answer }) => answer.explore?.level === level),
]);
console.log(tableOf([...groups, ['all', all], ...levels]));
