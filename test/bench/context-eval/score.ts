const LIMIT = 12;
/** An answer was enough, and `explore none` right, if it named every changed file and held this share of the lines. */
const ENOUGH_LINES = 0.9;

const share = (items, holds) => (items.length > 0 ? items.filter(holds).length / items.length : undefined);

/** One task's figures. A figure is undefined where the task has nothing to measure it on. */
export function scoreOf({ gold, tests, named, lines, answer }) {
  const files = answer.files.slice(0, LIMIT);
  const paths = files.map(({ path }) => path);
  const rank = paths.findIndex((path) => gold.includes(path)) + 1;
  const recall = share(gold, (path) => paths.includes(path));
  const isInRange = ([file, line]) =>
    files.some(({ path, ranges }) => path === file && ranges.some(({ start, end }) => start <= line && line <= end));
  const held = share(
    gold.flatMap((file) => lines[file].map((line) => [file, line])),
    isInRange,
  );
  return {
    'R@12': recall,
    MRR: rank > 0 ? 1 / rank : 0,
    'hit@1': Number(rank === 1),
    unnamed: named ? undefined : recall,
    tests: share(tests, (path) => paths.includes(path)),
    lines: held,
    enough: Number(recall === 1 && (held ?? 1) >= ENOUGH_LINES),
    KB: files.reduce((sum, { bytes }) => sum + bytes, 0) / 1000,
  };
}

/** A Markdown table with one row of means for each named group of results. */
export function tableOf(groups: [string, object[]][]) {
  const filled = groups
    .filter(([, results]) => results.length > 0)
    .map(([name, results]) => [name, results.map(scoreOf)]);
  const columns = Object.keys(filled[0][1][0]);
  const mean = (values) => (values.length > 0 ? (values.reduce((a, b) => a + b) / values.length).toFixed(3) : '-');
  const rows = filled.map(([name, scores]) => [
    name,
    scores.length,
    ...columns.map((column) => mean(scores.flatMap((score) => score[column] ?? []))),
    Math.max(...scores.map(({ KB }) => KB)).toFixed(1),
  ]);
  const header = ['', 'tasks', ...columns, 'most KB'];
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
