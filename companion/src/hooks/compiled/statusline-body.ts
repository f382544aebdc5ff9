// The statusline itself, which statusline.ts loads from cached bytecode.
import { readConfig } from '../../base/config/config.ts';
import { quietHook } from '../../base/hook-io.ts';
import { takeSnapshot } from '../../session/statusline/files.ts';
import { fitLine, MARGIN_COLUMNS } from '../../session/statusline/fit.ts';
import { segmentsOf } from '../../session/statusline/segments.ts';

void quietHook(async (input) => {
  const config = readConfig();
  const { COLUMNS, NO_COLOR, YAH_WRAPPED_STATUSLINE } = process.env;
  // A wrapped command that calls yah's statusline would otherwise start itself for ever.
  if (YAH_WRAPPED_STATUSLINE) return undefined;
  const width = Number(COLUMNS) > 0 ? Number(COLUMNS) - MARGIN_COLUMNS : Infinity;
  const line = fitLine(segmentsOf(takeSnapshot(input, Date.now()), config), { width, colour: !NO_COLOR });
  if (!config.statusline_command) return line;
  const { runWrapped } = await import('../../session/statusline/wrapped.ts');
  return [await runWrapped(config.statusline_command, input), line].filter(Boolean).join('\n');
});
