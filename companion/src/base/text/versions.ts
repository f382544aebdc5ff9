export const isOlder = (version: string, least: string) => version.localeCompare(least, 'en', { numeric: true }) < 0;
