// Arithmetic on scores.

/** Inverse document frequency. */
export const rarity = (holders: number, among: number) => Math.log(1 + (among - holders + 0.5) / (holders + 0.5));

/** The `count` items that score highest, best first. */
export function best<T>(items: T[], count: number, score: (item: T) => number): T[] {
  if (items.length === 0) return [];
  const scores = items.map(score);
  // A native sort finds the cut, and only the few above it go through a comparator.
  const cut = new Float64Array(scores).sort()[Math.max(0, items.length - count)] ?? 0;
  const places: number[] = [];
  for (let place = 0; place < scores.length; place++) if ((scores[place] ?? 0) >= cut) places.push(place);
  places.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0));
  return places.slice(0, count).map((place) => items[place] as T);
}

/** 0 when there are none. */
export function highestOf(scores: Int32Array): number {
  let highest = 0;
  for (let index = 0; index < scores.length; index++) highest = Math.max(highest, scores[index] ?? 0);
  return highest;
}

/** Scales a score so that the highest among `items` is 1. */
export function relative<T>(items: T[], score: (item: T) => number): (item: T) => number {
  const highest = items.reduce((most, item) => Math.max(most, score(item)), Number.MIN_VALUE);
  return (item) => score(item) / highest;
}

/** Turns scores into chances that add up to 1. */
export function chances(scores: number[]): number[] {
  const highest = Math.max(...scores);
  let total = 0;
  const odds = scores.slice();
  for (let index = 0; index < odds.length; index++) {
    const each = Math.exp((scores[index] ?? 0) - highest);
    odds[index] = each;
    total += each;
  }
  for (let index = 0; index < odds.length; index++) odds[index] = (odds[index] ?? 0) / total;
  return odds;
}
