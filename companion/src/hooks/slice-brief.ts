// SessionStart, inside a run only: prints one part of a slice's brief, which the driver wrote to a file.
// A prompt argument would not do, since Claude Code expands @file mentions and inline commands in it.
import { readFileSync } from 'node:fs';
import { quietHook } from '../base/hook-io.ts';

void quietHook(() => readFileSync(process.argv[2] ?? '', 'utf8'));
