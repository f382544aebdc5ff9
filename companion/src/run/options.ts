import type { AgentName } from '../base/config/settings.ts';

/** Where a run pauses for a person: after each slice, each phase, the plan, or never. */
export const MODES = ['supervised', 'semi-auto', 'auto', 'unattended'] as const;

export const MOST_JOBS = 16;

export interface RunFlags {
  /** `P2`, `12`, `#12`, or absent for the current phase. */
  target?: string;
  plan: boolean;
  until?: string;
  /** Stay until the stack has landed. */
  watch?: boolean;
  mode: (typeof MODES)[number];
  jobs: number | 'auto';
  /** The folder for the workspace. True means the usual one. */
  worktree?: string | boolean;
  iterations?: number;
  budget?: number;
  agent?: AgentName;
  model?: string;
  pluginDir?: string;
}

/** A runner builds its target alone, within its share of the plan's appetite, and waits for no merge. */
interface Hosted extends Omit<RunFlags, 'mode'> {
  mode: 'hosted';
  share: { dollars: number; hours: number };
}

export type RunOptions = RunFlags | Hosted;
