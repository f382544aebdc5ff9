// Code that runs in a worker gets a sandbox's environment too, and each file a new one.
import { afterAll, vi } from 'vitest';
import { setEnvironment } from './environment.ts';
import { createSandbox } from './sandbox.ts';

/** What finds the machine's programs and its temporary folder, and what steers the tests. */
const KEPT = /^(PATH|PATHEXT|COMSPEC|TMPDIR|TEMP|NODE_ENV|VITEST.*|YAH_(TEST_.*|CRASHES))$/i;

const found = { ...process.env };
const sandbox = createSandbox();
const { TMPDIR, TEMP, ...own } = sandbox.env;
setEnvironment({
  ...own,
  ...Object.fromEntries(Object.entries(found).filter(([name]) => KEPT.test(name))),
});

afterAll(() => {
  vi.unstubAllEnvs();
  setEnvironment(found);
  sandbox.remove();
});
