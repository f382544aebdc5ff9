// Turns a module on or off in the policy's text, and leaves every other byte as it is.

import { POLICY_PATH } from '../../../../action/src/rails/names.ts';
import { parsePolicy } from '../../../../action/src/rails/policy.ts';
import { Refusal } from '../../base/errors.ts';
import { withLock } from '../../base/files/lock.ts';
import { behindMark, readUtf8IfPresent } from '../../base/files/text.ts';
import { writeAtomically } from '../../base/files/write.ts';
import { type Checkout, repoData } from '../../base/git/checkout.ts';
import { withEntry } from '../../base/text/yaml-edit.ts';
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
  const setting = parsePolicy(text).modules[name];
  const path = typeof setting === 'object' ? ['modules', name, 'enabled'] : ['modules', name];
  const edited = withEntry(text, path, String(isOn), '');
  if (edited !== undefined) return edited;
  throw new Refusal(
    `${POLICY_PATH} is laid out in a way that yah will not edit. Set ${path.join('.')} to ${isOn} there.`,
  );
}
