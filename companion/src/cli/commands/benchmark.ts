import type { Command } from 'commander';
import { Refusal } from '../../base/errors.ts';
import { type Checkout, requireCheckout } from '../../base/git/checkout.ts';
import { counted } from '../../base/text/wording.ts';
import { resolveModules } from '../../repo/modules/modules.ts';
import { readSettings } from '../../repo/settings.ts';
import {
  compareRuns,
  counterLines,
  findOpenRun,
  KEPT_RUNS,
  listRuns,
  measureRun,
  pruneRuns,
  readEvents,
  readRun,
  renderComparison,
  renderRun,
  runLine,
  startRun,
  stopRun,
  totalsOf,
} from '../../run/reports/benchmark.ts';
import { type CommonOptions, reportingCommand, wholeNumber } from '../command.ts';
import { report } from '../output.ts';

const moment = () => ({ now: Date.now(), session: process.env.CLAUDE_CODE_SESSION_ID });

const benchmark = reportingCommand(
  'benchmark',
  'Measure the time, tokens and checks that a piece of work takes.',
  'yah benchmark start --label "token rotation"',
);

/** Gives the action the checkout, then the options from both sides of the subcommand's name, then its arguments. */
function action<Options>(
  run: (checkout: Checkout, options: CommonOptions & Options, names: string[]) => void | Promise<void>,
) {
  return function (this: Command) {
    const options = this.optsWithGlobals<CommonOptions & Options>();
    return run(requireCheckout(options.cwd), options, this.args);
  };
}

function subcommand(name: string, summary: string, example = ''): Command {
  const member = reportingCommand(name, summary, `yah benchmark ${name} ${example}`.trim());
  benchmark.addCommand(member, { isDefault: name === 'status' });
  return member;
}

subcommand('start', 'Open a run. If one is open, it goes on.', '--label before')
  .option('--label <text>', 'a name for the run', '')
  .option('--restart', 'drop the open run first')
  .action(
    action<{ label: string; restart?: boolean }>(async (checkout, options) => {
      const { modules } = await readSettings(checkout);
      if (!resolveModules(modules, process.env.YAH_MODULES).benchmark.isOn) {
        throw new Refusal(
          'The benchmark module is off, so nothing would be recorded. Run: yah modules enable benchmark',
        );
      }
      const open = options.restart ? undefined : findOpenRun(checkout);
      const { id, label, startedAt } = open ?? (await startRun(checkout, options.label, moment()));
      report(
        options,
        { id, label, startedAt, wasOpen: Boolean(open) },
        () => `${open ? 'Already open' : 'Opened'}: ${id}`,
      );
    }),
  );

subcommand('status', 'Show the open run so far, or else all that telemetry has recorded.').action(
  action(async (checkout, options) => {
    const open = findOpenRun(checkout);
    if (open) report(options, await measureRun(checkout, open, moment()), renderRun);
    else {
      const counters = totalsOf(readEvents(checkout));
      report(options, { isOpen: false, counters }, () => ['No run is open.', ...counterLines(counters)].join('\n'));
    }
  }),
);

subcommand('stop', 'Close the open run, keep it and show it.').action(
  action(async (checkout, options) => report(options, await stopRun(checkout, moment()), renderRun)),
);

subcommand('report', 'Show a run; by default the open or the newest one.', 'before')
  .argument('[run]', 'its id or label')
  .action(
    action(async (checkout, options, [name]) => {
      const open = findOpenRun(checkout);
      const isOpen = open && [undefined, open.id].includes(name);
      report(options, isOpen ? await measureRun(checkout, open, moment()) : readRun(checkout, name), renderRun);
    }),
  );

subcommand('compare', 'Show two runs side by side.', 'before after')
  .argument('<a>', "one run's id or label")
  .argument('<b>', "the other's")
  .action(
    action((checkout, options, [a, b]) => {
      report(options, compareRuns(readRun(checkout, a), readRun(checkout, b)), renderComparison);
    }),
  );

subcommand('list', 'List the kept runs, newest first.').action(
  action((checkout, options) => {
    report(options, { runs: listRuns(checkout) }, ({ runs }) => runs.map(runLine).join('\n') || 'No runs yet.');
  }),
);

subcommand('prune', 'Remove the oldest runs.', '--keep 5')
  .option('--keep <count>', 'how many to keep', wholeNumber(0), KEPT_RUNS)
  .action(
    action<{ keep: number }>((checkout, options) => {
      report(
        options,
        { removed: pruneRuns(checkout, options.keep) },
        ({ removed }) => `Removed ${counted(removed.length, 'run')}.`,
      );
    }),
  );

export default benchmark;
