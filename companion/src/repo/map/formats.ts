// The formats that manifests come in, and the forgiving shapes by which their fields are read.
import { type ParseError, parse as parseJsonc, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';

export const toml = (text: string): unknown => parseToml(text);
export const yaml = (text: string): unknown => parseYaml(text, { logLevel: 'error' });

export function json(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parseJsonc(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  throw new Error(`${printParseErrorCode(first.error)} on line ${text.slice(0, first.offset).split('\n').length}`);
}

// A field of an unexpected type reads as absent. The build tool will report it.
export const word = z.string().optional().catch(undefined);
export const wordList = z.array(z.string()).catch([]);
export const table = z.record(z.string(), z.unknown()).catch({});
export const section = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional().catch(undefined);

/** One section of an INI file, where an indented line continues the value above it. */
export function iniSection(text: string, name: string): Record<string, string> | undefined {
  const body = text.split(/^(?=\[)/m).find((part) => part.startsWith(`[${name}]`));
  if (body === undefined) return undefined;
  const entries = body.replace(/^[ \t]*[#;].*/gm, '').matchAll(/^([\w-]+)[ \t]*[=:](.*(?:\r?\n[ \t].*)*)/gm);
  return Object.fromEntries([...entries].map(([, key, value = '']) => [key, value.trim()]));
}
