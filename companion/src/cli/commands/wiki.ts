import { requireCheckout } from '../../base/git/checkout.ts';
import { listFiles } from '../../base/git/files.ts';
import { loadHistory } from '../../repo/context/index/load-history.ts';
import { readSettings } from '../../repo/settings.ts';
import { isKnowledge } from '../../repo/wiki/knowledge.ts';
import { readEntries, renderWiki } from '../../repo/wiki/wiki.ts';
import { type RepoOptions, repoCommand, repoOutput } from '../repo-command.ts';

export default repoCommand(
  'wiki',
  'List the design documents and decision records, and those that look stale.',
  'yah wiki',
).action(async (options: RepoOptions) => {
  const checkout = requireCheckout(options.cwd);
  const output = repoOutput('wiki', checkout, options, await readSettings(checkout));
  const enabled = output.switches.knowledge.isOn;
  const [files, history] = await Promise.all([listFiles(checkout), loadHistory(checkout)]);
  const paths = files.map(({ path }) => path).sort();
  output.report(
    { enabled, documents: enabled ? readEntries(checkout.root, paths.filter(isKnowledge), paths, history) : [] },
    renderWiki,
  );
});
