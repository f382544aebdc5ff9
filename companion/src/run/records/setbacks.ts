// What sent a phase back for another slice, one line each in the repository's own data, for `yah retro` to read.
import { mkdirSync } from 'node:fs';
import * as z from 'zod';
import { clip } from '../../../../action/src/map/escape.ts';
import { parseJson } from '../../base/files/json.ts';
import { readIfPresent } from '../../base/files/read.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import type { Run } from '../context.ts';
import { appendLine } from './log.ts';

const setbackSchema = z.object({
  at: z.number(),
  /** It tells phases apart, since every plan has a P1. */
  branch: z.string(),
  source: z.enum(['check', 'ci', 'gate', 'judge']),
  /** The check's name, the gate's kind, or the file of a finding. */
  subject: z.string(),
  detail: z.string(),
});

export type Setback = z.infer<typeof setbackSchema>;

const FILE = 'setbacks.jsonl';

export function recordSetback(
  run: Run,
  branch: string,
  { source, subject, detail }: Omit<Setback, 'at' | 'branch'>,
): void {
  const kept = (text: string) => clip(run.secrets.mask(text), 400);
  const setback = { at: Date.now(), branch, source, subject: kept(subject), detail: kept(detail) };
  mkdirSync(repoData(run.project.checkout), { recursive: true });
  appendLine(repoData(run.project.checkout, FILE), JSON.stringify(setback));
}

export function readSetbacks(checkout: Checkout): Setback[] {
  const lines = (readIfPresent(repoData(checkout, FILE)) ?? '').split('\n');
  return lines.flatMap((line) => setbackSchema.safeParse(parseJson(line)).data ?? []);
}
