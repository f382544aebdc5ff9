#!/usr/bin/env node
import { runQuickly } from './code-cache.ts';

/** Filled in by the bundler: the file names in `quick/`, and where it put `commands.ts`. */
declare const QUICK_NAMES: string[];
declare const COMMANDS_BUNDLE: string;

const name = QUICK_NAMES.find((each) => each === process.argv[2]);
if (name) runQuickly(name);
else void import(COMMANDS_BUNDLE);
