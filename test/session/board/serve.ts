import { once } from 'node:events';

/** Starts `yah board --live`. Call `stop()` when done. */
export async function serveLive(repo, ...flags: string[]) {
  const child = repo.yah(['board', '--live', ...flags]);
  const printed = await Promise.race([once(child.stdout, 'data'), child.then(({ all }) => all)]);
  const url = String(printed).match(/http:\S+/)?.[0];
  if (!url) throw new Error(`The board did not start: ${printed}`);
  return {
    url,
    ask: async (route: string, query = {}) => (await fetch(`${url}${route}?${new URLSearchParams(query)}`)).json(),
    async stop() {
      child.kill();
      await child;
    },
  };
}
