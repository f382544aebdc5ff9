/** Where a run pauses for a person: after each slice, each phase, the plan, or never. */
export const MODES = ['supervised', 'semi-auto', 'auto', 'unattended'] as const;

export const MOST_JOBS = 16;

export interface RunOptions {
  /** `P2`, `12`, `#12`, or absent for the current phase. */
  target?: string;
  plan: boolean;
  until?: string;
  mode: (typeof MODES)[number];
  jobs: number | 'auto';
  /** Leave this checkout to the person. */
  worktree?: boolean;
  iterations?: number;
  budget?: number;
  model?: string;
  pluginDir?: string;
  /** Set on a runner, which builds its target alone, within this part of the plan's appetite. */
  share?: { dollars: number; hours: number };
}

export const usesWorktrees = ({ jobs, worktree }: RunOptions) => jobs !== 1 || worktree === true;
