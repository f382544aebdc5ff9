// The secrets that yah can know of: values in the checkout's private files and the environment, and well-known shapes.

import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { readFileUpTo } from '../files/read.ts';
import { decodeText, isText } from '../files/text.ts';
import type { Checkout } from '../git/checkout.ts';
import { gitRecords } from '../git/git.ts';
import { isEnvTemplate } from './names.ts';
import { privateFiles } from './private-files.ts';
import { loadShapeFinder } from './shapes.ts';

export interface Secrets {
  /** Each value that must not be pushed, and the variable or file that holds it. */
  known: Map<string, string>;
  /** The values that are masked. Masking too much costs little, so these include ones that only might be secret. */
  masked: Set<string>;
  /** The private files that a workspace is given: each one's path in the repository, and where it is on disk. */
  given: Map<string, string>;
  mask(text: string): string;
}

type NamedValue = [name: string, value: string];

const MASK = '[masked]';
const LARGEST_SETTINGS_BYTES = 1 << 20;
const SECRET_NAME = /secret|token|pass(?!port|ive|_?through)|pwd|credential|private|dsn|salt|(auth|key)(?![a-z])/i;
/** A setting about a secret, such as `AUTH_PROVIDER` or `tokenLifetime`. */
const SETTING_NAME =
  /(provider|strategy|method|mode|type|name|header|prefix|scopes?|issuer|audience|realm|domain|host|ur[il]|path|file|alg(orithm)?|ttl|lifetime|timeout|expir\w*|length|enabled)$/i;
const STOCK_VALUE =
  /^(postgres(ql)?|mysql|mongo(db)?|redis|pass(word)?|secret|test(ing)?|dev(elopment)?|default|required|optional|(dis|en)abled)$|change.?(me|this)|replace.?me|placeholder|^example|^your[-_ ]|xxxx|^<.*>$|^\$\{?\w+\}?$/i;
const NAMES_A_PLACE = /^(~?\/|\.\.?\/|[a-z]:\\)|^[a-z+]+:\/\/[^@?/]*\/?$/i;
const ORDINARY_VALUE = /^([\d.:]+|[a-z]{1,12}|localhost.*|[a-z]+-[a-z]+-\d)$/;

/** What was secret `earlier` is kept, since a value stays secret after its file has changed. */
export async function readSecrets(checkout: Checkout, earlier?: Secrets): Promise<Secrets> {
  const known = new Map(earlier?.known);
  const masked = new Set(earlier?.masked);
  const given = new Map(earlier?.given);
  const files: string[] = [];
  for (const root of new Set([checkout.mainRoot, checkout.root])) {
    const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ':(glob)**/.env*'];
    const [paths, unignored] = await Promise.all([privateFiles(root), gitRecords(root, listing)]);
    for (const path of paths) given.set(path, join(root, path));
    files.push(...[...new Set([...paths, ...unignored])].map((path) => join(root, path)));
  }

  const inTemplates = new Set(files.filter(isEnvTemplate).flatMap((path) => entriesOf(path).map(([, value]) => value)));
  const inherited = Object.entries(process.env).flatMap(([name, value = '']): NamedValue[] =>
    SECRET_NAME.test(name) && !name.startsWith('GIT_') && value.length >= 8 ? [[name, value]] : [],
  );
  for (const [name, value] of [...files.filter((path) => !isEnvTemplate(path)).flatMap(entriesOf), ...inherited]) {
    if (NAMES_A_PLACE.test(value) && !/^\/[\w+=]{16,}/.test(value)) continue;
    // A value that is also in a template still may not be pushed, since the template may be a copy of the private file.
    const parts = secretParts(name, value);
    for (const part of parts) known.set(part, name);
    if (inTemplates.has(value)) continue;
    for (const part of parts) masked.add(part);
    if (value.length >= 8 && !ORDINARY_VALUE.test(value)) masked.add(value);
  }
  return { known, masked, given, mask: await maskerOf(masked) };
}

function entriesOf(path: string): NamedValue[] {
  const { bytes } = readFileUpTo(path, LARGEST_SETTINGS_BYTES) ?? {};
  const file = basename(path);
  if (!bytes) return [];
  // Without its zero bytes, a file that PowerShell wrote can still be read.
  if (file.startsWith('.env')) return Object.entries(parseEnv(decodeText(bytes).replaceAll('\0', ''))) as NamedValue[];
  if (!isText(bytes)) return [];
  // JSON, YAML, TOML and ini files all pair a name with a value. A key file is lines of one word each.
  const text = decodeText(bytes);
  const pairs = text.matchAll(/\b([\w-]{1,80})["']? *[:=] *(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,"'{[]+))/g);
  return [
    ...[...pairs].map(([, name, ...value]): NamedValue => [`${name} in ${file}`, value.join('')]),
    ...(text.match(/^[\w+/=-]{16,}$/gm) ?? []).map((line): NamedValue => [`a line in ${file}`, line]),
  ].filter(([name, value]) => secretParts(name, value).length > 0);
}

function secretParts(label: string, value: string): string[] {
  const lines = value.split(/\r?\n|\\n/).map((line) => line.trim());
  // Tools show a long key line by line, with line numbers in between.
  if (lines.length > 1) return lines.filter((line) => line.length >= 16 && !line.startsWith('-----'));
  const password = value.match(/^[a-z+]+:\/\/[^:/]*:([^@]{6,})@/i)?.[1];
  if (password && !STOCK_VALUE.test(password)) return ORDINARY_VALUE.test(password) ? [value] : [value, password];
  const [name = ''] = label.split(' ');
  const isNamedSecret = SECRET_NAME.test(name) && !SETTING_NAME.test(name) && value.length >= 6;
  return (isNamedSecret || looksRandom(value)) && !STOCK_VALUE.test(value) ? [value] : [];
}

/** Words, hosts and versions seldom go back and forth between digits, small letters and capitals. */
function looksRandom(value: string): boolean {
  return (value.match(/[a-z\d]{12,}/gi) ?? []).some(
    (word) => (word.match(/\d+|[A-Z]?[a-z]+|[A-Z]+/g) ?? []).length >= (/\d/.test(word) ? 5 : 7),
  );
}

async function maskerOf(values: Set<string>): Promise<Secrets['mask']> {
  const findShapes = await loadShapeFinder();
  // A stream's lines are JSON, where quotes and backslashes are escaped.
  const spellings = [...values].flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]);
  return (text) => {
    const shaped = findShapes(text).map(({ value }) => value);
    const secrets = [...spellings, ...shaped].filter((secret) => text.includes(secret));
    return secrets.sort((a, b) => b.length - a.length).reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  };
}
