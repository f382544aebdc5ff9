import { reconcile } from '../../action/src/reconcile.ts';
import { openBareRepository } from '../../action/src/restack/bare-repository.ts';

const commands = new WeakMap();
export const gitCommandsOf = (github) => commands.get(github) ?? commands.set(github, []).get(github);

/** One run as the Action makes it, with a bare repository of its own that fetches from the stand-in's. */
export async function reconcileOn(sandbox, github, client, options = {}) {
  const env = { ...sandbox.env, GIT_ALLOW_PROTOCOL: 'file' };
  const bare = openBareRepository({ url: github.gitDir, token: 'made-up', env });
  const noted = (run) => (args) => {
    gitCommandsOf(github).push(args);
    return run(args);
  };
  try {
    const objects = { git: noted(bare.git), remote: noted(bare.remote) };
    return await reconcile(client, { clock: github.now, objects, ...options });
  } finally {
    bare.remove();
  }
}
