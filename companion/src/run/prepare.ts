// The checks before a run, which a dry run makes too. Whatever fails here is a refusal: nothing has been spent.

import which from 'which';
import { configPath, loadConfig, stopsARun } from '../base/config/config.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { gitLine } from '../base/git/git.ts';
import { messageOf } from '../base/refusal.ts';
import { readState } from '../plan/store.ts';
import { requireRunnable } from '../stack/find.ts';
import { openProject } from '../stack/project.ts';
import type { Setting, Survey } from './context.ts';
import { Meter } from './meter.ts';
import type { RunOptions } from './options.ts';
import { planKey } from './records/spend.ts';
import { refuseWhileRunnersBuild } from './runners-at-work.ts';
import { resolveScope } from './scope.ts';
import { refused } from './stop.ts';
import { takeSurvey } from './survey.ts';

export async function prepare(
  checkout: Checkout,
  options: RunOptions,
  id: string,
  signal?: AbortSignal,
): Promise<{ setting: Setting; survey: Survey }> {
  try {
    const { config, problems } = loadConfig();
    if (problems.some(stopsARun))
      throw new Error(`${configPath()}: ${problems.map(({ message }) => message).join('; ')}`);
    if (!which.sync('claude', { nothrow: true }))
      throw new Error('claude is not on PATH. Install Claude Code, and run again.');
    if ((await gitLine(checkout.root, ['var', 'GIT_COMMITTER_IDENT'], { accept: [128] })) === '') {
      throw new Error('git does not know who you are, so nothing could be committed. Set user.name and user.email.');
    }
    const project = await openProject(checkout, signal);
    const scope = await resolveScope(project, await readState(checkout), options);
    const meter = new Meter(checkout, scope.plan && planKey(checkout, scope.plan));
    const setting = { id, project, config, options, scope, meter, memories: new Map() };
    const survey = await takeSurvey(setting);
    // After the survey, whose fetch may bring a base that the plan names.
    if (scope.plan) await requireRunnable(checkout, survey.state);
    if (scope.plan && !options.share) await refuseWhileRunnersBuild(project, scope.plan);
    return { setting, survey };
  } catch (error) {
    signal?.throwIfAborted();
    throw refused(messageOf(error));
  }
}
