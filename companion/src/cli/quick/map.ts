import map from '../commands/map.ts';
import { runProgram } from '../program.ts';

void runProgram([map]);
