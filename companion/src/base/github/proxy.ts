import { Refusal } from '../refusal.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** The proxy that the environment names for an address, read as gh reads it. */
export function proxyFor(address: string, env = process.env): string | undefined {
  const { protocol, hostname, port } = new URL(address);
  const isSecure = protocol === 'https:';
  const variable = isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const [given, exempt = ''] = [variable, 'NO_PROXY'].map((name) => env[name] || env[name.toLowerCase()]);
  const names = [hostname, `${hostname}:${port || (isSecure ? 443 : 80)}`];
  const covers = (entry: string) =>
    entry === '*' || names.some((name) => `.${name}`.endsWith(`.${entry.replace(/^\*?\./, '')}`));
  if (
    !given ||
    LOOPBACK.test(hostname) ||
    exempt
      .toLowerCase()
      .split(/[,\s]+/)
      .some(covers)
  )
    return undefined;

  const proxy = given.includes('://') ? given : `http://${given}`;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return proxy;
  // Its value may hold a password.
  throw new Refusal(
    `${variable} names no HTTP proxy, and yah can use no other kind. Correct it, or add ${hostname} to NO_PROXY.`,
  );
}
