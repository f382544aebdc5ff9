import { plainLine } from '../../../../action/src/map/escape.ts';
import { configPath, loadConfig } from '../../base/config/config.ts';
import { Refusal } from '../../base/errors.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import { splitList } from '../../base/text/front-matter.ts';
import { counted } from '../../base/text/wording.ts';
import { draftFrom, type NewNote } from '../../brain/draft.ts';
import { brainOf, hasFolder, INDEX_FILE } from '../../brain/folder.ts';
import { rank, searchable } from '../../brain/rank.ts';
import { readNotes, readPending } from '../../brain/read.ts';
import { focusOf, noteLine, recall } from '../../brain/recall.ts';
import { SOURCE_FORMS } from '../../brain/upkeep.ts';
import { acceptPending, addNote, dropPending, initBrain, type Written, writeIndex } from '../../brain/write.ts';
import { readPlanSummary } from '../../plan/summary.ts';
import { type CommonOptions, commandGroup, reportingCommand, wholeNumber } from '../command.ts';
import { readStdin } from '../input.ts';
import { asLines, notify, report } from '../output.ts';

type Options = CommonOptions & { stdin?: boolean };
type NewOptions = Options & Partial<NewNote> & { tldr?: string };
type PendingOptions = CommonOptions & { accept?: number; drop?: number; source?: string };

const FOUND_LIMIT = 10;

/** A config that cannot be read may name another folder than the default. */
function brainConfig() {
  const { config, problems } = loadConfig();
  const problem = problems.find(({ key }) => key === '' || key === 'brain_dir');
  if (problem) notify(`warning: ${configPath()}: ${problem.message}. Using ${config.brain_dir}.`);
  return config;
}

const brainAt = ({ cwd }: CommonOptions) => brainOf(requireCheckout(cwd), brainConfig());
const queryOf = async (words: string[], { stdin }: Options) =>
  stdin || words.join() === '-' ? (await readStdin()).trim() : words.join(' ');
const noBrain = (dir: string) => `This repository has no brain (${dir}). yah brain init creates one.`;
const moreItems = (text: string, earlier: string[] = []) => [...earlier, ...splitList(text)];

async function refreshPlanSummary(checkout: Checkout): Promise<void> {
  if (readPlanSummary(checkout)?.stale === false) return;
  const { parsePlan } = await import('../../session/where/parsed.ts');
  await parsePlan(checkout);
}

function warn(warnings: string[]): void {
  for (const warning of warnings) notify(plainLine(`warning: ${warning}`));
}

function reportWritten(options: CommonOptions, written: Written): void {
  warn(written.warnings);
  report(options, written, ({ kind, file }) =>
    kind === 'pending'
      ? `Left in ${file}, as it has no source: ${SOURCE_FORMS}.`
      : `${kind === 'added' ? 'Added' : 'Updated'} ${file}`,
  );
}

const recallCommand = reportingCommand(
  'recall',
  'Show the notes that are relevant to a task.',
  'yah brain recall apple pay',
)
  .argument('[words...]', 'the task; the phase and the changed files count too')
  .option('--stdin', 'read the words from stdin')
  .action(async (words: string[], options: Options) => {
    const config = brainConfig();
    const checkout = requireCheckout(options.cwd);
    await refreshPlanSummary(checkout);
    const found = await recall(checkout, config, { query: await queryOf(words, options), ...focusOf(checkout) });
    warn(found?.warnings ?? []);
    report(options, { brain: found !== undefined, notes: [], ...found }, () =>
      found ? found.text || `[yah] brain: ${found.matching} of ${found.active} notes match` : noBrain(config.brain_dir),
    );
  });

