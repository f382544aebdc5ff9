// unittest is the guess for a project that names no runner. It passes over tests in pytest's style, and exits 0.
import { gitLine } from '../../base/git/git.ts';

const PLAIN_TEST = '^((async )?def test|class Test[[:alnum:]_]*(\\(\\))?:)';

export async function missesTests(command: string, folder: string): Promise<boolean> {
  if (!command.includes(' -m unittest discover')) return false;
  const finds = async (pattern: string, name: string) =>
    (await gitLine(folder, ['grep', '--untracked', '-lE', pattern, '--', `:(glob)**/${name}`], { accept: [1] })) !== '';
  // Discovery opens only files whose names start with `test`.
  return (await finds(PLAIN_TEST, 'test*.py')) || finds('def test', '*_test.py');
}
