import { confirm, isCancel } from '@clack/prompts';
import { Refusal } from '../base/errors.ts';

export function canAsk({ yes, json }: { yes?: boolean; json?: boolean }): boolean {
  return !yes && !json && process.stdin.isTTY && process.stdout.isTTY;
}

export function answer<T>(reply: T | symbol): T {
  if (isCancel(reply)) throw new Refusal('Stopped. Nothing was written.', 130);
  return reply as T;
}

export async function confirmed(message: string, initialValue = true): Promise<boolean> {
  return answer<boolean>(await confirm({ message, initialValue }));
}

export function requireTerminal(options: Parameters<typeof canAsk>[0]): void {
  if (!canAsk(options)) throw new Refusal('Nothing was written, since there is no terminal to ask on. Pass --yes.');
}
