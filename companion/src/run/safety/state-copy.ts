import { writeAtomically } from '../../base/files/write.ts';
import { repoData } from '../../base/git/checkout.ts';
import { planOf } from '../../plan/state.ts';
import { openStateFile, stateOf } from '../../plan/state-file.ts';
import type { Run } from '../context.ts';

/** An untracked state file has no other copy, and a session can clean it away or write over it. */
export async function keepingStateFile<T>({ project, scope, reporter }: Run, work: () => Promise<T>): Promise<T> {
  const { file, name } = openStateFile(project.checkout);
  try {
    return await work();
  } finally {
    const after = openStateFile(project.checkout);
    if (file?.bytes && !after.file) {
      writeAtomically(file.path, file.bytes);
      reporter.say(`${name} was removed during a slice. It is back as it was before.`);
    } else if (file?.bytes && scope.plan && !planOf(stateOf(after), scope.plan.title)) {
      const copy = repoData(project.checkout, `before-slice-${name}`);
      writeAtomically(copy, file.bytes);
      reporter.say(`${name} lost the plan during a slice. What it held before is in ${copy}.`);
    }
  }
}
