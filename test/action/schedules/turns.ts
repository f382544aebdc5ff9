/** Lets runs at once make one request at a time, in the order that `pattern` gives, whatever their speed. */
export function takeTurns(count: number, pattern: number[]) {
  const waiting = new Map(Array.from({ length: count }, (_, run) => [run, []]));
  let [turn, busy] = [0, false];
  function advance() {
    if (busy || waiting.size === 0 || [...waiting.values()].some((queue) => queue.length === 0)) return;
    busy = true;
    const queues = [...waiting.values()];
    queues[(pattern[turn++ % pattern.length] ?? 0) % queues.length].shift()();
  }
  return {
    async inTurn(run: number, work) {
      await new Promise((go) => {
        waiting.get(run).push(go);
        advance();
      });
      try {
        return await work();
      } finally {
        busy = false;
        advance();
      }
    },
    leave(run: number) {
      waiting.delete(run);
      advance();
    },
  };
}
