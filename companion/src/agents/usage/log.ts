// usage-log.csv: each day's last usage reading.
import { dataPath } from '../../base/config/data-folder.ts';
import { readIfPresent } from '../../base/files/read.ts';
import { localMinute } from '../../base/text/time.ts';
import { type Limits, weekPace } from './limits.ts';

export interface UsageDay {
  date: string;
  time: string;
  fiveHourPct?: number;
  weekPct: number;
  pacePct: number;
  model: string;
}

const HEADER = 'date,time,five_hour_pct,week_pct,week_pace_pct,model';

export const usageLogPath = () => dataPath('usage-log.csv');

/** The log's text with today's row. Undefined when there is no weekly reading to add. */
export function withUsageRow(log: string | undefined, limits: Limits, model: string, now: number): string | undefined {
  const week = weekPace(limits, now);
  if (!week) return undefined;
  const [date, time] = localMinute(now).split(' ');
  const fiveHour = limits.five_hour && Math.round(limits.five_hour.usedPct);
  const row = [date, time, fiveHour, week.usedPct, week.pacePct, model.replace(/[^\w .[\]-]/g, '')].join(',');
  const otherDays = rowsOf(log).filter((each) => !each.startsWith(`${date},`));
  return [HEADER, ...otherDays, row, ''].join('\n');
}

export function readUsageLog(): UsageDay[] {
  return rowsOf(readIfPresent(usageLogPath())).flatMap((row) => {
    const [date = '', time = '', fiveHour, week, pace, model = ''] = row.split(',');
    if (!/^\d{4}-\d\d-\d\d$/.test(date) || !week || !pace) return [];
    const fiveHourPct = fiveHour ? Number(fiveHour) : undefined;
    return { date, time, fiveHourPct, weekPct: Number(week), pacePct: Number(pace), model };
  });
}

function rowsOf(log = ''): string[] {
  return log.split(/\r?\n/).filter((line) => line !== '' && !line.endsWith(HEADER));
}
