// The secrets that yah can know of: values in the checkout's .env files and the environment, and well-known shapes.

import { readdirSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { isFile } from '../files/stat.ts';
import { skimTextIfPresent } from '../files/text.ts';
import type { Checkout } from '../git/checkout.ts';
import { gitRecords } from '../git/git.ts';
import { quietly } from '../quietly.ts';
import { isEnvTemplate } from './names.ts';

export interface Secrets {
  /** Each secret value, and the variable that holds it. */
  known: Map<string, string>;
  mask(text: string): string;
}

const MASK = '[masked]';
const SECRET_NAME = /secret|token|pass|pwd|credential|private|auth|dsn|key(?![a-z])/i;
const NAMES_A_PLACE = /^(~?\/|\.\.?\/|[a-z]:\\)|^[a-z+]+:\/\/[^@?/]*\/?$/i;
const ORDINARY_VALUE = /^([\d.:]+|[a-z]{1,12}|localhost.*|[a-z]+-[a-z]+-\d)$/;
const WELL_KNOWN_SHAPES = [
  /\bgh[pousr]_[A-Za-z0-9]{30,}/,
  /\bgithub_pat_\w{40,}/,
  /\bsk-(?:ant|proj)-[\w-]{20,}/,
  /\b[sr]k_live_[A-Za-z0-9]{16,}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\bxox[abprs]-[\w-]{10,}/,
  /\bnpm_[A-Za-z0-9]{36}/,
  /\bAIza[\w-]{35}/,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=\\]*?-----END [A-Z ]*PRIVATE KEY-----/,
].map((shape) => shape.source);

/** `earlier` is kept, since a value stays secret after its file has changed. */
export async function readSecrets(checkout: Checkout, earlier?: Secrets): Promise<Secrets> {
  const files = (await envFiles(checkout)).map((path) => ({
    isSample: isEnvTemplate(path),
    // Without its zero bytes, a file that PowerShell wrote still gives up its secrets.
    entries: Object.entries(parseEnv(skimTextIfPresent(path)?.replaceAll('\0', '') ?? '')) as [string, string][],
  }));
  const published = new Set(files.flatMap((file) => (file.isSample ? file.entries.map(([, value]) => value) : [])));
  const fromFiles = files.flatMap((file) => file.entries).filter(([, value]) => !published.has(value));
  const inherited = Object.entries(process.env).flatMap(([name, value = '']): [string, string][] =>
    SECRET_NAME.test(name) && !name.startsWith('GIT_') && value.length >= 8 ? [[name, value]] : [],
  );
  const known = new Map(earlier?.known);
  for (const [name, value] of [...fromFiles, ...inherited]) {
    for (const secret of secretParts(name, value)) known.set(secret, name);
  }
  return { known, mask: maskerOf([...known.keys()]) };
}

function secretParts(name: string, value: string): string[] {
  const lines = value.split(/\r?\n/).map((line) => line.trim());
  // Tools show a long key line by line, with line numbers in between.
  if (lines.length > 1) return lines.filter((line) => line.length >= 16 && !line.startsWith('-----'));
  if (NAMES_A_PLACE.test(value) && !/^\/[\w+=]{16,}/.test(value)) return [];
  const isSecret = SECRET_NAME.test(name) ? value.length >= 6 : value.length >= 8 && !ORDINARY_VALUE.test(value);
  const password = value.match(/^[a-z+]+:\/\/[^:/]*:([^@]{6,})@/i)?.[1];
  return isSecret ? [value, ...(password && !ORDINARY_VALUE.test(password) ? [password] : [])] : [];
}

function maskerOf(values: string[]): (text: string) => string {
  // A stream's lines are JSON, where quotes and backslashes are escaped.
  const spellings = new Set(values.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]));
  const literals = [...spellings]
    .sort((a, b) => b.length - a.length)
    .map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = new RegExp([...literals, ...WELL_KNOWN_SHAPES].join('|'), 'g');
  return (text) => text.replace(pattern, MASK);
}

async function envFiles({ root, mainRoot }: Checkout): Promise<string[]> {
  const list = (top: string, flags: string[]) =>
    gitRecords(top, ['ls-files', '-z', '--others', '--exclude-standard', ...flags]).then((paths) =>
      paths.map((path) => join(top, path)),
    );
  // With --directory an ignored folder such as node_modules is not walked, and only its top is looked at.
  const withEntries = (path: string) =>
    path.endsWith(sep) ? (quietly(() => readdirSync(path)) ?? []).map((name) => join(path, name)) : path;
  const listings = [...new Set([root, mainRoot])].flatMap((top) => [
    list(top, ['--ignored', '--directory']),
    list(top, ['--cached', '--', ':(glob)**/.env*']),
  ]);
  return (await Promise.all(listings))
    .flat()
    .flatMap(withEntries)
    .filter((path) => basename(path).startsWith('.env') && isFile(path));
}
