// What the repository commands share: the module switches, and the record that the telemetry module keeps of them.
import type { Command } from 'commander';
import type { Checkout } from '../base/git/checkout.ts';
import { resolveModules } from '../repo/modules/modules.ts';
import type { AdviceSettings } from '../repo/settings.ts';
import { type Counters, recordEvent } from '../run/reports/telemetry.ts';
import { type CommonOptions, reportingCommand } from './command.ts';
import { print, reportText } from './output.ts';

export interface RepoOptions extends CommonOptions {
  module?: string;
  verbose?: boolean;
}

export function repoCommand(name: string, summary: string, example: string): Command {
  return reportingCommand(name, summary, example)
    .option(
      '--module <names>',
      'turn modules on, or with a leading - off, for this command',
      (names, before = '') => `${before},${names}`,
    )
    .option('--verbose', 'leave nothing out');
}

export function repoOutput(
  command: string,
  checkout: Checkout,
  options: RepoOptions,
  { modules }: Pick<AdviceSettings, 'modules'>,
) {
  const switches = resolveModules(
    modules,
    process.env.YAH_MODULES,
    `${options.module ?? ''},${options.verbose ? 'verbose' : ''}`,
  );
  return {
    switches,
    verbose: switches.verbose.isOn,
    /** `render` is told how many entries of a list to show, when that is not its default. */
    report<T>(value: T, render: (value: T, shown?: number) => string, counters: Counters = {}): void {
      const text = reportText(options, value, () => render(value, switches.verbose.isOn ? Infinity : undefined));
      print(text);
      if (!switches.telemetry.isOn) return;
      const spent = {
        [`${command} ms`]: Math.round(performance.now()),
        [`${command} output bytes`]: Buffer.byteLength(text),
      };
      recordEvent(checkout, {
        command,
        at: Date.now(),
        session: process.env.CLAUDE_CODE_SESSION_ID,
        counters: { ...spent, ...counters },
      });
    },
  };
}
