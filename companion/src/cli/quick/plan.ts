import plan from '../commands/plan.ts';
import { runProgram } from '../program.ts';

void runProgram([plan]);
