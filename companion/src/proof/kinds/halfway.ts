// The nudge that reaches a spike's session between tool calls. It runs in a hook, so it loads no library.
import { writeFileSync } from 'node:fs';
import { costOnRecord } from '../../agents/cost.ts';

export const HALFWAY =
  "[yah] Half of this spike's cap is used. Stop widening, and save your decision now, even if it is more-info: at the cap the session is cut off.";

/** When the session passes the half: at this time, or having spent this much. */
export interface HalfwayMark {
  at: number;
  usd: number;
  /** A file that is made when the nudge is given, so that it is given once. */
  givenFile: string;
}

export async function halfwayNudge(mark: HalfwayMark, sessionId: string, now: number): Promise<string | undefined> {
  if (now < mark.at && (await costOnRecord(sessionId)) < mark.usd) return undefined;
  try {
    writeFileSync(mark.givenFile, '', { flag: 'wx' });
    return HALFWAY;
  } catch {
    return undefined;
  }
}
