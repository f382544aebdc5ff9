/** For displays and their caches: a full disk or an unreadable file costs its own part, and not the whole. */
export function quietly<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
