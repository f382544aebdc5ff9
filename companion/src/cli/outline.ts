// Loading every command takes ten times as long as starting Node, and a list needs only their summaries.
import { Command } from 'commander';
import { dataPath } from '../base/config/data-folder.ts';
import { quietly } from '../base/errors.ts';
import { writeCache } from '../base/files/cache.ts';
import { asRecord, asText, type JsonObject } from '../base/files/json.ts';
import { readJsonIfSound } from '../base/files/read.ts';
import { buildStamp } from '../base/plugin-files.ts';
import { commandNames, loadCommand } from './catalogue.ts';

/** Every command by its name and summary alone, which are read from the definitions once for each build. */
export async function outlineCommands(): Promise<Command[]> {
  const summaries = await readSummaries();
  return commandNames().map((name) => new Command(name).description(asText(summaries[name]) ?? ''));
}

async function readSummaries(): Promise<JsonObject> {
  const file = dataPath('cache', 'commands.json');
  const cached = asRecord(asRecord(readJsonIfSound(file))?.[buildStamp()]);
  if (cached) return cached;
  const commands = await Promise.all(commandNames().map(loadCommand));
  const summaries = Object.fromEntries(commands.map((command) => [command.name(), command.description()]));
  quietly(() => writeCache(file, { [buildStamp()]: summaries }));
  return summaries;
}
