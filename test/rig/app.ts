import { PERMISSIONS } from '../../companion/src/setup/init/workflow.ts';

/** Leaves the stand-in as `yah init --app` does: with an App that is installed, and its key in the secret. */
export function installApp(github, name = 'shop-app') {
  const default_permissions = Object.fromEntries(PERMISSIONS.map(({ scope, level }) => [scope, level]));
  const app = github.registerApp({ name, url: github.url, default_permissions });
  app.isInstalled = true;
  github.secrets.YAH_APP_KEY = app.pem;
  return app;
}
