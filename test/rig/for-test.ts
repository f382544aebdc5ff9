// Rigs that clean up after the test that made them.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { inject, onTestFinished, vi } from 'vitest';
import { startGitHub } from './github/github.ts';
import { startModel } from './model.ts';
import { createSandbox } from './sandbox.ts';

/**
 * Its commands start from the bytecode that earlier tests left, as they do on a machine that is in use.
 * With `isNew` yah has never run there, and has no data folder.
 */
export function sandboxForTest({ isNew = false, ...options } = {}) {
  const sandbox = createSandbox(options);
  onTestFinished(sandbox.remove);
  if (isNew) return sandbox;
  mkdirSync(sandbox.data.path, { recursive: true, mode: 0o700 });
  symlinkSync(inject('bytecode'), join(sandbox.data.path, 'cache'), 'junction');
  return sandbox;
}

/** Starts a scripted model and points the sandbox's `claude` at it. */
export async function modelForTest(sandbox, options = {}) {
  const model = await startModel(options);
  onTestFinished(model.close);
  Object.assign(sandbox.env, model.env);
  return model;
}

/** Starts a GitHub stand-in and points the sandbox's programs at it, as the repository's owner. */
export async function githubForTest(sandbox, options = {}) {
  const github = await startGitHub(sandbox, options);
  onTestFinished(github.close);
  Object.assign(sandbox.env, github.env);
  return github;
}

/** For code that runs in the test's own process: points it at a sandbox's data folder. */
export function dataFolderForTest(sandbox = sandboxForTest()) {
  vi.stubEnv('CLAUDE_CONFIG_DIR', sandbox.env.CLAUDE_CONFIG_DIR);
  onTestFinished(() => void vi.unstubAllEnvs());
  return sandbox.data;
}

/** For code that runs in the test's own process: a sandbox whose environment that process takes on. */
export function machineForTest(sandbox = sandboxForTest()) {
  for (const [name, value] of Object.entries(sandbox.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return sandbox;
}
