// Follows docs/tutorial.md as a reader would. The commands and the expected output are read from the page.
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { snapshotProject } from '../plugin/install.ts';
import { githubForTest, modelForTest, sandboxForTest } from '../rig/for-test.ts';
import { claim, result, scriptSessions } from '../rig/slices.ts';
import { blocksOf, firstMissingLine } from './pages.ts';
import { buildReceipts } from './receipts.ts';

const STRICT_TOTAL = `export function total(lines) {
  if (lines.some(({ count }) => count < 0)) throw new RangeError('A count is negative.');
  return lines.reduce((sum, { cents, count }) => sum + cents * count, 0);
}`;

function playModel(session) {
  if (session.kind !== 'address-review') return buildReceipts(session);
  if (!session.text.includes('negative count')) return [result("blocked the reviewer's request is not in the prompt")];
  return [...claim({ 'src/total.js': STRICT_TOTAL }).slice(0, -1), result('phase-done', 'R1 fixed: It now throws.')];
}

/** One terminal, which stays in the folder where the last block of commands left it. */
function openTerminal(sandbox) {
  const lastFolder = join(sandbox.root, 'last-folder');
  let cwd = sandbox.home;
  return async (commands: string) => {
    // `set -e` would overlook a failure before an `&&`, so those commands are run one by one.
    const script = `set -e\n${commands.replaceAll(' && ', '; ')}\npwd > '${lastFolder}'`;
    const { exitCode, all } = await sandbox.run('bash', ['-c', script], { cwd });
    expect(exitCode, `${commands}\n\n${all}`).toBe(0);
    cwd = readFileSync(lastFolder, 'utf8').trim();
    return all;
  };
}

test("the tutorial's commands take a new machine to a merged stack, and print what the page shows", async () => {
  const sandbox = sandboxForTest({ isNew: true });
  const github = await githubForTest(sandbox, { name: 'owner/receipts', hurried: true });
  await modelForTest(sandbox, { steps: [scriptSessions(playModel).step] });
  const prefix = join(sandbox.root, 'npm');
  const reader = { YOU: 'owner', YAH: 'https://github.com/acme/you-are-here.git' };
  Object.assign(sandbox.env, reader, {
    PATH: [join(prefix, 'bin'), sandbox.env.PATH].join(delimiter),
    npm_config_prefix: prefix,
    TZ: 'UTC',
  });
  const serve = (url: string, gitDir: string) =>
    sandbox.at(sandbox.root).git('config', '--global', `url.${gitDir}.insteadOf`, url);
  await serve(reader.YAH, await snapshotProject(sandbox));
  await serve('https://github.com/owner/receipts.git', github.gitDir);

  const enter = openTerminal(sandbox);
  let output = '';
  for (const { type, lang, text } of blocksOf('docs/tutorial.md')) {
    // The reader's own values are in the environment, in place of the page's examples.
    if (lang === 'sh' && !text.startsWith('YOU=')) output = await enter(text);
    if (lang === 'text') expect(firstMissingLine(text, output), output).toBeUndefined();
    // The page asks for these two things in a browser.
    if (type === 'blockquote') github.comment(1, text);
    if (text.includes('Run workflow')) github.dispatch('yah.yml');
    await github.settled();
  }

  expect(github.pulls.map(({ state }) => state)).toEqual(['MERGED', 'MERGED']);
  expect(github.file('main', 'src/total.js')).toContain('A count is negative.');
  expect(github.pull(1).comments.map(({ body }) => body)).toContainEqual(expect.stringContaining('It now throws.'));
  expect(github.branches()).toEqual(['main']);
});
