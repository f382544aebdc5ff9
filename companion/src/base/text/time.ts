// Times as people read them, on this machine's clock. Intl would cost a hook more than the rest of its work.

/** YYYY-MM-DDTHH:MM:SS */
export function localTime(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** YYYY-MM-DD */
export const localDate = (time: number) => localTime(time).slice(0, 10);

/** YYYY-MM-DD HH:MM */
export const localMinute = (time: number) => localTime(time).slice(0, 16).replace('T', ' ');

/** YYYYMMDD-HHMMSS, for a file's name. */
export const timeForName = (time: number) => localTime(time).replace(/[-:]/g, '').replace('T', '-');
