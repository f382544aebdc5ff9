// The config, and the programs that yah works through.
import which from 'which';
import * as z from 'zod';
import { OLDEST_CLAUDE } from '../../agents/claude.ts';
import { configPath, loadConfig, readConfig } from '../../base/config/config.ts';
import { parseJson } from '../../base/files/json.ts';
import { isOlder, OLDEST_GIT } from '../../base/versions.ts';
import { lostProjects } from '../../session/where/projects.ts';
import { faultOfCodexLogin, faultOfNode, faultOfSandbox, lacksGitBash, probe } from '../machine/programs.ts';
import { type DoctorCheck, ok, orElse, problem, unchecked, warning } from './check.ts';

const TESTED_CLAUDE = '2.1.358';

const loginSchema = z.object({ loggedIn: z.boolean() });
const pluginsSchema = z.array(
  z.object({ id: z.string(), version: z.string(), enabled: z.boolean(), errors: z.array(z.unknown()).default([]) }),
);

const hasClaude = () => which.sync('claude', { nothrow: true }) !== null;
const askClaude = async (args: string[], cwd?: string) => String((await probe(['claude', ...args], { cwd })).stdout);

export const configCheck: DoctorCheck = async () => {
  const { config, problems } = loadConfig();
  const found = problems.map(({ message }) => problem(`${message}.`, `Correct ${configPath()}.`));
  const lost = lostProjects().map((project) => warning(project.problem, `Correct its path in ${configPath()}.`));
  return orElse([...found, ...lost], `The tier is ${config.tier}.`);
};

export const claudeCheck: DoctorCheck = async () => {
  if (!hasClaude()) return [problem('claude is not on PATH.', 'Install Claude Code.')];
  const [said, status] = await Promise.all([askClaude(['--version']), askClaude(['auth', 'status'])]);
  const version = said.match(/\d+\.\d+\.\d+/)?.[0];
  if (!version) return [problem('claude is on PATH, but does not start.', 'Install Claude Code again.')];
  if (isOlder(version, OLDEST_CLAUDE))
    return [problem(`Claude Code is ${version}, and a run needs ${OLDEST_CLAUDE}.`, 'Run `claude update`.')];
  const login = loginSchema.safeParse(parseJson(status)).data;
  const { tier } = readConfig();
  return orElse(
    [
      isOlder(version, TESTED_CLAUDE) &&
        warning(`Claude Code is ${version}, and yah is tested with ${TESTED_CLAUDE}.`, 'Run `claude update`.'),
      !login && unchecked('claude does not say whether it is logged in.'),
      login?.loggedIn === false &&
        (process.env.CLAUDECODE
          ? warning(
              'claude has no login that a command in this session can use, so no run can start from here.',
              'Run `claude auth login`. If you log in with CLAUDE_CODE_OAUTH_TOKEN, start runs in a terminal instead.',
            )
          : warning('claude is not logged in, so no run can start.', 'Run `claude auth login`.')),
      Boolean(process.env.ANTHROPIC_API_KEY) &&
        tier !== 'api' &&
        warning(
          `ANTHROPIC_API_KEY is set, but a run on tier ${tier} uses your login and not that key.`,
          'To pay by the token, run `yah setup --tier api`.',
        ),
    ],
    `Claude Code ${version} is logged in.`,
  );
};

export const pluginCheck: DoctorCheck = async (checkout) => {
  if (!hasClaude()) return [];
  const [listed, nodeFault] = await Promise.all([
    askClaude(['plugin', 'list', '--json'], checkout?.root),
    faultOfNode(['node']),
  ]);
  const installs = pluginsSchema.safeParse(parseJson(listed)).data?.filter(({ id }) => id.startsWith('yah@'));
  if (!installs) return [unchecked('claude does not list its plugins.', 'Run `claude plugin list` to see why.')];
  const enabled = installs.filter((install) => install.enabled);
  const ids = [...new Set(enabled.map(({ id }) => id))];
  return orElse(
    [
      installs.length === 0 &&
        warning("yah's plugin is not installed.", 'Run `claude plugin install yah --marketplace <its git URL>`.'),
      installs[0] &&
        ids.length === 0 &&
        warning("yah's plugin is disabled here.", `Run \`claude plugin enable ${installs[0].id}\`.`),
      ids.length > 1 && warning(`${ids.join(' and ')} are all enabled.`, 'Keep one: `claude plugin disable <name>`.'),
      enabled.some(({ errors }) => errors.length > 0) &&
        problem("yah's plugin does not load.", 'Run `claude plugin list` to see why, and install it again.'),
      nodeFault !== undefined && problem(`The hooks cannot run: ${nodeFault}`, 'Put a current Node on PATH.'),
      lacksGitBash() && problem('The hooks cannot run without Git Bash.', 'Install Git for Windows.'),
    ],
    `${ids[0]} ${enabled[0]?.version} is enabled.`,
  );
};

export const gitCheck: DoctorCheck = async () => {
  const version = String((await probe(['git', '--version'])).stdout).match(/\d+\.\d+/)?.[0];
  if (!version) return [problem('git is not on PATH, or does not start.', 'Install git.')];
  if (!isOlder(version, OLDEST_GIT)) return [];
  return [warning(`git is ${version}, so no run can start.`, `Install ${OLDEST_GIT} or newer.`)];
};

export const sandboxCheck: DoctorCheck = async () => {
  const fault = readConfig().sandbox && (await faultOfSandbox());
  return fault ? [problem('It is on but cannot start, so no session of a run will.', fault)] : [];
};

export const codexCheck: DoctorCheck = async () => {
  if (!readConfig().codex) return [];
  const fault = await faultOfCodexLogin();
  return [fault ? warning('Reviews fall back to Claude.', fault) : ok('codex is signed in.')];
};
