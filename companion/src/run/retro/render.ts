import { counted } from '../../base/text/wording.ts';
import { dollars } from '../records/spend.ts';
import type { Recurrence, Retro, Share } from './retro.ts';

export function describeRecurrence({ source, subject, detail, times, branches }: Recurrence): string {
  const often = `${times} times on ${branches.length} branches`;
  if (source === 'judge') return `The judge found this ${often}: ${detail}`;
  if (source === 'gate') return `The ${subject} gate refused ${often}. Last: ${detail}`;
  return `The ${source === 'ci' ? 'CI ' : ''}check ${subject} failed ${often}, after a slice had called its work done.`;
}

const SHOWN = 8;

export function retroLines(retro: Retro, days: number): string[] {
  const { runs, usd, hours, retries, jobs, phases, unanswered, stops, causes, recurring } = retro;
  if (runs === 0 && jobs.length === 0) return [`No run in the last ${counted(days, 'day')}.`];
  const percent = (part: number) => `${Math.round((100 * part) / (usd || 1))}%`;
  const row = (each: Share, more = '') =>
    `${dollars(each.usd).padStart(9)} ${percent(each.usd).padStart(4)}  ${each.name}, ${counted(each.sessions, 'session')}${more}`;
  const tally = (counts: Record<string, number>) =>
    Object.entries(counts)
      .sort(([, a], [, b]) => b - a)
      .map(([name, count]) => `${String(count).padStart(9)}  ${name}`);
  const part = (heading: string, rows: string[]) => (rows.length > 0 ? ['', heading, ...rows.slice(0, SHOWN)] : []);
  return [
    `${counted(runs, 'run')} in the last ${counted(days, 'day')}: ${dollars(usd)} and ${hours.toFixed(1)}h. Retries took ${dollars(retries.usd)} (${percent(retries.usd)}) in ${counted(retries.sessions, 'session')}.`,
    ...part(
      'By job',
      jobs.map((each) => row(each)),
    ),
    ...part(
      'Costliest phases',
      phases.map((each) => row(each, each.retries > 0 ? `, ${each.retries} of them retries` : '')),
    ),
    ...part(
      'Sessions that gave no answer',
      unanswered.map((each) => row(each)),
    ),
    ...part('What sent phases back', tally(causes)),
    ...part('How runs stopped', tally(stops)),
    ...part(
      'What keeps coming back',
      recurring.map((each) => `  ${describeRecurrence(each)}`),
    ),
  ];
}
