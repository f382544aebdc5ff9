// A spike's cap, and how much of it is used. Pure.
import { dollars, msOf, type SessionEntry, sum } from '../records/spend.ts';

export interface Cap {
  usd: number;
  ms: number;
  spent: { usd: number; ms: number };
}

const DEFAULT_CAP = { dollars: 5, hours: 1 };

/** `sessions` are the spike's own, from every run. A part of the cap that the plan leaves out has its default. */
export function capOf(stated: Partial<typeof DEFAULT_CAP> | undefined, sessions: SessionEntry[]): Cap {
  return {
    usd: stated?.dollars ?? DEFAULT_CAP.dollars,
    ms: (stated?.hours ?? DEFAULT_CAP.hours) * 3_600_000,
    spent: { usd: sum(sessions.map(({ usd }) => usd)), ms: msOf(sessions) },
  };
}

/** What may still be spent before this share of the cap is used. */
export function leftOf({ usd, ms, spent }: Cap, share = 1): { usd: number; ms: number } {
  return { usd: usd * share - spent.usd, ms: ms * share - spent.ms };
}

export function isUsedUp(cap: Cap, share = 1): boolean {
  const { usd, ms } = leftOf(cap, share);
  return usd <= 0 || ms <= 0;
}

export function describeCap({ usd, ms, spent }: Cap): string {
  const minutes = (time: number) => Math.round(time / 6_000) / 10;
  return `${dollars(spent.usd)} of ${dollars(usd)} and ${minutes(spent.ms)} of ${minutes(ms)} minutes`;
}
