import { execa } from 'execa';
import type { GitHub } from '../../../../action/src/github/client.ts';
import { Refusal } from '../errors.ts';
import type { Checkout } from '../git/checkout.ts';
import { gitLine } from '../git/git.ts';
import { clientFor } from './client.ts';

const REMOTE_URL = /^(?:[a-z+]+:\/\/)?(?:[^@/]+@)?([^/:]{2,})(?::\d+)?[:/]\/?([^/]+)\/([^/]+?)(?:\.git)?\/?$/;
const SSH_URL = /^(git\+)?ssh[:+]|^[^/]+:(?!\/\/)/;
/** People with several accounts name github.com by an SSH alias, such as `github-work` or `github.com-work`. */
const GITHUB_COM = /^((ssh|www)\.)?github(\.com)?([-_][\w-]+)?$/;

/** Origin's URL as the user wrote it, or undefined when there is no such remote. */
export async function originUrl({ root }: Checkout): Promise<string | undefined> {
  return (await gitLine(root, ['config', '--get', 'remote.origin.url'], { accept: [1] })) || undefined;
}

/** A client for the checkout's GitHub repository, or undefined when it has none. Refuses when there is no token. */
export async function connectCheckout(checkout: Checkout): Promise<GitHub | undefined> {
  const repository = await locateRepository(checkout);
  return repository && clientFor(repository);
}

export async function locateRepository(checkout: Checkout) {
  const { GITHUB_REPOSITORY, GITHUB_API_URL, GH_HOST } = process.env;
  const [remoteHost, ...remoteName] = await remoteOf(checkout);
  const [owner, repo, ...more] = GITHUB_REPOSITORY ? GITHUB_REPOSITORY.split('/') : remoteName;
  if (!owner || !repo || more.length > 0) {
    if (GITHUB_REPOSITORY) throw new Refusal(`GITHUB_REPOSITORY is "${GITHUB_REPOSITORY}". Set it to owner/name.`);
    return undefined;
  }

  const host = !remoteHost || GITHUB_COM.test(remoteHost) ? 'github.com' : remoteHost;
  const apiUrl = GITHUB_API_URL || apiUrlOf(host);
  const namedByUser = GITHUB_API_URL && (GITHUB_REPOSITORY || new URL(GITHUB_API_URL).hostname === host);
  // The environment's token goes to no other host, which may be GitLab or anyone's. gh knows which ones are GitHub's.
  const isGitHub = Boolean(namedByUser) || host === 'github.com' || host === GH_HOST || host.endsWith('.ghe.com');
  const token = (isGitHub && (process.env.GH_TOKEN || process.env.GITHUB_TOKEN)) || (await storedToken(host));
  if (token) return { token, apiUrl, owner, repo };
  if (!isGitHub) return undefined;
  throw new Refusal(`There is no GitHub token for ${owner}/${repo}. Set GH_TOKEN, or run \`gh auth login\`.`);
}

/** Origin's host, owner and name. A host that is not GitHub's is looked up in git's `insteadOf`, then in ssh's config. */
async function remoteOf(checkout: Checkout): Promise<string[]> {
  const url = await originUrl(checkout);
  if (!url) return [];
  const written = partsOf(url);
  if (GITHUB_COM.test(written[0] ?? '')) return written;
  const rewritten = await gitLine(checkout.root, ['remote', 'get-url', 'origin']);
  const [alias, ...name] = partsOf(rewritten);
  if (!alias) return written;
  const host = SSH_URL.test(rewritten) ? await sshHostOf(rewritten.match(REMOTE_URL)?.[1] ?? alias) : alias;
  // An Enterprise server is often reached through a mirror or by its address, and its API only by the name as written.
  const isKnown = GITHUB_COM.test(host) || host.endsWith('.ghe.com') || host === process.env.GH_HOST;
  return isKnown || !written[0]?.includes('.') || (host !== written[0] && (await storedToken(host)))
    ? [host, ...name]
    : written;
}

function partsOf(url: string): string[] {
  const [, host, ...name] = url.match(REMOTE_URL) ?? [];
  return host ? [host.toLowerCase(), ...name] : [];
}

/** Reads the config, and connects to nothing. */
async function sshHostOf(alias: string): Promise<string> {
  const { stdout } = await execa('ssh', ['-G', '--', alias], { reject: false, stdin: 'ignore', timeout: 10_000 });
  return stdout?.match(/^hostname (\S+)/m)?.[1] ?? alias.toLowerCase();
}

export async function requireGitHub(checkout: Checkout): Promise<GitHub> {
  const github = await connectCheckout(checkout);
  if (github) return github;
  throw new Refusal('The remote "origin" is not on GitHub. Add one that is, or set GITHUB_REPOSITORY to owner/name.');
}

function apiUrlOf(host: string): string {
  return host === 'github.com' || host.endsWith('.ghe.com') ? `https://api.${host}` : `https://${host}/api/v3`;
}

async function storedToken(host: string): Promise<string | undefined> {
  // With these set, gh answers for any host at all.
  const env =
    host === process.env.GH_HOST ? {} : { GH_ENTERPRISE_TOKEN: undefined, GITHUB_ENTERPRISE_TOKEN: undefined };
  const asked = await execa('gh', ['auth', 'token', '--hostname', host], { env, reject: false, timeout: 10_000 });
  return asked.failed ? undefined : asked.stdout.trim();
}
