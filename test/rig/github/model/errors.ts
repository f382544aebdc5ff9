/** What GitHub would answer: `status` over REST, `type` over GraphQL. */
export class GitHubError extends Error {
  constructor(status: number, message: string) {
    super(message);
    this.status = status;
    this.type = { 403: 'FORBIDDEN', 404: 'NOT_FOUND' }[status] ?? 'UNPROCESSABLE';
  }
}

/** GitHub has an answer and the stand-in does not. It is never passed off as one of GitHub's own errors. */
export class NotModelled extends Error {
  constructor(what: string) {
    super(`The GitHub stand-in does not model ${what}. Add it under test/rig/github/.`);
  }
}

export function refuse(status: number, message: string): never {
  throw new GitHubError(status, message);
}
