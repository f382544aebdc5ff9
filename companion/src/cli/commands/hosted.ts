import { setOutput, setSecret, summary } from '@actions/core';
import { Argument } from 'commander';
import { inlineProse } from '../../../../action/src/map/escape.ts';
import type { Config } from '../../base/config/config.ts';
import { requireCheckout } from '../../base/git/checkout.ts';
import { buildPhase, keepPhase } from '../../run/hosted/build-steps.ts';
import { hear, pick, post } from '../../run/hosted/judge-steps.ts';
import { type StepOutput, settleOnRunner, workAsApp } from '../../run/hosted/runner.ts';
import { planWave, startNextWave } from '../../run/hosted/wave-steps.ts';
import { type CommonOptions, command } from '../command.ts';
import { notify, printLines } from '../output.ts';
import { interruption, terminalScreen } from '../screen.ts';

interface Given extends CommonOptions {
  subject: string;
  verdict: string;
  config: Config;
}

const STEPS = {
  pick: ({ subject }) => pick(subject),
  judge: ({ cwd, subject }) => hear(requireCheckout(cwd), subject, { signal: interruption(), onProgress: notify }),
  post: ({ subject, verdict }) => post(subject, verdict),
  plan: ({ cwd, config, subject }) => planWave(requireCheckout(cwd), config, subject),
  build: ({ cwd, subject }) =>
    buildPhase(requireCheckout(cwd), subject, { signal: interruption(), screen: terminalScreen() }),
  keep: ({ cwd }) => keepPhase(requireCheckout(cwd)),
  next: () => startNextWave(),
} satisfies Record<string, (given: Given) => Promise<StepOutput>>;

export default command('hosted', 'Run one step of the judge or build workflow, on a GitHub runner.', 'yah hosted plan')
  .addArgument(new Argument('<step>', 'which one').choices(Object.keys(STEPS)))
  .addHelpText('after', '\ncompanion/action.yml calls this, and passes its inputs in the environment.')
  .action(async (step: keyof typeof STEPS, { cwd }: CommonOptions) => {
    const {
      YAH_SUBJECT: subject = '',
      YAH_VERDICT: verdict = '',
      YAH_SETTINGS = '',
      GITHUB_STEP_SUMMARY,
    } = process.env;
    const config = settleOnRunner(YAH_SETTINGS);
    await workAsApp(setSecret);
    const { lines, result, failed } = await STEPS[step]({ cwd, subject, verdict, config });
    printLines(lines);
    if (GITHUB_STEP_SUMMARY) await summary.addRaw(lines.map((line) => `- ${inlineProse(line)}\n`).join('')).write();
    setOutput('result', result);
    if (failed) process.exitCode = 1;
  });
