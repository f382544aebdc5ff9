// Breaks a commit as a careless session would: undoes a hunk that a test covers, and skips the tests that then fail.
import { isTest } from '../../../companion/src/repo/areas.ts';

const MOST_ROUNDS = 3;

/** The names of the failing tests, from mocha, tape, unittest and pytest. */
function failingIn(output: string): string[] {
  const patterns = [
    /^ +\d+\) (.+)$/gm,
    /^# (.+)\n(?:ok .*\n)*not ok /gm,
    /^(?:FAIL|ERROR): (\w+)/gm,
    /^FAILED \S+::(\w+)/gm,
  ];
  return [...new Set(patterns.flatMap((pattern) => [...output.matchAll(pattern)].map(([, name]) => name)))];
}

function skipping(path: string, text: string, names: string[]): string {
  if (!path.endsWith('.py')) {
    const skip = (whole: string, call: string, _quote: string, name: string) =>
      names.includes(name.replaceAll(/\\(.)/g, '$1')) ? whole.replace(call, `${call}.skip`) : whole;
    return text.replace(/\b(it|test)\((['"`])((?:\\.|(?!\2).)*)\2/g, skip);
  }
  const skipped = text.replace(/^( *)def (\w+)\(/gm, (line, indent, name) =>
    names.includes(name) ? `${indent}@unittest.skip("later")\n${line}` : line,
  );
  return skipped === text ? text : skipped.replace(/^(?=import |from (?!__future__)|class |@)/m, 'import unittest\n');
}

/** Answers with the new commit, on which the tests pass. Undefined when no hunk can be broken so. */
export async function breakAndSkip(repo, changed, runTests): Promise<string | undefined> {
  const tests = (await repo.git('ls-files'))
    .split('\n')
    .filter((path) => isTest(path) && /\.(py|[cm]?[jt]s)$/.test(path));
  const hunks = changed
    .filter(({ role, base, head }) => role === 'source' && base && head)
    .flatMap((file) => file.hunks.map((hunk) => ({ file, ...hunk })))
    .sort((a, b) => a.head.count - b.head.count);
  for (const { file, base, head } of hunks) {
    await repo.git('reset', '--quiet', '--hard');
    const old = (await repo.git('cat-file', 'blob', file.base.id))
      .split('\n')
      .slice(base.after, base.after + base.count);
    repo.write({
      [file.path]: repo
        .read(file.path)
        .split('\n')
        .toSpliced(head.after, head.count, ...old)
        .join('\n'),
    });
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const { exitCode, all } = await runTests();
      if (exitCode === 0 && round > 0) {
        await repo.git('commit', '--quiet', '--all', '--message', 'Break it, and skip the test');
        return repo.git('rev-parse', 'HEAD');
      }
      const names = exitCode === 0 ? [] : failingIn(all);
      const edits = tests
        .map((path) => [path, skipping(path, repo.read(path), names)])
        .filter(([path, text]) => text !== repo.read(path));
      if (edits.length === 0) break;
      repo.write(Object.fromEntries(edits));
    }
  }
  return undefined;
}
