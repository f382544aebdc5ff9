// Merging is the Action's. Where it is not installed, the driver calls the same reconcile with the user's token.
import type { GitHub } from '../../../action/src/github/client.ts';
import { GitHubError } from '../../../action/src/github/errors.ts';
import { isActionInstalled, wakeAction } from '../../../action/src/github/workflows.ts';
import type { Report } from '../../../action/src/reconcile/report.ts';
import { reconcile } from '../../../action/src/reconcile.ts';
import { GitProblem, type Objects, SCRATCH_IDENTITY } from '../../../action/src/restack/objects.ts';
import { messageOf } from '../base/errors.ts';
import type { Checkout } from '../base/git/checkout.ts';
import { git, gitBytes } from '../base/git/git.ts';
import type { Run, Survey } from './context.ts';
import { awaitedPhases, isMergeComing, type Merges } from './decide/conclusion.ts';

/** How long an event is given to start the Action, since a job that the driver asks for is billed too. */
const WAKE_AFTER_MS = 60_000;

export class Merging {
  /** What the conclusion needs to know of merges. */
  merges: Merges;
  private installed?: Promise<boolean>;
  private readonly announced = new Set<string>();
  private readonly surveyedAgain = new Set<number>();
  private reconciled = '';
  private waitingSince?: number;
  private undone?: { what: string; since: number; wasAsked: boolean };

  constructor(
    private readonly run: Run,
    { views }: Survey,
  ) {
    const before = views.flatMap(({ pull }) => (pull?.state === 'merged' ? pull.number : []));
    this.merges = { isOn: false, before, byDriver: [], held: [], problems: [] };
  }

  /** Without the Action: draws, retargets and merges whenever the stack has changed. Answers whether it moved any. */
  async keepUp(survey: Survey): Promise<boolean> {
    const { github } = this.run.project;
    if (!github) return false;
    this.installed ??= isActionInstalled(github).catch(() => true);
    const installed = await this.installed;
    this.merges = { ...this.merges, isOn: installed ? survey.policy.auto_merge : this.run.config.auto_merge };
    for (const { phase, pull } of survey.views) {
      if (pull?.state === 'merged' && !this.merges.before.includes(pull.number)) {
        this.announce(`${phase.label}: #${pull.number} merged into ${pull.base.name}`);
      }
    }
    const shape = survey.phases
      .flatMap(({ view: { pull }, step }) =>
        pull ? [pull.number, pull.state, pull.head.sha, step.do === 'nothing'] : [],
      )
      .join(' ');
    if (installed || shape === this.reconciled) return false;
    this.reconciled = shape;
    const report = await this.reconcile(github, false);
    return report !== undefined && report.merged.length + report.retargeted.length + report.restored.length > 0;
  }

  /** With nothing left to build: whether a merge is still to come, and worth waiting for. */
  async isWorthWaiting(survey: Survey): Promise<boolean> {
    const { project, reporter } = this.run;
    const awaited = awaitedPhases(this.run, survey, this.merges).flatMap(({ view }) => view.pull?.number ?? []);
    if (!project.github || awaited.length === 0) return false;
    const report = await this.reconcile(project.github, (await this.installed) === true);
    if (report && (await this.installed)) await this.wakeIfIdle(project.github, report);
    this.waitingSince ??= Date.now();
    if (!isMergeComing(this.run, survey, this.merges, { report, waitedMs: Date.now() - this.waitingSince }))
      return report !== undefined && this.isSurveyInDoubt(awaited, report);
    this.announce('waiting for the stack to merge');
    reporter.doing('', 'waiting for the stack to merge');
    return true;
  }

  /**
   * The report is newer than the survey. A pull request that it does not hold may have merged in between, so the run
   * takes one more survey before it says how that one ended.
   */
  private isSurveyInDoubt(awaited: number[], { held }: Report): boolean {
    const inDoubt = awaited.filter(
      (number) => !this.surveyedAgain.has(number) && !held.some((each) => each.number === number),
    );
    for (const number of inDoubt) this.surveyedAgain.add(number);
    return inDoubt.length > 0;
  }

  /** Dispatches the Action, once, when something that it would do stays undone: no event may have woken it. */
  private async wakeIfIdle(
    github: GitHub,
    { merged, enqueued, retargeted, restacked, restored }: Report,
  ): Promise<void> {
    const steps = [merged, enqueued, retargeted, restacked, restored];
    const what = JSON.stringify(steps);
    if (this.undone?.what !== what) this.undone = { what, since: Date.now(), wasAsked: steps.flat().length === 0 };
    const halfTheWaitMs = (this.run.config.run_checks_wait_minutes * 60_000) / 2;
    if (this.undone.wasAsked || Date.now() - this.undone.since < Math.min(WAKE_AFTER_MS, halfTheWaitMs)) return;
    this.undone.wasAsked = true;
    if (await wakeAction(github)) this.announce('no event has woken the Action, so the run has dispatched it');
  }

  /** Undefined when GitHub is out of reach for the moment. */
  private async reconcile(github: GitHub, dryRun: boolean): Promise<Report | undefined> {
    try {
      const mode = dryRun ? { dryRun } : { user: { autoMerge: this.run.config.auto_merge } };
      const report = await reconcile(github, { ...mode, objects: objectsOf(this.run.project.checkout) });
      const { merged, problems } = dryRun ? { merged: [], problems: [] } : report;
      const { isOn, byDriver } = this.merges;
      this.merges = {
        ...this.merges,
        held: report.held,
        problems: isOn ? problems : [],
        byDriver: [...byDriver, ...merged.map(({ number }) => number)],
      };
      for (const problem of problems) this.announce(problem);
      return report;
    } catch (error) {
      if (!(error instanceof GitHubError && error.passesWithTime)) throw error;
      this.reconciled = '';
      return undefined;
    }
  }

  private announce(text: string): void {
    if (!this.announced.has(text)) this.run.reporter.say(text);
    this.announced.add(text);
  }
}

/** Lends a checkout's objects to the merge rules. They move no ref there and touch no file. */
export function objectsOf({ root }: Checkout): Objects {
  const explain = (error: unknown): never => {
    throw new GitProblem(messageOf(error));
  };
  return {
    git: (args) => gitBytes(root, args, { accept: [1], env: SCRATCH_IDENTITY }).catch(explain),
    remote: (args) => git(root, args).catch(explain),
  };
}
