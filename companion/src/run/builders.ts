// The one interface behind which Claude and Codex build a slice.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Session, Terms } from '../agents/agent.ts';
import { claudeArgs, runClaude, whoPays } from '../agents/claude.ts';
import { codexArgs, holdCodexSession } from '../agents/codex.ts';
import { checkCodex, codexEnvironment, whoPaysForCodex } from '../agents/codex-readiness.ts';
import { guardFlags, sandboxFlags } from '../agents/codex-sandbox.ts';
import { checkClaude } from '../agents/readiness.ts';
import type { Config } from '../base/config/config.ts';
import type { AgentName } from '../base/config/settings.ts';
import { type SliceLaunch, sliceCall } from './steps/slice-call.ts';

interface Builder {
  /** Refuses unless a session could start. It costs nothing. */
  check(cwd: string): Promise<{ payer: string }>;
  /** Starts no process. */
  whoPays(cwd: string): string;
  argv(launch: SliceLaunch, terms: Pick<Terms, 'id' | 'budgetUsd'>): string[];
  build(launch: SliceLaunch, terms: Terms): Promise<Session>;
}

export const builderNamed = (agent: AgentName, config: Config): Builder =>
  agent === 'codex' ? codexBuilder(config) : claudeBuilder(config);

function claudeBuilder(config: Config): Builder {
  return {
    check: (cwd) => checkClaude(cwd, config),
    whoPays: (cwd) => whoPays(config, cwd),
    argv: (launch, terms) => ['claude', ...claudeArgs(sliceCall(launch), terms, config)],
    build: (launch, terms) => runClaude(sliceCall(launch), terms, config),
  };
}

function codexBuilder(config: Config): Builder {
  const settingsFor = ({ model }: SliceLaunch) => ({ ...config, codex_model: model ?? config.codex_model });
  const flagsFor = ({ cwd, offLimits }: SliceLaunch) => [
    ...sandboxFlags({ ...offLimits, writable: [cwd, join(cwd, '.git')], hasNetwork: !config.sandbox }),
    ...guardFlags(),
    ...['-c', 'project_doc_fallback_filenames=["CLAUDE.md"]'],
  ];
  return {
    check: (cwd) => checkCodex(cwd, config),
    whoPays: () => whoPaysForCodex(config),
    argv: (launch) => ['codex', ...codexArgs(flagsFor(launch), settingsFor(launch))],
    build: (launch, terms) =>
      holdCodexSession(
        { cwd: launch.cwd, args: flagsFor(launch), prompt: promptFor(launch) },
        { ...terms, env: { ...terms.env, ...codexEnvironment(config) } },
        settingsFor(launch),
      ),
  };
}

/** The same skill and bearings that Claude gets, so the plugin need not be installed in Codex. */
function promptFor({ label, kind, frontFile, bearingFiles }: SliceLaunch): string {
  const texts = [frontFile, ...bearingFiles].map((path) => readFileSync(path, 'utf8'));
  return [...texts, `# Your slice: ${label} ${kind}`].join('\n\n');
}
