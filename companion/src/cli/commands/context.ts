import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { type ContextRequest, contextFor } from '../../repo/context/context.ts';
import { renderLookup } from '../../repo/context/render.ts';
import { namedPaths } from '../../repo/impact/named-files.ts';
import { readSettings } from '../../repo/settings.ts';
import { wholeNumber } from '../command.ts';
import { textFrom } from '../input.ts';
import { type RepoOptions, repoCommand, repoOutput } from '../repo-command.ts';

type Options = RepoOptions &
  Pick<ContextRequest, 'paths' | 'phase' | 'batch' | 'maxFiles' | 'maxBytes' | 'reference'> & { stdin?: boolean };

const EXAMPLE = 'yah context "add refresh token rotation"';

async function taskOf(words: string[], options: Options): Promise<string> {
  // Unknown options are let through because a quoted task may start with one. Alone, such a word is a typing mistake.
  const slip = words.find((word) => /^--?[a-z]\S*$/i.test(word));
  if (slip) throw new Refusal(`Unknown option ${slip}. If it is part of the task, put quotes around the whole task.`);
  const task = await textFrom(options.stdin ? ['-'] : words);
  if (task.trim() === '') throw new Refusal(`Say what the task is, as in: ${EXAMPLE}`);
  return task;
}

export default repoCommand('context', 'Name the files and lines that a task needs.', EXAMPLE)
  .argument('[task...]', 'what is to be done; its first line counts most (default: stdin)')
  .option('--stdin', 'read the task from stdin')
  .option('--paths <paths...>', 'keep to these files and folders')
  .option('--reference <folder>', 'pair the files with those of another repository')
  .option('--phase <number>', 'keep to one phase of a broad task', wholeNumber(1))
  .option('--batch <number>', 'show the next best files', wholeNumber(1))
  .option('--max-files <count>', 'files in a batch (default: 12, at most 200)', wholeNumber(1))
  .option('--max-bytes <count>', 'bytes in all the ranges of a batch (default: 32000)', wholeNumber(1))
  .allowUnknownOption()
  .action(async (words: string[], options: Options) => {
    const checkout = requireCheckout(options.cwd);
    const typed = options.paths ?? [];
    // `--paths` takes every word after it, a task too.
    const last = words.length === 0 && typed.length > 1 ? (typed.at(-1) ?? '') : '.';
    const isPath = [options.cwd, checkout.root].some((folder) => existsSync(resolve(folder, last)));
    const task = await taskOf(isPath ? words : typed.splice(-1), options);

    const output = repoOutput('context', checkout, options, await readSettings(checkout));
    const context = await contextFor(checkout, {
      ...options,
      task,
      paths: namedPaths(checkout, options.cwd, typed),
      reference: options.reference && resolve(options.cwd, options.reference),
      switches: output.switches,
    });
    output.report(context, renderLookup, {
      'files suggested': context.files.length,
      'files deferred': context.deferred.length,
      'bytes suggested': context.budget.bytes,
      [`explore ${context.explore.level}`]: 1,
      ...(context.phases.length > 0 && { 'phases proposed': context.phases.length }),
      ...(context.reference && { 'reference lookups': 1 }),
    });
  });
