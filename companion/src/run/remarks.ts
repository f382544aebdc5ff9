// A run's question on a pull request, and what writers have replied.
import type { GitHub } from '../../../action/src/github/client.ts';
import { readComments } from '../../../action/src/github/feedback.ts';
import type { Remark } from '../../../action/src/rails/pull-request.ts';
import { isByYah } from '../../../action/src/rails/requests.ts';

export const QUESTION_MARKER = '<!-- yah:question -->';

/** The question in a run's comment, which stands between its heading and the paragraph on how to reply. */
export const questionOf = ({ body }: Remark) => body.trim().split('\n\n').slice(1, -1).join('\n');

/** The last question that a run asked on a pull request, then the replies to it. Only writers are heard. */
export async function readExchange(github: GitHub, number: number): Promise<Remark[]> {
  const remarks = (await readComments(github, number)).filter(({ fromWriter }) => fromWriter);
  const asked = remarks.findLastIndex(({ body }) => body.startsWith(QUESTION_MARKER));
  return asked < 0 ? [] : remarks.slice(asked).filter((remark, index) => index === 0 || !isByYah(remark));
}
