import { join } from 'node:path';
import { loadCompiled } from '../base/code-cache.ts';

loadCompiled(join(__dirname, 'session-start-body.cjs'));
