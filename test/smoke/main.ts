// npm run smoke -- <owner/repo>: tries on GitHub itself what the tests try only on the stand-in.
import { Command } from 'commander';
import { messageOf } from '../../companion/src/base/errors.ts';
import { withScratchFolder } from '../../companion/src/base/files/write.ts';
import bundleFirst from '../rig/bundle-first.ts';
import { NotAvailable, pointsFor } from './points.ts';
import { openScratch } from './scratch.ts';

/** Stops at the first point that fails, since the later ones stand on it. */
async function tryPoints(points): Promise<boolean> {
  let failed = false;
  for (const [name, attempt] of Object.entries(points)) {
    let [mark, said] = ['not reached', undefined];
    try {
      if (!failed) [mark, said] = ['confirmed', await attempt()];
    } catch (error) {
      failed = !(error instanceof NotAvailable);
      [mark, said] = [failed ? 'FAILED' : 'unavailable', messageOf(error)];
    }
    console.log(`${mark.padEnd(12)}${name}${said ? `\n${' '.repeat(12)}${said}` : ''}`);
  }
  return !failed;
}

await new Command('npm run smoke --')
  .description('Push to, and merge in, a new repository that holds only a README. Delete it afterwards.')
  .argument('<owner/repo>', 'the scratch repository')
  .option('--patience <seconds>', 'how long to wait for each step', Number, 300)
  .action(async (repository, { patience }) => {
    if (!/^[\w-]+\/[\w.-]+$/.test(repository)) throw new Error(`"${repository}" is not owner/repo.`);
    if (!(patience >= 0)) throw new Error('--patience takes a number of seconds.');
    process.env.GITHUB_REPOSITORY = repository;
    await withScratchFolder(async (folder) => {
      const scratch = await openScratch(folder);
      await bundleFirst();
      if (!(await tryPoints(pointsFor(scratch, patience)))) process.exitCode = 1;
    });
  })
  .parseAsync()
  .catch((error) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });
