// What writers and yah have said on a pull request.
import type { GitHub } from '../../../action/src/github/client.ts';
import { type Remark, readFeedback } from '../../../action/src/github/feedback.ts';

export const QUESTION_MARKER = '<!-- yah:question -->';

/** yah posts with the user's token, so only the marker tells its comments from theirs. */
export const isByYah = ({ body }: Remark) => body.includes('<!-- yah:');

/** The question in a run's comment, which stands between its heading and the paragraph on how to reply. */
export const questionOf = ({ body }: Remark) => body.trim().split('\n\n').slice(1, -1).join('\n');

/** The last question that a run asked on a pull request, then the replies to it. Only writers are heard. */
export async function readExchange(github: GitHub, number: number): Promise<Remark[]> {
  const remarks = (await readFeedback(github, number)).comments.filter(({ fromWriter }) => fromWriter);
  const asked = remarks.findLastIndex(({ body }) => body.startsWith(QUESTION_MARKER));
  return asked < 0 ? [] : remarks.slice(asked).filter((remark, index) => index === 0 || !isByYah(remark));
}
