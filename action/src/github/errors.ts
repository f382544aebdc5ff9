import * as z from 'zod';

/**
 * `unavailable` and `rate-limited` pass with time. After `unavailable`, a write may or may not have taken effect;
 * after every other kind it has not.
 */
export type FailureKind = 'unavailable' | 'rate-limited' | 'unauthorized' | 'forbidden' | 'not-found' | 'rejected';

export class GitHubError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }

  get passesWithTime(): boolean {
    return this.kind === 'unavailable' || this.kind === 'rate-limited';
  }
}

export function isFailure(error: unknown, ...kinds: FailureKind[]): error is GitHubError {
  return error instanceof GitHubError && kinds.includes(error.kind);
}

/** For a request's `catch`: each of these kinds of failure gives its answer, and any other is thrown again. */
export function answerTo<T>(answers: Partial<Record<FailureKind, T>>): (error: unknown) => T {
  return (error) => {
    if (error instanceof GitHubError && error.kind in answers) return answers[error.kind] as T;
    throw error;
  };
}

/** `type` is GitHub's own addition to GraphQL, and no schema promises it. */
function typeOfMessage(message: string): string | undefined {
  if (/^Could not resolve/i.test(message)) return 'NOT_FOUND';
  return /not accessible by/i.test(message) ? 'FORBIDDEN' : undefined;
}

export const graphErrorSchema = z
  .object({
    type: z.string().nullish(),
    message: z.string(),
    path: z.array(z.union([z.string(), z.number()])).nullish(),
  })
  .transform(({ type, message, path }) => ({ type: type ?? typeOfMessage(message), message, path }));
export type GraphError = z.infer<typeof graphErrorSchema>;

const graphKinds: Record<string, FailureKind> = {
  FORBIDDEN: 'forbidden',
  INSUFFICIENT_SCOPES: 'forbidden',
  NOT_FOUND: 'not-found',
  RATE_LIMIT: 'rate-limited',
  RATE_LIMITED: 'rate-limited',
  UNPROCESSABLE: 'rejected',
  STALE_DATA: 'rejected',
};

export function failureOfGraph({ type = '', message }: { type?: string; message: string }): GitHubError {
  return new GitHubError(graphKinds[type] ?? 'unavailable', message);
}

const statusKinds: Record<number, FailureKind> = {
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not-found',
  410: 'not-found',
  429: 'rate-limited',
};

/** Reads what Octokit throws. It gives a broken connection the status 500. */
export function failureOfRequest(error: unknown): GitHubError {
  const message = error instanceof Error ? error.message : String(error);
  const status = z.object({ status: z.number() }).safeParse(error).data?.status;
  if (/rate limit|secondary rate/i.test(message)) {
    return new GitHubError('rate-limited', "GitHub's rate limit is used up. Try again once it resets.", status);
  }
  if (status === undefined || status >= 500) {
    return new GitHubError('unavailable', `GitHub did not answer: ${message.slice(0, 200)}`, status);
  }
  if (status === 401) return new GitHubError('unauthorized', `GitHub does not accept the token: ${message}`, status);
  return new GitHubError(statusKinds[status] ?? 'rejected', message, status);
}

/** The token may not read one field of a pull request or a commit. The rest of the answer stands. */
export const isRefusedField = ({ type, path }: GraphError) => type === 'FORBIDDEN' && (path?.length ?? 0) > 2;

/**
 * Fields that no gate needs: GitHub enforces its rules and stacks even if yah cannot read them, and the rest only add
 * detail.
 */
const DISPENSABLE = ['app', 'rules', 'refUpdateRule', 'stack', 'compare', 'closingIssuesReferences', 'trunk'];
const OF_CHECKS = ['checkSuites', 'statusCheckRollup', 'status'];

/** What a refused field leaves unread, if a gate needs it. */
export function unreadFor({ path }: GraphError): string | undefined {
  const fields = path?.filter((step) => typeof step === 'string') ?? [];
  if (fields.some((field) => DISPENSABLE.includes(field))) return undefined;
  return fields.some((field) => OF_CHECKS.includes(field)) ? 'checks' : fields.at(-1);
}

/** For a query's `expected`. It keeps each refused field, for `of` to give back by the alias that it is under. */
export function collectRefusals() {
  const refusals: GraphError[] = [];
  return {
    accept(error: GraphError): boolean {
      if (isRefusedField(error)) refusals.push(error);
      return isRefusedField(error);
    },
    of: (alias: string) => refusals.filter(({ path }) => path?.[1] === alias),
  };
}
