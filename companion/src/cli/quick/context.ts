import context from '../commands/context.ts';
import { runProgram } from '../program.ts';

void runProgram([context]);
