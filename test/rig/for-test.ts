// Rigs that clean up after the test that made them.
import { onTestFinished } from 'vitest';
import { startModel } from './model.ts';
import { createSandbox } from './sandbox.ts';

export function sandboxForTest(options = {}) {
  const sandbox = createSandbox(options);
  onTestFinished(sandbox.remove);
  return sandbox;
}

/** Starts a scripted model and points the sandbox's `claude` at it. */
export async function modelForTest(sandbox, options = {}) {
  const model = await startModel(options);
  onTestFinished(model.close);
  Object.assign(sandbox.env, model.env);
  return model;
}
