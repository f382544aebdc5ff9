import { actionsLogin } from './access.ts';
import { pullPayload, repositoryPayload, userPayload } from './payloads.ts';

/** Records an event that can start workflows. What GITHUB_TOKEN does starts none, with GitHub's two exceptions. */
export function emit(hub, viewer, name: string, payload, more = {}) {
  const byActions = viewer.login === actionsLogin;
  const needsApproval =
    byActions && name === 'pull_request' && ['opened', 'reopened', 'synchronize'].includes(payload.action);
  if (byActions && !needsApproval && !name.endsWith('_dispatch')) return;
  const event = {
    name,
    action: payload.action,
    actor: viewer.login,
    needsApproval,
    payload: { ...payload, repository: repositoryPayload(hub), sender: userPayload(hub, viewer.login) },
    ...more,
  };
  hub.events.push(event);
  for (const listener of hub.listeners) listener(event);
}

export function emitForPull(hub, viewer, pull, action: string, payload = {}, name = 'pull_request') {
  pull.updatedAt = hub.time();
  emit(hub, viewer, name, { action, number: pull.number, pull_request: pullPayload(hub, pull), ...payload }, { pull });
}

export function addToTimeline(hub, viewer, item, type: string, fields = {}) {
  item.timeline.push(hub.create(type, { actor: viewer.login, pullRequest: item, ...fields }));
}
