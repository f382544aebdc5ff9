// The optional behaviours, and which of them are on.
import { Refusal } from '../../base/errors.ts';
import type { AdviceSettings } from '../settings.ts';

export const PROVIDER_TYPES = ['skill', 'builtin', 'core'] as const;

export interface Provider {
  /** A skill's name, a guide's name, or what in yah does the work. */
  id: string;
  type: (typeof PROVIDER_TYPES)[number];
  /** Of the providers that are installed, the one with the highest priority is used. */
  priority: number;
  /** False for a skill that only the user may start. */
  invocable: boolean;
}

interface Module {
  governs: string;
  byDefault: boolean;
  requires?: string;
  /** The last is always present. */
  providers: Provider[];
}

const skill = (id: string, invocable = true): Provider => ({ id, type: 'skill', priority: 10, invocable });
const guide = (name: string): Provider => ({ id: `module-${name}`, type: 'builtin', priority: 0, invocable: true });
const core = (id: string): Provider => ({ id, type: 'core', priority: 0, invocable: true });

const WORKFLOW_SKILLS = [
  'code-review-and-quality',
  'test-driven-development',
  'debugging-and-error-recovery',
  'documentation-and-adrs',
];

const TABLE = {
  'concise-output': {
    governs: 'short answers',
    byDefault: true,
    providers: [skill('i-have-adhd', false), guide('concise-output')],
  },
  intelligence: { governs: 'keeping the file index between runs', byDefault: true, providers: [core('yah intel')] },
  knowledge: { governs: 'pointers to design documents', byDefault: true, providers: [core('yah wiki')] },
  'taste-formatting': {
    governs: 'the look of interface work',
    byDefault: false,
    providers: [skill('design-taste-frontend'), guide('taste-formatting')],
  },
  workflow: {
    governs: 'review, testing and debugging advice',
    byDefault: false,
    providers: [...WORKFLOW_SKILLS.map((id) => skill(id)), core('yah review')],
  },
  telemetry: { governs: 'a local record of each command', byDefault: false, providers: [core('yah benchmark status')] },
  benchmark: { governs: 'measured runs', byDefault: false, requires: 'telemetry', providers: [guide('benchmark')] },
  verbose: { governs: 'output with nothing left out', byDefault: false, providers: [core('--verbose')] },
} satisfies Record<string, Module>;

export type ModuleName = keyof typeof TABLE;
export const MODULES: Record<ModuleName, Module> = TABLE;
export const MODULE_NAMES = Object.keys(MODULES) as ModuleName[];

export type Switches = Record<ModuleName, { isOn: boolean; source: string }>;

export const isModuleName = (name: string): name is ModuleName => Object.hasOwn(MODULES, name);

export function moduleNamed(name: string): ModuleName {
  if (isModuleName(name)) return name;
  throw new Refusal(`There is no module "${name}". Choose from: ${MODULE_NAMES.join(', ')}.`);
}

/** Reads `a,-b`: a on and b off. */
export function parseSwitches(text = ''): { name: string; isOn: boolean }[] {
  return (text.match(/[^\s,]+/g) ?? []).map((word) => ({ name: word.replace(/^[-+]/, ''), isOn: word[0] !== '-' }));
}

/** Later settings override earlier ones, in this order: defaults, the policy, `YAH_MODULES`, flags. A module that is on turns on what it requires. */
export function resolveModules(policy: AdviceSettings['modules'], environment?: string, flags?: string): Switches {
  const switches = Object.fromEntries(
    MODULE_NAMES.map((name) => [name, { isOn: MODULES[name].byDefault, source: 'default' }]),
  ) as Switches;
  for (const name of MODULE_NAMES) {
    const setting = policy[name];
    const isOn = typeof setting === 'object' ? setting.enabled : setting;
    if (isOn !== undefined) switches[name] = { isOn, source: 'policy' };
  }
  for (const { name, isOn } of parseSwitches(environment)) {
    if (isModuleName(name)) switches[name] = { isOn, source: 'YAH_MODULES' };
  }
  for (const { name, isOn } of parseSwitches(flags)) switches[moduleNamed(name)] = { isOn, source: 'flag' };
  for (const name of MODULE_NAMES) {
    const { requires = '' } = MODULES[name];
    if (switches[name].isOn && isModuleName(requires) && !switches[requires].isOn) {
      switches[requires] = { isOn: true, source: `needed by ${name}` };
    }
  }
  return switches;
}
