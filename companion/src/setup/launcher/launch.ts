import { constants } from 'node:os';
import { resolve } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { quietly, Refusal } from '../../base/errors.ts';
import { writeCache } from '../../base/files/cache.ts';
import { commandOf } from '../../base/files/program.ts';

/**
 * Words that begin with a flag are claude's, up to `--`. All others are the task, even those that look like flags:
 * "document the --force option" must not pass one.
 */
export function claudeArguments(words: string[]): string[] {
  const dashes = words.includes('--') ? words.indexOf('--') : words.length;
  const startsWithFlag = /^--?[a-z][\w-]*(=|$)|^--$/i.test(words[0] ?? '');
  const [flags, task] = startsWithFlag ? [words.slice(0, dashes), words.slice(dashes + 1)] : [[], words];
  if (startsWithFlag && dashes === words.length) return flags;
  const prompt = ['/yah:auto', ...task].join(' ').trim();
  // The prompt goes first, since some of claude's flags take every word after them.
  return [prompt, ...flags];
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
  // Ctrl-C reaches both processes, and is claude's to answer.
  process.on('SIGINT', () => {});
  const { exitCode, signal, shortMessage } = await execa(file, [...leading, ...claudeArguments(words)], {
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
