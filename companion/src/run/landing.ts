// Merging is the Action's. Where it is not installed, the driver calls the same reconcile with the user's token.
import type { GitHub } from '../../../action/src/github/client.ts';
import { GitHubError } from '../../../action/src/github/errors.ts';
import { isActionInstalled } from '../../../action/src/github/workflows.ts';
import type { Held, Report } from '../../../action/src/reconcile/report.ts';
import { reconcile } from '../../../action/src/reconcile.ts';
import type { Run, Survey } from './context.ts';
import { outOfTime } from './decide/allowance.ts';
import type { Merges } from './decide/conclusion.ts';
import type { Situation } from './decide/next-step.ts';

export class Landing implements Merges {
  private installed?: Promise<boolean>;
  private readonly mergedBefore: Set<number>;
  private readonly mergedHere = new Set<number>();
  private readonly announced = new Set<string>();
  /** What the driver's own last try at merging could not do. */
  problems: string[] = [];
  private held: Held[] = [];
  private isAutoMergeOn = false;
  private reconciled = '';
  private waitingSince?: number;

  constructor(
    private readonly run: Run,
    { views }: Survey,
  ) {
    this.mergedBefore = new Set(views.flatMap(({ pull }) => (pull?.state === 'merged' ? pull.number : [])));
  }

  /** Without the Action: draws, retargets and merges whenever the stack has changed. Answers whether it moved any. */
  async tend(survey: Survey): Promise<boolean> {
    const { github } = this.run.project;
    if (!github) return false;
    this.installed ??= isActionInstalled(github).catch(() => true);
    const installed = await this.installed;
    this.isAutoMergeOn = installed ? survey.policy.auto_merge : this.run.config.auto_merge;
    for (const { phase, pull } of survey.views) {
      if (pull?.state === 'merged' && !this.mergedBefore.has(pull.number)) {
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
  async isDue(survey: Survey): Promise<boolean> {
    const { project, config, scope, reporter, meter } = this.run;
    const awaited = survey.phases.filter(
      ({ view }) => view.pull?.state === 'open' && (scope.target ?? view.phase.label) === view.phase.label,
    );
    // A runner that waited would hold up the next wave.
    if (this.run.options.share) return false;
    if (!project.github || !this.isAutoMergeOn || awaited.length === 0) return false;
    const report = await this.reconcile(project.github, (await this.installed) === true);
    const isComing = (situation: Situation): boolean => {
      const { view, progress } = situation;
      const held = this.held.find(({ number }) => number === view.pull?.number);
      if (!held)
        return (
          !report || report.merged.some(({ number }) => number === view.pull?.number) || report.enqueued.length > 0
        );
      const isBarred =
        progress.withheld !== undefined ||
        (progress.verified && !progress.verified.proof && !situation.rules.verifyInCi);
      const below = survey.phases.find((other) => other.view === view.parent);
      if (below) return isComing(below);
      return !isBarred && !held.gates.some((gate) => gate.kind === 'refuse' && !gate.needsRestack);
    };
    this.waitingSince ??= Date.now();
    const isPatient =
      Date.now() - this.waitingSince < config.run_checks_wait_minutes * 60_000 && !outOfTime(this.run, meter.usage());
    if (!isPatient || !awaited.some(isComing)) return false;
    this.announce('waiting for the stack to merge');
    reporter.doing('', 'waiting for the stack to merge');
    return true;
  }

  isByYah({ view: { pull }, memory }: Situation): boolean {
    if (!pull || this.mergedBefore.has(pull.number)) return false;
    // With a person's token the Action merges under their name.
    return (
      this.mergedHere.has(pull.number) ||
      (this.isAutoMergeOn && (pull.merge?.by?.bot === true || memory.finished === true))
    );
  }

  holdOn(number: number): string | undefined {
    const held = this.isAutoMergeOn ? this.held.find((each) => each.number === number) : undefined;
    return held?.reason;
  }

  /** Undefined when GitHub is out of reach for the moment. */
  private async reconcile(github: GitHub, dryRun: boolean): Promise<Report | undefined> {
    try {
      const report = await reconcile(github, dryRun ? { dryRun } : { user: { autoMerge: this.run.config.auto_merge } });
      this.held = report.held;
      this.problems = !dryRun && this.isAutoMergeOn ? report.problems : [];
      for (const { number } of dryRun ? [] : report.merged) this.mergedHere.add(number);
      for (const problem of dryRun ? [] : report.problems) this.announce(problem);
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
