import { installationToken, sealingKey, storeSealed } from '../model/apps.ts';
import { refuse } from '../model/errors.ts';

const KEY_ID = '1';
const appOf = (viewer) => viewer.app ?? refuse(401, 'A JSON web token could not be decoded');

export const appRoutes = {
  'POST /app-manifests/:code/conversions'({ hub, code }) {
    const app = hub.registeredApps.find((each) => each.code === code) ?? refuse(404, 'Not Found');
    app.code = undefined;
    const { databaseId: id, slug, clientId: client_id, pem } = app;
    return [201, { id, slug, client_id, pem, html_url: `${hub.web}/apps/${slug}` }];
  },
  'GET ~/installation': ({ viewer }) =>
    appOf(viewer).isInstalled ? [200, { id: viewer.app.databaseId }] : refuse(404, 'Not Found'),
  'POST /app/installations/:id/access_tokens'({ hub, viewer, id }) {
    if (Number(id) !== appOf(viewer).databaseId) refuse(404, 'Not Found');
    return [201, { token: installationToken(hub, viewer.app) }];
  },
  'GET ~/actions/secrets/public-key': ({ hub, viewer }) => [200, { key_id: KEY_ID, key: sealingKey(hub, viewer) }],
  'PUT ~/actions/secrets/:name'({ hub, viewer, name, body }) {
    if (body.key_id !== KEY_ID) refuse(422, 'Bad request: key_id');
    storeSealed(hub, viewer, name, body.encrypted_value);
    return [201, {}];
  },
};
