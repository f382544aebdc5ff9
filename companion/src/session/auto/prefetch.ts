// What a skill would spend its first model turn fetching. It arrives with the prompt instead.
import { spawnSync } from 'node:child_process';
import { pluginPath } from '../../base/plugin-files.ts';

/** Of anything longer, Claude Code shows the model only a preview. */
const MOST_CHARACTERS = 9_900;
const TIMEOUT_MS = 20_000;

/** A yah command that only reads. The user's free text goes on stdin, where it cannot be taken for a flag. */
interface Lookup {
  args: string[];
  input?: string;
}

export function lookupFor(skill: string, typed: string): Lookup | undefined {
  const words = typed.split(/\s+/).filter(Boolean);
  switch (skill) {
    case 'yah:auto':
      return { args: ['auto'], input: typed };
    case 'yah:tree':
      // Anything more is a sentence, which the model has to read.
      return words.every((word) => /^(plan|[a-z]{0,2}\d[\w.]*|--no-gh)$/i.test(word))
        ? { args: ['tree', ...words] }
        : undefined;
    case 'yah:audit':
      return {
        args: [
          'audit',
          ...(typed.match(/(?<!\S)--(full\b|dimension[= ]\w+)/g) ?? []).flatMap((flag) => flag.split(' ')),
        ],
      };
    case 'yah:phases':
      return words.length > 0 && !/\.(md|markdown|txt|xml|json)\b/i.test(typed)
        ? { args: ['guide', 'revising'] }
        : undefined;
    default:
      return undefined;
  }
}

/** Undefined if the command fails or says too much. The skill then has the model run it. */
export function prefetch({ args, input = '' }: Lookup, cwd: string): string | undefined {
  // The output may never reach the session, so the command must not note that it has.
  const env = { ...process.env, CLAUDE_CODE_SESSION_ID: undefined };
  const options = { cwd, env, input, encoding: 'utf8', timeout: TIMEOUT_MS, windowsHide: true } as const;
  const { status, stdout } = spawnSync(process.execPath, [pluginPath('dist', 'yah.cjs'), ...args], options);
  // With the time, because Claude Code leaves out what a hook has already said in a conversation, word for word.
  const text = `[yah] Output of \`yah ${args.join(' ')}\` for this prompt, at ${new Date().toISOString()}:\n${stdout}`;
  return status === 0 && text.length <= MOST_CHARACTERS ? text.trimEnd() : undefined;
}
