// Small projects, each with a change and whether its CI accepts that change. They are model-written and model-labelled.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandboxForTest } from '../../rig/for-test.ts';
import { projectPath } from '../../rig/project.ts';

export const INIT = ['init', '--yes', '--no-plugin', '--no-claude-md', '--action', 'acme/you-are-here@v1'];

const CASES = JSON.parse(readFileSync(projectPath('test/fixtures/checks.json'), 'utf8'));
const isForNode = ({ files }) => 'package.json' in files;

/** Those for Node, or those that need the other programs. */
export function testCases(programs: string[] = []) {
  const cases = CASES.filter((each) => isForNode(each) === (programs.length === 0));
  test.each(cases)(
    '$name: yah verify agrees with CI, before and after yah init',
    async ({ files, change, expect: wanted }) => {
      const sandbox = sandboxForTest();
      for (const program of programs) sandbox.install(program);
      const repo = await sandbox.repo(files);
      const verifyChange = async () => {
        repo.write(change);
        const { exitCode, stdout } = await repo.yah(['verify']);
        expect([exitCode, stdout.slice(0, 4)], stdout).toEqual(wanted === 'pass' ? [0, 'PASS'] : [1, 'FAIL']);
        await repo.git('checkout', '--quiet', '.');
        await repo.git('clean', '-fdxq');
      };
      await verifyChange();
      expect((await repo.yah(INIT)).stdout).toMatch(/\(passed in .*Wrote the commands/s);
      await repo.git('add', '--all');
      await repo.git('commit', '--message', 'Set up yah');
      await verifyChange();
    },
  );
}
