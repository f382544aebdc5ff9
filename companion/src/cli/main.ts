#!/usr/bin/env node
import { loadCompiled } from '../base/code-cache.ts';
import { COMMANDS_BUNDLE, pluginPath } from '../base/plugin-files.ts';

/** The file names in `commands/` and `quick/`, filled in by the bundler. */
declare const COMMAND_NAMES: string[];
declare const QUICK_NAMES: string[];

const args = process.argv.slice(2);
const name = args.find((word) => COMMAND_NAMES.includes(word)) ?? 'home';
// Reading the bundle of all commands would add a tenth to the lookups in `quick/`, so each also has its own.
const bundle = QUICK_NAMES.includes(name) && name === args[0] ? `quick-${name}` : undefined;
// Setup's dry run writes nothing, and its uninstall leaves nothing behind.
const runs = name === 'setup' ? 0 : 3;
// These two also run the reader of plan files, which a cache made by `plan show` would lack.
const readsPlanFile = name === 'plan' && (args.includes('check') || args.includes('adopt'));
const use = bundle ?? (readsPlanFile ? 'yah-plan-file' : `yah-${name}`);
loadCompiled(pluginPath('dist', bundle ? `${bundle}.cjs` : COMMANDS_BUNDLE), { runs, use });
