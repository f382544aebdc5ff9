// Only in a slice, around its tool calls. Its argument is the file in which the pauses between them are marked.
import { markEvent } from '../guard/pauses.ts';
import { quietHook } from '../hook-io/hook.ts';

void quietHook((input) => void markEvent(process.argv[2] ?? '', input));
