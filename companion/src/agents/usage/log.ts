// usage-log.csv: each day's last usage reading.

import { dataPath } from '../../base/config/data-folder.ts';
import { writeCache } from '../../base/files/cache.ts';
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

const FILE = 'usage-log.csv';
const HEADER = 'date,time,five_hour_pct,week_pct,week_pace_pct,model';

export function logUsage(limits: Limits, model: string, now: number): void {
  const week = weekPace(limits, now);
  if (!week) return;
  const [date, time] = localMinute(now).split(' ');
  const fiveHour = limits.five_hour && Math.round(limits.five_hour.usedPct);
  const row = [date, time, fiveHour, week.usedPct, week.pacePct, model.replace(/[^\w .[\]-]/g, '')].join(',');
  const otherDays = readRows().filter((each) => !each.startsWith(`${date},`));
  writeCache(dataPath(FILE), [HEADER, ...otherDays, row, ''].join('\n'));
}

export function readUsageLog(): UsageDay[] {
  return readRows().flatMap((row) => {
    const [date = '', time = '', fiveHour, week, pace, model = ''] = row.split(',');
    if (!/^\d{4}-\d\d-\d\d$/.test(date) || !week || !pace) return [];
    const fiveHourPct = fiveHour ? Number(fiveHour) : undefined;
    return { date, time, fiveHourPct, weekPct: Number(week), pacePct: Number(pace), model };
  });
}

function readRows(): string[] {
  const lines = readIfPresent(dataPath(FILE))?.split(/\r?\n/) ?? [];
  return lines.filter((line) => line !== '' && !line.endsWith(HEADER));
}
