import { COMMAND_NAMES, loadCommand } from './catalogue.ts';
import { fail, runProgram } from './program.ts';

const args = process.argv.slice(2);
// The options that all commands share may come before the command's name as well.
const at = args.findIndex((word, index) => !word.startsWith('-') && args[index - 1] !== '--cwd');
const [word = '', leading, rest] = at < 0 ? ['', args, []] : [args[at], args.slice(0, at), args.slice(at + 1)];

if (COMMAND_NAMES.includes(word)) void runProgram([loadCommand(word)], [word, ...leading, ...rest]);
else void import('./top-level.ts').then(({ runTopLevel }) => runTopLevel(word, leading, rest)).catch(fail);
