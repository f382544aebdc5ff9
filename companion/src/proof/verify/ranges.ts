// npm's version ranges.

const COMPARATOR = /^(\^|~>?|[<>]=?|=)?v?(\d+|[x*])(?:\.(\d+|[x*]))?(?:\.(\d+|[x*]))?(?:-([\w.-]+))?(?:\+[\w.-]+)?$/i;
const VERSION = /^v?(\d+)\.(\d+)\.(\d+)(?:-([\w.-]+))?/;

/** Whether a range rules a version out. A tag, a path or an address rules out none. */
export function excludes(range: string, version: string): boolean {
  const alternatives = range.replace(/^npm:(@?[^@]+@)?/, '').split('||');
  return alternatives.every((alternative) =>
    alternative
      .replace(/(\S+) +- +(\S+)/, '>=$1 <=$2')
      .replace(/([<>=~^]) +/g, '$1')
      .split(' ')
      .some((comparator) => fails(comparator, version)),
  );
}

function fails(comparator: string, version: string): boolean {
  const wanted = comparator.match(COMPARATOR);
  const found = version.match(VERSION);
  if (!wanted || !found) return false;
  const parts = wanted.slice(2, 5).map(Number);
  const given = [...parts, Number.NaN].findIndex(Number.isNaN);
  if (given === 0) return false;
  const orderOver = (count: number) =>
    parts
      .slice(0, count)
      .map((part, at) => Number(found[at + 1]) - part)
      .find(Boolean) ?? 0;
  const order = orderOver(given) || (given === 3 ? orderOfPrereleases(found[4], wanted[5]) : 0);
  switch (wanted[1]) {
    case '^':
      return order < 0 || orderOver(parts.slice(0, given).findIndex(Boolean) + 1 || given) !== 0;
    case '~':
    case '~>':
      return order < 0 || orderOver(Math.min(given, 2)) !== 0;
    case '>':
      return order <= 0;
    case '>=':
      return order < 0;
    case '<':
      return order >= 0;
    case '<=':
      return order > 0;
    default:
      return order !== 0;
  }
}

/** A release comes after its prereleases. */
function orderOfPrereleases(first?: string, second?: string): number {
  return first && second ? first.localeCompare(second, 'en', { numeric: true }) : Number(!first) - Number(!second);
}
