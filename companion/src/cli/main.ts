#!/usr/bin/env node
import { pluginPath } from '../config/plugin-root.ts';
import { loadCompiled } from '../files/code-cache.ts';

/** Filled in by the bundler: the file names in `quick/`, and where it put `commands.ts`. */
declare const QUICK_NAMES: string[];
declare const COMMANDS_BUNDLE: string;

// Loading a command's modules takes as long as a short one's work, so each in `quick/` is also built as one script.
const name = QUICK_NAMES.find((each) => each === process.argv[2]);
if (name) loadCompiled(pluginPath('dist', 'cli', `quick-${name}.cjs`), { runs: 3 });
else void import(COMMANDS_BUNDLE);
