// A merged pull request leaves the list of open ones, and a retargeted child forgets its base.
// So each map stores its own nodes in a hidden comment, and the next drawing starts from those.
import * as z from 'zod';
import { clip, commentJson } from './escape.ts';
import { findMarkers, jsonOf } from './markers.ts';
import { around, type MapNode } from './phase-map.ts';

const MOST_REMEMBERED = 40;

const memorySchema = z
  .array(
    z.object({
      pr: z.int().positive(),
      title: z.string(),
      branch: z.string(),
      base: z.string(),
      fate: z.enum(['merged', 'closed']).optional(),
    }),
  )
  .max(MOST_REMEMBERED);

export type Remembered = z.infer<typeof memorySchema>[number];

export function printMemory(nodes: MapNode[]): string {
  const pulls = nodes.filter(({ pr, branch, base }) => pr && branch && base);
  const remembered = around(pulls, MOST_REMEMBERED, ({ here }) => here).map(({ pr, title, branch, base, status }) => ({
    pr,
    title: clip(title, 120),
    branch,
    base,
    fate: status === 'merged' || status === 'closed' ? status : undefined,
  }));
  return `<!-- yah:stack ${commentJson(remembered)} -->`;
}

export function readMemory(drawn: string): Remembered[] {
  const marker = findMarkers(drawn).findLast(({ name }) => name === 'stack');
  return (marker && memorySchema.safeParse(jsonOf(marker)).data) ?? [];
}
