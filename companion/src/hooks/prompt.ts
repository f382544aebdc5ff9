import { join } from 'node:path';
import { loadCompiled } from '../guard/code-cache.ts';

loadCompiled(join(__dirname, 'prompt-body.cjs'));
