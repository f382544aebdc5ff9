import where from '../commands/where.ts';
import { runProgram } from '../program.ts';

void runProgram([where]);
