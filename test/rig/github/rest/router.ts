import { NotModelled, refuse } from '../model/errors.ts';
import { actionRoutes } from './actions.ts';
import { appRoutes } from './apps.ts';
import { gitDataRoutes } from './git-data.ts';
import { pullRoutes } from './pulls.ts';
import { repositoryRoutes } from './repository.ts';

// A route is `METHOD /path`, where `~` is the repository, `:name` one segment and `*name` any number of them.
// It gets `{ hub, viewer, request, body, query, ...segments }` and returns `[status, body?, headers?]`.
const routes = Object.entries({
  ...repositoryRoutes,
  ...pullRoutes,
  ...actionRoutes,
  ...appRoutes,
  ...gitDataRoutes,
}).map(([route, answer]) => {
  const source = route
    .replace(/:(\w+)/g, '(?<$1>[^/]+)')
    .replace(/\*(\w+)/g, '(?<$1>.+)')
    .replace('~', '/repos/(?<repository>[^/]+/[^/]+)');
  return { pattern: new RegExp(`^${source}$`), answer };
});

/** Lists come 30 at a time unless asked otherwise, and never more than 100. */
function pageOf(body, url: URL) {
  const key = body?.total_count === undefined ? undefined : Object.keys(body).find((name) => Array.isArray(body[name]));
  const list = key ? body[key] : body;
  if (!Array.isArray(list)) return [body];
  const size = Math.min(100, Number(url.searchParams.get('per_page') ?? 30));
  const number = Number(url.searchParams.get('page') ?? 1);
  const items = list.slice((number - 1) * size, number * size);
  const next = new URL(url);
  next.searchParams.set('page', String(number + 1));
  return [key ? { ...body, [key]: items } : items, number * size < list.length && { link: `<${next}>; rel="next"` }];
}

export function answerRest(context, url: URL) {
  const { hub, request } = context;
  for (const { pattern, answer } of routes) {
    const match = `${request.method} ${request.path}`.match(pattern);
    if (!match) continue;
    const segments = Object.fromEntries(
      Object.entries(match.groups ?? {}).map(([key, text]) => [key, decodeURIComponent(text)]),
    );
    if (segments.repository && segments.repository.toLowerCase() !== hub.name.toLowerCase()) refuse(404, 'Not Found');
    const query = Object.fromEntries(url.searchParams);
    const [status, whole, headers] = answer({ ...context, ...segments, body: request.body ?? {}, query });
    const [body, link] = request.method === 'GET' ? pageOf(whole, url) : [whole];
    return { status, body, headers: { ...headers, ...link } };
  }
  throw new NotModelled(`${request.method} ${request.path}`);
}
