// Time that passes while the machine is awake. Timers run on through sleep on macOS, so after a night with the lid
// closed every limit would fire at once. A gap between two ticks is taken as a pause instead.

const TICK_MS = 500;
const LONGEST_TICK_MS = 3 * TICK_MS;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

let lastTick: number | undefined;
const total = { awake: 0, slept: 0 };

function tick(): typeof total {
  if (lastTick === undefined) setInterval(tick, TICK_MS).unref();
  const now = Date.now();
  const gap = Math.max(0, now - (lastTick ?? now));
  lastTick = now;
  total[gap > LONGEST_TICK_MS ? 'slept' : 'awake'] += gap;
  return total;
}

/** How long this process has stood still since it first used this clock. */
export const sleptMs = () => tick().slept;

/** Like `setTimeout`, but time asleep does not count. Answers with the function that cancels it. */
export function afterAwake(ms: number, action: () => void): () => void {
  const due = tick().awake + ms;
  const wait = (left: number) => setTimeout(look, Math.min(left, LONGEST_TIMER_MS));
  let timer = wait(ms);
  function look() {
    const left = due - tick().awake;
    if (left > 0) timer = wait(left);
    else action();
  }
  return () => clearTimeout(timer);
}
