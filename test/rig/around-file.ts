// A worker runs one file after another, so each must leave the environment as it found it.
import { afterAll, vi } from 'vitest';
import { setEnvironment } from './environment.ts';

const found = { ...process.env };

afterAll(() => {
  vi.unstubAllEnvs();
  setEnvironment(found);
});
