// Turns a module on or off in the policy's text, and leaves every other byte as it is.

import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, parseDocument, type YAMLMap } from 'yaml';
import { newlineOf } from '../../../../action/src/map/markers.ts';
import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import { parsePolicy } from '../../../../action/src/rails/policy.ts';
import { Refusal } from '../../base/errors.ts';
import { withLock } from '../../base/files/lock.ts';
import { behindMark, readUtf8IfPresent } from '../../base/files/text.ts';
import { writeAtomically } from '../../base/files/write.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import { settingsFile } from '../settings.ts';
import type { ModuleName } from './modules.ts';

export function switchModules(checkout: Checkout, names: ModuleName[], isOn: boolean): Promise<void> {
  return withLock(repoData(checkout, 'policy'), () => {
    const before = readUtf8IfPresent(settingsFile(checkout)) ?? '';
    const after = behindMark(before, (text) => names.reduce((each, name) => withModule(each, name, isOn), text));
    if (after !== before) writeAtomically(settingsFile(checkout), after);
  });
}

export function withModule(text: string, name: ModuleName, isOn: boolean): string {
  const before = parsePolicy(text);
  const setting = before.modules[name];
  const path = typeof setting === 'object' ? ['modules', name, 'enabled'] : ['modules', name];
  const edited = withValue(text, path, String(isOn));

  // An anchor may tie this value to another, which the edit would change too.
  const wanted = typeof setting === 'object' ? { ...setting, enabled: isOn } : isOn;
  if (!reads(edited, { ...before, modules: { ...before.modules, [name]: wanted } })) {
    throw new Refusal(
      `${POLICY_PATH} is laid out in a way that yah will not edit. Set ${path.join('.')} to ${isOn} there.`,
    );
  }
  return edited;
}

function reads(text: string, policy: unknown): boolean {
  try {
    return isDeepStrictEqual(parsePolicy(text), policy);
  } catch {
    return false;
  }
}

function withValue(text: string, path: string[], value: string): string {
  const document = parseDocument(text);
  const depth =
    [0, ...path.map((_, index) => index + 1)].findLast((length) => document.hasIn(path.slice(0, length))) ?? 0;
  const node = document.getIn(path.slice(0, depth), true);
  const missing = path.slice(depth);
  const splice = (start: number, end: number, piece: string) => text.slice(0, start) + piece + text.slice(end);
  const eol = newlineOf(text);
  const block = (indent: number) =>
    `${missing.map((key, level) => `${' '.repeat(indent + 2 * level)}${key}:`).join(eol)} ${value}${eol}`;

  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  if (missing.length === 0) return splice(start, end, value);
  if (isMap(node) && node.flow) {
    const pair = missing.reduceRight(
      (inner, key, level) => (level === 0 ? `${key}: ${inner}` : `{ ${key}: ${inner} }`),
      value,
    );
    return splice(start + 1, start + 1, ` ${pair}${node.items.length > 0 ? ',' : ' '}`);
  }
  if (depth > 0 && isMap(node)) {
    const first = firstKeyAt(node);
    const lineStart = text.lastIndexOf('\n', first) + 1;
    return splice(lineStart, lineStart, block(first - lineStart));
  }
  return `${text}${text === '' || text.endsWith('\n') ? '' : eol}${block(0)}`;
}

function firstKeyAt({ items: [first] }: YAMLMap): number {
  return (isScalar(first?.key) && first.key.range?.[0]) || 0;
}
