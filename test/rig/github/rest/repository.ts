import { commitsBetween, mergeBases } from '../git/commits.ts';
import { changedFiles, entryAt } from '../git/trees.ts';
import { need, roleOf } from '../model/access.ts';
import { createBranch, updateBranches } from '../model/branches.ts';
import { combinedState, latestChecks, postStatus, statusesOn, suitesOn } from '../model/checks.ts';
import { defineLabel } from '../model/discussion.ts';
import { NotModelled, refuse } from '../model/errors.ts';
import { checkPayload, repositoryPayload, statusPayload, userPayload } from '../model/payloads.ts';
import { rulesOn } from '../model/rules.ts';
import { filePayload } from './pulls.ts';

const found = (value) => value ?? refuse(404, 'Not Found');
const refPayload = (hub, branch) => ({
  ref: `refs/heads/${branch}`,
  object: { type: 'commit', sha: found(hub.branches.get(branch)) },
});
const basePermissions = { ADMIN: 'admin', MAINTAIN: 'write', WRITE: 'write', TRIAGE: 'read', READ: 'read' };

export const repositoryRoutes = {
  'GET /user': ({ hub, viewer }) =>
    viewer.permissions ? refuse(403, 'Resource not accessible by integration') : [200, userPayload(hub, viewer.login)],
  'GET /meta': ({ hub }) => [200, hub.enterprise ? { installed_version: '3.19.0' } : {}],
  'GET ~': ({ hub }) => [200, repositoryPayload(hub)],
  'GET ~/collaborators/:login/permission'({ hub, login }) {
    const role = login in hub.collaborators ? roleOf(hub, login) : undefined;
    return [
      200,
      { permission: basePermissions[role] ?? 'none', role_name: role?.toLowerCase() ?? '', user: { login } },
    ];
  },
  'POST ~/labels'({ hub, viewer, body }) {
    need(hub, viewer, 'pull-requests');
    if (hub.labels.has(body.name)) refuse(422, 'Validation Failed: already_exists');
    const { id, name } = defineLabel(hub, body.name, body);
    return [201, { node_id: id, name }];
  },

  'GET ~/contents/*path'({ hub, viewer, request, path, query }) {
    need(hub, viewer, 'contents', 'read');
    const { type, oid } = found(entryAt(hub.git, found(hub.resolve(query.ref ?? 'HEAD')), path));
    if (type !== 'blob') throw new NotModelled('the contents of a folder over REST');
    const { body } = hub.git.read(oid);
    if (request.accept.includes('raw')) return [200, body.toString()];
    return [
      200,
      { type: 'file', path, sha: oid, size: body.length, encoding: 'base64', content: body.toString('base64') },
    ];
  },
  'GET ~/compare/*range'({ hub, viewer, range }) {
    need(hub, viewer, 'contents', 'read');
    const [base, head] = range.split('...').map((ref) => found(hub.resolve(ref)));
    const [ahead, behind] = [commitsBetween(hub.git, base, head), commitsBetween(hub.git, head, base)];
    const sha = found(mergeBases(hub.git, base, head)[0]);
    const comparison = {
      status: ahead.length ? (behind.length ? 'diverged' : 'ahead') : behind.length ? 'behind' : 'identical',
      ahead_by: ahead.length,
      behind_by: behind.length,
      total_commits: ahead.length,
      base_commit: { sha: base },
      merge_base_commit: { sha },
      commits: ahead.slice(0, 250).map((oid) => ({ sha: oid })),
      files: changedFiles(hub.git, sha, head)
        .slice(0, 300)
        .map((change) => filePayload(hub, change)),
    };
    return [200, comparison];
  },
  'GET ~/branches/*branch': ({ hub, branch }) => [
    200,
    { name: branch, commit: refPayload(hub, branch).object, protected: rulesOn(hub, branch).length > 0 },
  ],
  'GET ~/git/ref/heads(/|%2F)*branch': ({ hub, branch }) => [200, refPayload(hub, branch)],
  'POST ~/git/refs'({ hub, viewer, body }) {
    const branch = body.ref.replace('refs/heads/', '');
    createBranch(hub, viewer, branch, body.sha);
    return [201, refPayload(hub, branch)];
  },
  'DELETE ~/git/refs/heads(/|%2F)*branch'({ hub, viewer, branch }) {
    updateBranches(hub, viewer, [{ branch }]);
    return [204];
  },

  'POST ~/statuses/:sha': ({ hub, viewer, sha, body }) => [201, statusPayload(hub, postStatus(hub, viewer, sha, body))],
  'GET ~/commits/*ref/statuses'({ hub, viewer, ref }) {
    need(hub, viewer, 'statuses', 'read');
    const all = hub.statuses.filter(({ sha }) => sha === hub.commit(ref));
    return [200, all.reverse().map((status) => statusPayload(hub, status))];
  },
  'GET ~/commits/*ref/status'({ hub, viewer, ref }) {
    need(hub, viewer, 'statuses', 'read');
    const newest = statusesOn(hub, hub.commit(ref));
    // The combined status leaves out who wrote each.
    const statuses = newest.map((status) => ({ ...statusPayload(hub, status), creator: undefined }));
    return [200, { state: combinedState(newest), sha: hub.commit(ref), total_count: statuses.length, statuses }];
  },
  'GET ~/commits/*ref/check-runs'({ hub, viewer, ref }) {
    need(hub, viewer, 'checks', 'read');
    const check_runs = suitesOn(hub, hub.commit(ref)).flatMap(latestChecks).map(checkPayload);
    return [200, { total_count: check_runs.length, check_runs }];
  },
};
