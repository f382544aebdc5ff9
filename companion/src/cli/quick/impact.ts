import impact from '../commands/impact.ts';
import { runProgram } from '../program.ts';

void runProgram([impact]);
