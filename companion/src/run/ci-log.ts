// What the log of a failed Actions job says.
import { evidenceFrom } from '../proof/verify/evidence.ts';

/** Signs of trouble that the code did not cause. A wrong guess costs one more run of the job. */
const PASSING_TROUBLE = [
  /runner has received a shutdown signal|lost communication with the server|was not acquired by Runner/i,
  /No space left on device|exit code (137|143)\b|Failed to download action|Unable to resolve action/i,
  /\b(ECONNRESET|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|EADDRINUSE)\b|socket hang up|address already in use/i,
  /connection (reset|refused|timed out)|could not resolve host|temporary failure in name resolution|i\/o timeout/i,
  /TLS handshake timeout|\b(502 Bad Gateway|503 Service|504 Gateway|429 Too Many)|toomanyrequests|rate limit exceeded/i,
  /timed out (after|in|waiting)|timeout (of )?\d+ ?ms exceeded|exceeded timeout|deadline exceeded|\bflaky\b/i,
];

/** A job's log also holds its set-up and clean-up. The failing step runs from its heading to its last error. */
export function failingStep(log: string): string {
  const text = log.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
  const error = text.lastIndexOf('##[error]');
  if (error < 0) return text;
  const step = text.slice(Math.max(0, text.lastIndexOf('##[group]Run ', text.indexOf('##[error]'))), error);
  return step + text.slice(error).split('\n', 1)[0];
}

/** A runner that dies leaves no log. */
export function looksFlaky(log: string | undefined): boolean {
  if (!log?.trim()) return true;
  const step = failingStep(log);
  const telling = `${evidenceFrom(step)}\n${step.slice(-2_000)}`;
  return PASSING_TROUBLE.some((sign) => sign.test(telling));
}
