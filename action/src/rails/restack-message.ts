// The message of a restack names the heads before it. That only says where to look: git confirms it before a merge.
import type { PullOutline } from './pull-request.ts';

const TRAILER = 'Restacked-From';
const MOST_EARLIER_HEADS = 4;

/** Shortens a long list of earlier heads to the newest few and the very first, which is the one that was proven. */
export function shortChain(heads: string[]): string[] {
  return heads.filter((_, index) => index < MOST_EARLIER_HEADS - 1 || index === heads.length - 1);
}

export function restackMessage({ head, base, restackedFrom }: PullOutline, isEmpty: boolean): string {
  const subject = isEmpty ? `Run the checks of ${base.name}` : `Merge ${base.name} into ${head.name}`;
  const trailers = shortChain([head.sha, ...restackedFrom]).map((sha) => `${TRAILER}: ${sha}`);
  return `${subject}\n\n${trailers.join('\n')}\n`;
}

/** Newest first. */
export function earlierHeadsIn(message: string): string[] {
  const trailers = message.matchAll(new RegExp(`^${TRAILER}: ([0-9a-f]{40}|[0-9a-f]{64})$`, 'gm'));
  return shortChain([...trailers].flatMap(([, sha]) => sha ?? []));
}
