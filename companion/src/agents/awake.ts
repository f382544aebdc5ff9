import { spawn } from 'node:child_process';
import { sleptMs } from '../base/clock.ts';

/** Each runs `cat`, which ends when its input closes. So the hold ends with this process, however that ends. */
const HOLDERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['caffeinate', '-is', 'cat'],
  linux: ['systemd-inhibit', '--what=idle:sleep', '--who=yah', '--why=A run is building a plan', 'cat'],
};

/** Asks the machine not to sleep until the answer is called, and starts counting the time that it sleeps anyway. */
export function keepAwake(): () => void {
  sleptMs();
  const [program, ...args] = HOLDERS[process.platform] ?? [];
  if (!program) return () => {};
  // A server or a container has no such program, and does not sleep.
  const holder = spawn(program, args, { stdio: ['pipe', 'ignore', 'ignore'], detached: true }).on('error', () => {});
  holder.unref();
  return () => void holder.stdin.destroy();
}
