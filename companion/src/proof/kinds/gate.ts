// The gate of a phase's kind. The driver, `yah wrap --done` and `yah pr --ready` all ask here.
import { readConfig } from '../../base/config/config.ts';
import { gitLine } from '../../base/git/git.ts';
import type { Kind } from '../../plan/state.ts';
import { planPaths } from '../../plan/store.ts';
import { onlyReverts, readChangedFiles } from '../changes.ts';
import { type Decision, hasDecided, readDecisions } from './decision.ts';
import { failsOnBase, type Trial } from './fix.ts';
import { DIFF_RULES, type Ruling } from './rules.ts';

export type Gated = Ruling & { decision?: Decision };

/** Rules on what is committed in `checkout` since it left `base`. */
export async function applyGate(
  kind: Kind,
  asked: Omit<Trial, 'head' | 'mergeBase'> & { base: string },
): Promise<Gated> {
  const { checkout, policy, base } = asked;
  const { root } = checkout;
  const head = await gitLine(root, ['rev-parse', 'HEAD']);
  const trial = { ...asked, head, mergeBase: await gitLine(root, ['merge-base', base, head]) };
  const { brain_dir: brainDir } = readConfig();
  if (kind === 'spike') {
    const decisions = await readDecisions(root, trial, brainDir);
    return { ...hasDecided(decisions), decision: decisions[0] };
  }
  const [changed, planFiles] = await Promise.all([readChangedFiles(root, trial, policy), planPaths(checkout)]);
  const files = changed.filter(({ path }) => !planFiles.includes(path));
  if (kind === 'fix') return failsOnBase(trial, files);
  return DIFF_RULES[kind]({ files, isRevert: kind === 'hotfix' && (await onlyReverts(root, trial)), brainDir });
}

export function describeRuling(kind: Kind, ruling: Ruling): string {
  const verdict = { pass: 'passes', refuse: 'refuses', unknown: 'cannot tell' }[ruling.kind];
  return `The ${kind} gate ${verdict}: ${ruling.reason}`;
}
