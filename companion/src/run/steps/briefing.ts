// All that one slice is told, in the order that the prompt cache rewards: first what every slice of the plan shares,
// then the conversation that it resumes, if any, and last what is new.
import type { Session } from '../../agents/agent.ts';
import type { Nudger } from '../../agents/claude-stream.ts';
import { contextMark, wrapAdvice } from '../../agents/usage/marks.ts';
import { costOnRecord, transcriptOf } from '../../agents/usage/totals.ts';
import type { Config } from '../../base/config/config.ts';
import { writeCache } from '../../base/files/cache.ts';
import { planBackground } from '../../plan/plan-file.ts';
import { slicePath } from '../../plan/slice-state.ts';
import { digest } from '../../proof/store.ts';
import { importsMissingFrom } from '../../workspace/claude-imports.ts';
import type { Clone } from '../../workspace/clones.ts';
import type { StepContext } from '../context.ts';
import type { RunEvent } from '../decide/events.ts';
import { isWorthResuming } from '../decide/resume.ts';
import type { SliceKind } from '../records/progress.ts';
import { HALFWAY, type HalfwayMark } from '../spike.ts';
import { notWork } from '../workspace.ts';
import { gatherBrief, writeBrief } from './slice-brief.ts';
import { writeSlicePlugin } from './slice-plugin.ts';

type BuiltBy = { agent: string; model?: string; effort?: string };

export async function briefSlice(context: StepContext, kind: SliceKind, clone: Clone, builder: BuiltBy) {
  const { run, memory, cap } = context;
  const front = frontOf(context, clone, builder);
  const frontFile = slicePath(clone, 'front.md');
  writeCache(frontFile, front);

  const setup = digest([clone.root, builder, front]);
  const { lastSlice } = memory;
  const next = { kind, setup, at: Date.now(), mostTokens: run.config.amber };
  // A spike's cap is counted by the session, from its start.
  const resumes = lastSlice && !cap && isWorthResuming(lastSlice, next) && transcriptOf(lastSlice.id) && lastSlice;
  const given = resumes ? resumes.given : undefined;
  const brief = await gatherBrief(context, kind, clone, given);
  return {
    told: { frontFile, briefFiles: writeBrief(clone, brief, memory.slices + 1), resumes: resumes || undefined },
    /** The event that lets a later fix go back to this session. */
    remember: ({ ending, conversation }: Session): RunEvent => ({
      type: 'session-kept',
      lastSlice:
        conversation && ending.kind === 'answered'
          ? { ...conversation, endedAt: Date.now(), setup, given: [...(given ?? []), ...brief] }
          : undefined,
    }),
  };
}

/** Nothing here may differ from one slice to the next, or each would pay to cache the system prompt again. */
function frontOf(context: StepContext, clone: Clone, { agent }: BuiltBy): string {
  const { run, survey } = context;
  const background = survey.planFile && planBackground(survey.planFile);
  const parts = [
    `# Your slice\n${writeSlicePlugin(run.options.pluginDir).trim()}`,
    ...(agent === 'claude' ? [...helpersIn(run.config), ...importedInstructions(context, clone)] : []),
    background && `## The plan, apart from its phases. Its decisions are made\n${background}`,
  ];
  return run.secrets.mask(parts.filter(Boolean).join('\n\n'));
}

/** The plan's files are left out even if they are imported, since they change and the brief has what matters of them. */
function importedInstructions(context: StepContext, clone: Clone): string[] {
  return importsMissingFrom(clone.root, context.run.project.checkout, notWork(context)).map(
    ({ path, text }) => `## The user's instructions, imported from ${path}\n${text.trim()}`,
  );
}

function helpersIn({ ultracode, codex, roles }: Config): (string | false)[] {
  return [
    ultracode &&
      `Use subagents only for independent units of work, one for each: yah:scout for lookups, and ${roles.mechanical.model} for mechanical edits.`,
    codex &&
      'GPT is on. Send web research with several sources to `yah gpt research`, as a self-contained question. For UI work: `yah gpt mockup`, build, then `yah gpt critique --url`. Allow each ten minutes, and prove a GPT finding before you fix it.',
  ];
}

const WRAP = 'run `yah wrap` with what comes next, and end with your YAH-RESULT line';

/** What a slice is told between tool calls: to wrap, and that half of a spike's cap is used. Each is said once. */
export function sliceNudger(config: Config, halfway?: HalfwayMark): Nudger {
  let nudgedAt: 'wrap' | 'wrap now' | undefined;
  let half = halfway;
  return async ({ id, contextTokens }) => {
    const lines: string[] = [];
    const mark = contextMark(contextTokens, config);
    // After a compaction the marks count again.
    if (mark === 'green') nudgedAt = undefined;
    else if (mark !== 'amber' && nudgedAt !== mark && nudgedAt !== 'wrap now') {
      nudgedAt = mark;
      lines.push(`[yah] ${wrapAdvice(mark, contextTokens, WRAP)}`);
    }
    if (half && (Date.now() >= half.at || costOnRecord(id) >= half.usd)) {
      half = undefined;
      lines.push(HALFWAY);
    }
    return lines.join('\n') || undefined;
  };
}
