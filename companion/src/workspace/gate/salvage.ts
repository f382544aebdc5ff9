// For work that will be lost unless it is pushed, and that the push gate holds.
import { join } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { withScratchFolder } from '../../base/files/write.ts';
import { gitBytes, gitLine } from '../../base/git/git.ts';
import type { Secrets } from '../../base/secrets/secrets.ts';
import { findPushFaults } from '../push-gate.ts';
import { readUnpushed } from './unpushed.ts';

/** One commit with all the unpushed work of `commit`, but with each secret masked and each unwanted file left out. */
export async function withoutWhatIsHeld(root: string, commit: string, base: string, secrets: Secrets): Promise<string> {
  const { published } = await readUnpushed(root, commit, base);
  const parents = (await gitLine(root, ['merge-base', '--independent', ...published.slice(1)])).split('\n');
  return withScratchFolder(async (scratch) => {
    const env = { GIT_INDEX_FILE: join(scratch, 'index'), GIT_LITERAL_PATHSPECS: '1' };
    const run = (args: string[], input?: string | Buffer) => gitLine(root, args, { env, input });
    const commitIndex = async () => {
      const message = 'Keep the unfinished work that may be pushed';
      return run([
        'commit-tree',
        '--no-gpg-sign',
        ...parents.flatMap((id) => ['-p', id]),
        '-m',
        message,
        await run(['write-tree']),
      ]);
    };
    const findFaults = async () => findPushFaults(root, await commitIndex(), base, secrets);

    await run(['read-tree', commit]);
    const inText = (await findFaults()).filter(({ value }) => value);
    for (const [path, faults] of groupBy(inText, ({ paths }) => paths[0] ?? '')) {
      const [mode, blob = ''] = (await run(['ls-files', '--stage', '--', path])).split(' ');
      // As single bytes, so that the rest of the file stays as it is in any encoding.
      let text = (await gitBytes(root, ['cat-file', 'blob', blob])).toString('latin1');
      for (const { value = '' } of faults) text = text.replaceAll(Buffer.from(value).toString('latin1'), '[masked]');
      const masked = await run(['hash-object', '-w', '--stdin'], Buffer.from(text, 'latin1'));
      await run(['update-index', '--cacheinfo', `${mode},${masked},${path}`]);
    }
    const leftOut = (await findFaults()).flatMap(({ paths }) => paths);
    if (leftOut.length > 0)
      await run(
        ['reset', '--quiet', parents[0] ?? base, '--pathspec-from-file=-', '--pathspec-file-nul'],
        leftOut.join('\0'),
      );
    return commitIndex();
  });
}
