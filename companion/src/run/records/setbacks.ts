import * as z from 'zod';
import { clip } from '../../../../action/src/map/escape.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import type { Run } from '../context.ts';
import { appendJsonLine, readJsonLines } from './log.ts';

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
export type Cause = Pick<Setback, 'source' | 'subject' | 'detail'>;

const pathOf = (checkout: Checkout) => repoData(checkout, 'setbacks.jsonl');

export function recordSetback({ project, secrets }: Run, branch: string, cause: Cause): void {
  const [subject, detail] = [cause.subject, cause.detail].map((text) => clip(secrets.mask(text), 400));
  appendJsonLine(pathOf(project.checkout), { at: Date.now(), branch, source: cause.source, subject, detail });
}

export const readSetbacks = (checkout: Checkout) => readJsonLines(pathOf(checkout), setbackSchema);
