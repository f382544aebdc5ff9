import { constants } from 'node:os';
import { resolve } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { quietly, Refusal } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { commandOf } from '../../base/files/program.ts';
import { findCheckout } from '../../base/git/checkout.ts';
import { chooseStep, isUnderWay, wishOf } from '../../session/auto/step.ts';
import { readWhereNow } from '../../session/where/read-full.ts';

const AUTO = '/yah:auto';

/**
 * Words that begin with a flag are claude's, up to `--`. All others are the task, even those that look like flags:
 * "document the --force option" must not pass one.
 */
export function claudeArguments(words: string[]): string[] {
  const dashes = words.includes('--') ? words.indexOf('--') : words.length;
  const startsWithFlag = /^--?[a-z][\w-]*(=|$)|^--$/i.test(words[0] ?? '');
  const [flags, task] = startsWithFlag ? [words.slice(0, dashes), words.slice(dashes + 1)] : [[], words];
  if (startsWithFlag && dashes === words.length) return flags;
  const prompt = [AUTO, ...task].join(' ').trim();
  // The prompt goes first, since some of claude's flags take every word after them.
  return [prompt, ...flags];
}

/**
 * A new task is planned, and entering plan mode would cost the model a turn. With a plan under way the words may be a
 * revision, which edits files. Whoever gives flags of their own also chooses the mode.
 */
async function modeFor(folder: string, words: string[]): Promise<string[]> {
  const [prompt = '', ...flags] = claudeArguments(words);
  const checkout = findCheckout(folder);
  const task = prompt.startsWith(AUTO) ? prompt.slice(AUTO.length).trim() : '';
  if (!checkout || flags.length > 0 || wishOf(task) !== 'task') return [];
  const where = await readWhereNow(checkout, false).catch(() => undefined);
  const isNewPlan =
    where && !isUnderWay(where) && chooseStep({ ...where, uncommitted: [], wish: 'task' }).name === 'task';
  return isNewPlan ? ['--permission-mode', 'plan'] : [];
}

/** Hands the terminal to claude, and answers its exit code. */
export async function launch(folder: string, words: string[]): Promise<number> {
  if (process.env.YAH_RUN)
    throw new Refusal(
      "A run's session may not start another, since no budget would apply to it. Do the work in this session.",
    );
  const claude = which.sync('claude', { nothrow: true });
  if (!claude) throw new Refusal('claude is not on PATH. Install Claude Code, then try again.', 127);
  const [file, ...leading] = commandOf(resolve(claude));
  const { YAH_FOLDER_FILE } = process.env;
  // Plan mode needs a person, who approves the plan.
  const mode = process.stdin.isTTY && process.stdout.isTTY ? await modeFor(folder, words) : [];
  // Ctrl-C reaches both processes, and is claude's to answer.
  process.on('SIGINT', () => {});
  const { exitCode, signal, shortMessage } = await execa(file, [...leading, ...claudeArguments(words), ...mode], {
    cwd: folder,
    env: { PWD: folder, YAH_FOLDER_FILE: undefined },
    stdio: 'inherit',
    reject: false,
  });
  if (YAH_FOLDER_FILE) quietly(() => writeCache(YAH_FOLDER_FILE, folder));
  if (signal) return 128 + constants.signals[signal];
  if (exitCode === undefined) throw new Refusal(`claude did not start: ${shortMessage}`);
  return exitCode;
}
