import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { installedPlugins } from '../../base/config/claude-settings.ts';
import { claudeFolder } from '../../base/config/data-folder.ts';
import { skimTextIfPresent } from '../../base/files/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { splitFrontMatter, textField } from '../../base/text/front-matter.ts';
import type { AdviceSettings } from '../settings.ts';
import {
  isModuleName,
  MODULE_NAMES,
  MODULES,
  type ModuleName,
  PROVIDER_TYPES,
  type Provider,
  parseSwitches,
  type Switches,
} from './modules.ts';

const providerSchema = z.strictObject({
  id: z.string().check(z.minLength(1)),
  type: z.enum(PROVIDER_TYPES),
  priority: z._default(z.number(), 0),
  invocable: z._default(z.boolean(), true),
});

interface ModuleState {
  name: ModuleName;
  governs: string;
  enabled: boolean;
  source: string;
  provider: Provider;
}

export interface ModuleReport {
  modules: ModuleState[];
  /** Settings that were dropped, and why. */
  problems: string[];
}

/** `skills` maps each installed skill to whether a model may start it. */
export function describeModules(
  switches: Switches,
  settings: AdviceSettings,
  skills: Map<string, boolean>,
  environment?: string,
): ModuleReport {
  const named = [...Object.keys(settings.modules), ...parseSwitches(environment).map(({ name }) => name)];
  const problems = named.filter((name) => !isModuleName(name)).map((name) => `there is no module "${name}"`);
  if (settings.problem) problems.push(settings.problem);

  const modules = MODULE_NAMES.map((name): ModuleState => {
    const setting = settings.modules[name];
    const own = (typeof setting === 'object' ? (setting.providers ?? []) : []).flatMap((entry, index) => {
      const { data, error } = providerSchema.safeParse(entry);
      const key = error?.issues[0]?.path[0];
      const fault = key
        ? `its ${String(key)} is missing or wrong`
        : 'it may have only id, type, priority and invocable';
      if (error) problems.push(`provider ${index + 1} of ${name} was dropped: ${fault}`);
      return data ?? [];
    });
    const provider = [...own, ...MODULES[name].providers]
      .filter(({ id, type }) => type !== 'skill' || skills.has(id))
      .reduce((winner, each) => (each.priority > winner.priority ? each : winner));
    const invocable = provider.invocable && (provider.type !== 'skill' || skills.get(provider.id) === true);
    const { isOn, source } = switches[name];
    return { name, governs: MODULES[name].governs, enabled: isOn, source, provider: { ...provider, invocable } };
  });
  return { modules, problems };
}

/** What an agent is to run or load. */
export function howToUse({ id, type, invocable }: Provider): string {
  if (type === 'skill') return invocable ? `skill ${id}` : `skill ${id}, only if the user has started it`;
  return type === 'builtin' ? `yah guide ${id}` : id;
}

export function renderModules({ modules, problems }: ModuleReport): string {
  const row = (name: string, state: string, source: string, provider: string) =>
    `${name.padEnd(18)}${state.padEnd(7)}${source.padEnd(21)}${provider}`;
  return [
    row('module', 'state', 'source', 'provider'),
    ...modules.map(({ name, enabled, source, provider }) =>
      row(name, enabled ? 'on' : 'off', source, howToUse(provider)),
    ),
    ...problems.map((problem) => `problem: ${problem}`),
  ].join('\n');
}

/** The skills of the repository, the user and their plugins, and for each whether a model may start it. */
export function installedSkills({ root }: Checkout): Map<string, boolean> {
  const plugins = installedPlugins(claudeFolder()).map(({ folder }) => folder);
  const homes = [...plugins, claudeFolder(), join(root, '.claude')].map((folder) => join(folder, 'skills'));
  const folders = homes.filter(existsSync).flatMap((home) => readdirSync(home).map((name) => join(home, name)));
  const skills = new Map<string, boolean>();
  for (const folder of folders) {
    const text = skimTextIfPresent(join(folder, 'SKILL.md'));
    if (text === undefined) continue;
    const { fields } = splitFrontMatter(text.replaceAll('\r\n', '\n'));
    skills.set(textField(fields, 'name') || basename(folder), textField(fields, 'disable-model-invocation') !== 'true');
  }
  return skills;
}
