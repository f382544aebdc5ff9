import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';

type MatrixEntry = Record<string, unknown>;

/** GitHub's own limit. */
const MAX_ENTRIES = 256;
const entries = z.array(z.record(z.string(), z.unknown())).default([]);
const matrixSchema = z.object({ include: entries, exclude: entries }).catchall(z.array(z.unknown()));

/** The entries of a job's matrix, by GitHub's rules. Undefined for one that a run computes. */
export function entriesOf(matrix: unknown): MatrixEntry[] | undefined {
  const { data } = matrixSchema.safeParse(matrix ?? {});
  if (!data) return undefined;
  const { include, exclude, ...axes } = data;
  const product = Object.entries(axes).reduce<MatrixEntry[]>(
    (all, [key, values]) =>
      all.flatMap((entry) => values.map((value) => ({ ...entry, [key]: value }))).slice(0, MAX_ENTRIES),
    [{}],
  );
  const agrees = (entry: MatrixEntry, wanted: MatrixEntry, keys = Object.keys(wanted)) =>
    keys.every((key) => isDeepStrictEqual(entry[key], wanted[key]));
  const hasAxes = Object.keys(axes).length > 0;
  const kept = hasAxes ? product.filter((entry) => !exclude.some((unwanted) => agrees(entry, unwanted))) : [];
  const added: MatrixEntry[] = [];
  for (const extra of include) {
    // An `include` extends every entry whose own values it would not overwrite. If there is none, it is a new entry.
    const shared = Object.keys(extra).filter((key) => key in axes);
    const fitting = kept.filter((entry) => agrees(entry, extra, shared));
    for (const entry of fitting) Object.assign(entry, extra);
    if (fitting.length === 0) added.push(extra);
  }
  return hasAxes || added.length > 0 ? [...kept, ...added] : [{}];
}