const find = reportingCommand('find', 'Search all notes, superseded ones too.', 'yah brain find refunds')
  .argument('[words...]', 'what to look for')
  .option('--stdin', 'read the words from stdin')
  .action(async (words: string[], options: Options) => {
    const brain = brainAt(options);
    const query = await queryOf(words, options);
    if (query === '') throw new Refusal('Give some words to look for, as in: yah brain find refunds');
    // The slug and the detail count as well: a duplicate may word its TL;DR differently.
    const notes = hasFolder(brain) ? readNotes(brain) : [];
    const inFull = notes.map((note) => searchable(note, `${note.summary} ${note.slug} ${note.detail}`));
    const matches = rank(inFull, { query }).slice(0, FOUND_LIMIT);
    const found = matches.map(({ note: { stems: _stems, weights: _weights, ...note }, score }) => ({ ...note, score }));
    const lines = found.map((note) => noteLine(note) + (note.status === 'active' ? '' : ` [${note.status}]`));
    report(
      options,
      { notes: found },
      () => lines.join('\n') || (hasFolder(brain) ? 'No note matches.' : noBrain(brain.dir)),
    );
  });

const newCommand = reportingCommand(
  'new',
  'Write a note. One that has no source waits in _pending.md.',
  `yah brain new --title 'Refunds settle overnight' --tldr 'They stay pending until the batch.' --source 'PR #27'`,
)
  .option('--title <text>', 'the fact in a few words')
  .option('--tldr <text>', 'the fact in one line of at most 200 characters')
  .option('--detail <text>', 'anything more')
  .option('--tags <list>', 'comma-separated', moreItems)
  .option('--paths <list>', 'globs of the files it is about, comma-separated', moreItems)
  .option('--source <text>', SOURCE_FORMS)
  .option('--slug <slug>', 'its file name, by default made from the title')
  .option('--supersedes <slug>', 'the note that it replaces')
  .option('--update', 'rewrite the note that has this title or slug')
  .option('--stdin', 'read the note from stdin, in the form it is saved in; flags win')
  .action(async ({ cwd, json, stdin, tldr, ...flags }: NewOptions) => {
    const typed = draftFrom(stdin ? await readStdin() : '');
    const draft = { ...typed, summary: tldr ?? typed.summary, ...flags };
    reportWritten({ cwd, json }, await addNote(brainAt({ cwd }), draft));
  });

const index = reportingCommand(
  'index',
  `Rewrite ${INDEX_FILE} and warn of notes that are out of date.`,
  'yah brain index',
).action(async (options: CommonOptions) => {
  const brain = brainAt(options);
  const written = await writeIndex(brain);
  warn(written.warnings);
  report(options, written, ({ notes }) => `${brain.dir}/${INDEX_FILE} lists ${counted(notes, 'note')}`);
});

const init = reportingCommand('init', 'Create the folder for notes.', 'yah brain init').action(
  async (options: CommonOptions) => {
    const brain = brainAt(options);
    report(options, { created: await initBrain(brain) }, ({ created }) =>
      created.length > 0 ? `Created ${created.join(', ')}` : `${brain.dir} is already there.`,
    );
  },
);

const pending = reportingCommand(
  'pending',
  'List, accept or drop the notes that wait for a source.',
  `yah brain pending --accept 1 --source 'PR #27'`,
)
  .option('--accept <number>', 'make a note of this one', wholeNumber(1))
  .option('--source <text>', 'the source to accept it with')
  .option('--drop <number>', 'remove this one', wholeNumber(1))
  .action(async (options: PendingOptions) => {
    const brain = brainAt(options);
    const { accept, drop, source } = options;
    if (accept !== undefined && drop !== undefined) throw new Refusal('Pass --accept or --drop, one at a time.');
    if (accept !== undefined)
      return reportWritten(options, await acceptPending(brain, accept, source ? { source } : {}));
    if (drop !== undefined) {
      return report(options, await dropPending(brain, drop), ({ title }) => plainLine(`Dropped: ${title}`));
    }
    const notes = readPending(brain);
    const lines = notes.map(
      ({ title, summary }, at) => `${at + 1}. ${title}${summary === title ? '' : `: ${summary}`}`,
    );
    report(options, { notes }, () => asLines(lines) || 'No note is pending.');
  });

export default commandGroup(
  'brain',
  'Find and write notes: lasting facts about this repository, which later sessions are shown.',
  'yah brain recall apple pay',
  [recallCommand, find, newCommand, index, init, pending],
);
