// What would waste a run's first session, found without paying for one.
import { execa } from 'execa';
import * as z from 'zod';
import { Refusal } from '../base/errors.ts';
import { parseJson } from '../base/files/json.ts';
import { commandOf } from '../base/files/program.ts';
import { isOlder } from '../base/versions.ts';
import { type Billing, loginAdvice, sessionEnvironment, settingsFlags, whoPays } from './claude.ts';

/** Earlier ones ignore a hook's `onFailure`, so a guard that crashed would let the command run. */
export const OLDEST_CLAUDE = '2.1.295';

const loginSchema = z.object({
  loggedIn: z.boolean(),
  authMethod: z.string().optional(),
  apiProvider: z.string().default('firstParty'),
});

/** Refuses unless a session in `cwd` could start and log in, with the environment and settings that a run gives it. */
export async function checkClaude(cwd: string, billing: Billing): Promise<{ version: string; payer: string }> {
  const [file, ...leading] = commandOf('claude');
  const options = { cwd, env: sessionEnvironment(billing), stdin: 'ignore', reject: false, timeout: 60_000 } as const;
  const ask = (...args: string[]) => execa(file, [...leading, ...args], options);
  const [said, status] = await Promise.all([ask('--version'), ask(...settingsFlags({}, billing), 'auth', 'status')]);

  if (said.code === 'ENOENT') throw new Refusal('claude is not on PATH. Install Claude Code.');
  const version = said.stdout?.match(/\d+\.\d+\.\d+/)?.[0];
  if (!version) throw new Refusal(`claude did not start. Install Claude Code again. ${said.stderr ?? ''}`.trim());
  if (isOlder(version, OLDEST_CLAUDE)) {
    throw new Refusal(`Claude Code is ${version}, and a run's guard needs ${OLDEST_CLAUDE}. Run \`claude update\`.`);
  }

  const login = loginSchema.safeParse(parseJson(status.stdout)).data;
  if (!login) throw new Refusal('claude does not say whether it is logged in. Run `claude auth status` to see why.');
  if (!login.loggedIn) throw new Refusal(`claude could not log in for a run. ${loginAdvice(billing)}`);
  if (login.apiProvider !== 'firstParty') return { version, payer: `your ${login.apiProvider} account, by the token` };
  const hasHelper = login.authMethod === 'api_key_helper';
  return {
    version,
    payer: hasHelper ? "the key from your settings' apiKeyHelper, by the token" : whoPays(billing, cwd),
  };
}
