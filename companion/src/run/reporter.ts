// Everything that a run says goes through here, so it is masked once and reaches the screen, the log and the RUN line.
import { utimesSync } from 'node:fs';
import { clip, plainLine } from '../../../action/src/map/escape.ts';
import { EXIT } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { pidSpace } from '../base/processes.ts';
import { appendLine } from './records/log.ts';
import { HEARTBEAT_MS, pidFile, type RunRecord, saveRunStatus } from './status.ts';
import type { Stop } from './stop.ts';

export interface Screen {
  line(text: string): void;
  /** Replaces the live line under the others, where there is a terminal to hold one. */
  status(text: string): void;
}

export interface Sources {
  mask(text: string): string;
  /** The cost so far, against the appetite. */
  cost(): string;
}

export type Reporter = ReturnType<typeof startReporter>;

export function startReporter(
  checkout: Checkout,
  record: Omit<RunRecord, 'activity'>,
  screen: Screen,
  sources: Sources,
) {
  const activities = new Map<string, string>();
  const clean = (text: string) => plainLine(sources.mask(text));
  const save = (more: Partial<RunRecord>) =>
    saveRunStatus(checkout, { ...record, pidSpace: pidSpace(), activity: '', ...more });
  save({ activity: 'starting' });
  const heartbeat = setInterval(() => {
    try {
      utimesSync(pidFile(checkout), new Date(), new Date());
    } catch {
      // Someone cleared the data folder. The next change of activity writes the file again.
    }
  }, HEARTBEAT_MS);

  return {
    /** For the screen and the log. */
    say(text: string): void {
      for (const line of sources.mask(text).split('\n')) {
        screen.line(`[yah] ${plainLine(line)}`);
        appendLine(record.log, `[yah] ${plainLine(line)}`);
      }
    },
    /** For the screen alone. */
    show: (text: string) => screen.line(`      ${clip(clean(text), 160)}`),
    /** What a phase, or the run as a whole, is doing or waiting for. Answers whether that is news. */
    doing(who: string, activity?: string): boolean {
      if (activities.get(who) === activity) return false;
      if (activity) activities.set(who, activity);
      else activities.delete(who);
      const all = clean([...activities].map((entry) => entry.join(' ').trim()).join('; '));
      if (all === '') return true;
      save({ activity: `${all}, ${sources.cost()}` });
      screen.status(`${all} | ${sources.cost()}`);
      return true;
    },
    end({ exit, reason }: Stop): void {
      clearInterval(heartbeat);
      screen.status('');
      // When all went well, the lines after the first only list the pull requests, which have rows of their own.
      const lines = reason.split('\n').slice(0, exit === EXIT.done ? 1 : undefined);
      save({ exit, reason: clip(clean(lines.join(' · ')), 400) });
    },
  };
}
