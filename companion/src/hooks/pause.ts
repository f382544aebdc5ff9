// Only in a slice, around its tool calls. Its argument is the file in which the pauses between them are marked.

import { quietHook } from '../base/hook-io/hook.ts';
import { markEvent } from '../workspace/guard/pauses.ts';

void quietHook((input) => void markEvent(process.argv[2] ?? '', input));
