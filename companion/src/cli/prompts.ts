import { isCancel } from '@clack/prompts';
import { Refusal } from '../base/errors.ts';

export function canAsk({ yes, json }: { yes?: boolean; json?: boolean }): boolean {
  return !yes && !json && process.stdin.isTTY && process.stdout.isTTY;
}

export function answer<T>(reply: T | symbol): T {
  if (isCancel(reply)) throw new Refusal('Stopped. Nothing was written.', 130);
  return reply as T;
}
