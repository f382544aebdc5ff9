// What would waste a run's first Codex session, found without starting one.
import { join } from 'node:path';
import { execa } from 'execa';
import { parse as parseToml } from 'smol-toml';
import type { Config } from '../base/config/config.ts';
import { quietly, Refusal } from '../base/errors.ts';
import { asText } from '../base/files/json.ts';
import { expandHome } from '../base/files/paths.ts';
import { commandOf } from '../base/files/program.ts';
import { readIfPresent } from '../base/files/read.ts';
import { sandboxFlags } from './codex-sandbox.ts';

type Billing = Pick<Config, 'tier' | 'codex_prices'>;

/** An exported key would silently move a subscriber's whole run to metered billing. */
export const codexEnvironment = ({ tier }: Billing): NodeJS.ProcessEnv =>
  tier === 'api' ? {} : { CODEX_API_KEY: undefined };

/** Who pays, where that is not the account that `codex login` knows. */
function payerWithoutLogin({ tier }: Billing): string | undefined {
  const settings = readIfPresent(join(process.env.CODEX_HOME || expandHome('~/.codex'), 'config.toml')) ?? '';
  const provider = asText(quietly(() => parseToml(settings))?.model_provider) ?? 'openai';
  if (provider !== 'openai') return `the provider "${provider}" in Codex's settings`;
  return tier === 'api' && process.env.CODEX_API_KEY
    ? 'the CODEX_API_KEY in this environment, by the token'
    : undefined;
}

export function whoPaysForCodex(billing: Billing): string {
  const payer = payerWithoutLogin(billing) ?? 'the account that `codex` is logged in to';
  return billing.codex_prices ? payer : `${payer}; without codex_prices they count as $0 toward an appetite`;
}

/** Refuses unless a session could log in, and run a command in the kind of sandbox that a run gives it. */
export async function checkCodex(cwd: string, billing: Billing): Promise<{ payer: string }> {
  const [file, ...leading] = commandOf('codex');
  const options = { cwd, env: codexEnvironment(billing), stdin: 'ignore', reject: false, timeout: 60_000 } as const;
  const ask = (...args: string[]) => execa(file, [...leading, ...args], options);
  const flags = sandboxFlags({ writable: [], readOnly: [cwd], unreadable: [], hasNetwork: false });
  const [login, trial] = await Promise.all([
    ask('login', 'status'),
    ask('sandbox', ...flags, '--permission-profile', 'yah', '--', 'git', '--version'),
  ]);
  if (login.code === 'ENOENT') throw new Refusal('codex is not on PATH. Run `npm install -g @openai/codex`.');
  if (trial.failed) {
    throw new Refusal(
      `Codex cannot run a command in its sandbox here. Update it, and see \`codex doctor\`.\n${trial.stderr}`.trim(),
    );
  }
  if (login.failed && !payerWithoutLogin(billing)) {
    throw new Refusal(
      'codex is not signed in. Run `codex login`. A CODEX_API_KEY is used only with "tier": "api" in config.json.',
    );
  }
  return { payer: whoPaysForCodex(billing) };
}
