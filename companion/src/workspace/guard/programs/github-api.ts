// Which requests to GitHub's API a slice may not make, whatever client sends them.
import { deny } from '../denial.ts';
import { isKnown, startsUnknown, UNKNOWN } from '../shell/unknown.ts';

interface ApiRequest {
  method: string;
  url: string;
  /** The body's fields as `name=value`, or its raw text. */
  body: string[];
}

export const MERGE = 'A session never merges. Commit the work, and yah merges it when its rules are met';
export const APPROVAL = 'A session may not approve a pull request or dismiss a review';
export const LABEL = "yah's labels are for people to set";
export const REMOVAL = 'It deletes or renames a repository, branch or tag on GitHub';
const STATUS = "yah's statuses are posted by yah itself, after it has checked the commit";
const DIRECT_WRITE = 'It changes a protected branch, or rewrites one, without a push';
const PROTECTION = "It changes the repository's branch protection";
const UNREADABLE = 'The guard cannot tell what this GitHub request does. Write its path and body out';

const MUTATIONS: [RegExp, string][] = [
  [/\b(mergePullRequest|mergeBranch|enablePullRequestAutoMerge|enqueuePullRequest)\s*\(/, MERGE],
  [/\b(deleteRef|deleteRepository)\s*\(/, REMOVAL],
  // These name their branch or label by an id, which tells the guard nothing.
  [/\b(updateRefs?|createCommitOnBranch)\s*\(/, DIRECT_WRITE],
  [/\b((add|remove|clear)Labels(To|From)Labelable|(update|delete)Label)\s*\(|\blabelIds\s*:/, LABEL],
  [/\bdismissPullRequestReview\s*\(/, APPROVAL],
  [/\b(update|delete)(BranchProtectionRule|RepositoryRuleset)\s*\(/, PROTECTION],
];

export function judgeRequest(request: ApiRequest, protectedBranches: string[]): void {
  const [address = '', query = ''] = request.url.split('?');
  const path = address.replace(/%([0-7][0-9a-f])/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
  const body = [...request.body, ...query.split('&').filter(Boolean)];
  const method = request.method.toUpperCase();
  if (method === 'GET' || method === 'HEAD') return;
  const route = routeInRepository(path);
  if (/(^|\/)graphql\/?$/.test(path)) judgeGraphql(body);
  else if (route !== undefined) judgeRest(method, route, body, protectedBranches);
}

/** What follows `repos/<owner>/<name>`, where unknown text may stand for any of those. */
function routeInRepository(path: string): string | undefined {
  const segments = path.split('/').filter(Boolean);
  const start = segments.findIndex((segment) => /^repos(itories)?$/.test(segment));
  if (start < 0) {
    if (!startsUnknown(path)) return undefined;
    // The address may as well be another server's, so only routes that are GitHub's alone count.
    return path.replace(/^.\/merge$/, 'pulls/0/merge').match(/\b(pulls\/|merges$|statuses\/|git\/refs).*/)?.[0];
  }
  const [owner = '', name = ''] = segments.slice(start + 1);
  const isOneSegment = segments[start] === 'repositories' || (!isKnown(owner) && (!name || ROUTES.test(name)));
  return segments.slice(start + (isOneSegment ? 2 : 3)).join('/');
}

const ROUTES = /^(pulls|merges|merge-upstream|git|contents|statuses|check-runs|issues|labels|branches|rulesets)$/;

function judgeRest(method: string, route: string, body: string[], protectedBranches: string[]): void {
  const text = body.join('\n');
  const isProtected = (branch: string) => !isKnown(branch) || protectedBranches.includes(branch);
  const mayHold = (name: string, wanted: RegExp) => {
    const values = valuesOf(name, body);
    return values.length > 0
      ? values.some((value) => wanted.test(value) || startsUnknown(value))
      : body.some(startsUnknown);
  };

  if (/^(pulls\/[^/]+\/merge(-async)?|merges|merge-upstream|stacks\/[^/]+\/merge)$/.test(route)) deny(MERGE);
  if (/^pulls\/[^/]+\/[^/]+$/.test(route) && !isKnown(route.split('/')[2] ?? '')) deny(UNREADABLE);
  if ((method === 'DELETE' && /^(git\/refs\/.*)?$/.test(route)) || /^branches\/.+\/rename$/.test(route)) deny(REMOVAL);
  if (/^(branches\/.+\/protection|rulesets)(\/|$)/.test(route)) deny(PROTECTION);
  if (route.startsWith('git/refs')) {
    const [ref = UNKNOWN] = route === 'git/refs' ? valuesOf('ref', body) : [route.slice('git/'.length)];
    if (isProtected(ref.replace(/^refs\/heads\//, '')) || mayHold('force', /^true/)) deny(DIRECT_WRITE);
  }
  // With no branch, the file is committed to the default one.
  if (route.startsWith('contents/') && isProtected(valuesOf('branch', body)[0] ?? UNKNOWN)) deny(DIRECT_WRITE);
  if (route.startsWith('statuses/') && mayHold('context', /^yah\//i)) deny(STATUS);
  if (route.startsWith('check-runs') && mayHold('name', /^yah\//i)) deny(STATUS);
  if (/^pulls\/[^/]+\/reviews/.test(route) && (route.endsWith('/dismissals') || mayHold('event', /^approve/i)))
    deny(APPROVAL);

  const replacesLabels = /^issues\/[^/]+\/labels$/.test(route) && method !== 'POST';
  const editsLabels = /^(issues\/[^/]+\/)?labels(\/|$)/.test(route);
  if (replacesLabels || (editsLabels && (/yah:/i.test(route + text) || !isKnown(text)))) deny(LABEL);
  if (/^issues\/[^/]+$/.test(route) && (/(^|\n)labels\b|"labels"\s*:/.test(text) || body.some(startsUnknown)))
    deny(LABEL);
}

/** A field's values, from `name=value` or from JSON text that may hold unknown parts and so need not parse. */
function valuesOf(name: string, body: string[]): string[] {
  const field = new RegExp(`(?:^|&)${name}=([^&]*)|"${name}"\\s*:\\s*"?([^",}]*)`, 'g');
  return body.flatMap((text) => [...text.matchAll(field)].map((match) => match[1] ?? match[2] ?? ''));
}

function judgeGraphql(body: string[]): void {
  const documents = body.flatMap((text) => {
    if (text.startsWith('query=')) return text.slice('query='.length);
    if (/^[\w[\]]+=/.test(text)) return [];
    const inJson = text.match(/"query"\s*:\s*"((?:[^"\\]|\\.)*)"/)?.[1];
    return inJson?.replace(/\\[ntr]/g, '\n').replace(/\\(.)/g, '$1') ?? text;
  });
  for (const document of documents) {
    if (startsUnknown(document)) deny(UNREADABLE);
    // Strings and comments may speak of anything, and commas are white space.
    const code = document.replace(/"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"?|#.*|,/g, ' ');
    if (!/\bmutation\b/.test(code)) continue;
    for (const [pattern, reason] of MUTATIONS) if (pattern.test(code)) deny(reason);
    if (/\b(add|submit)PullRequestReview\s*\(/.test(code) && /\bAPPROVE\b/.test(body.join('\n'))) deny(APPROVAL);
  }
}
