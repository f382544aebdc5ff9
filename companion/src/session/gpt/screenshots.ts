// Screenshots of a page on a phone and on a desktop, by whichever Chrome or Edge the machine has.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import which from 'which';
import { messageOf, Refusal } from '../../base/errors.ts';
import { withScratchFolder } from '../../base/files/write.ts';

const SIZES = ['375x812', '1440x900'];
const PATIENCE_MS = 60_000;
/** How long the page's own timers may run first. The browser skips the idle part. */
const SETTLE_MS = 5_000;

const BROWSERS = [
  ...['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'microsoft-edge', 'chrome', 'msedge'],
  ...['Google Chrome', 'Microsoft Edge', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
  ...['ProgramFiles', 'ProgramFiles(x86)', 'LOCALAPPDATA']
    .flatMap((name) => process.env[name] ?? [])
    .flatMap((folder) => [
      join(folder, 'Google/Chrome/Application/chrome.exe'),
      join(folder, 'Microsoft/Edge/Application/msedge.exe'),
    ]),
];

/** Writes `<stem>-<size>.png` for each size, and answers with those paths. */
export async function screenshotsOf(address: string, stem: string, signal: AbortSignal): Promise<string[]> {
  const url = urlOf(address);
  const browser = findBrowser();
  await requirePage(url, signal);
  const shots = await Promise.allSettled(SIZES.map((size) => shoot(browser, url, size, `${stem}-${size}.png`, signal)));
  return shots.map((shot) => {
    if (shot.status === 'rejected') throw shot.reason;
    return shot.value;
  });
}

function urlOf(address: string): URL {
  const whole = /^(localhost|127\.0\.0\.1)\b/.test(address) ? `http://${address}` : address;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (url && ['http:', 'https:', 'file:'].includes(url.protocol)) return url;
  throw new Refusal(`"${address}" is not a page. Give a URL that starts with http://, https:// or file://.`);
}

function findBrowser(): string {
  const chosen = process.env.YAH_BROWSER;
  const browser = (chosen ? [chosen] : BROWSERS).map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (browser) return browser;
  throw new Refusal(
    chosen
      ? `YAH_BROWSER is ${chosen}, and there is no such program.`
      : 'There is no Chrome, Chromium or Edge here. Name one in YAH_BROWSER, or give screenshots with --image.',
  );
}

/** A browser would shoot its own error page, and GPT would be paid to critique that. */
async function requirePage(url: URL, signal: AbortSignal): Promise<void> {
  if (url.protocol === 'file:') {
    if (!existsSync(fileURLToPath(url))) throw new Refusal(`There is no file at ${url}.`);
    return;
  }
  const timeout = AbortSignal.timeout(PATIENCE_MS);
  const limits = AbortSignal.any([signal, timeout]);
  const reply = await fetch(url, { signal: limits, redirect: 'manual' }).catch((error: Error) => {
    signal.throwIfAborted();
    // Naming the timeout here keeps Node 20 from collecting it before it fires.
    const cause = messageOf(timeout.reason ?? error.cause ?? error) || 'no connection';
    throw new Refusal(`${url} did not answer (${cause}). Start the app, or give screenshots with --image.`);
  });
  await reply.body?.cancel();
  if (reply.status >= 400) throw new Refusal(`${url} answered ${reply.status}. To critique that page, use --image.`);
}

function shoot(browser: string, url: URL, size: string, path: string, signal: AbortSignal): Promise<string> {
  // A profile of its own: the user's cookies stay out, and an open browser does not take the command over.
  return withScratchFolder(async (profile) => {
    const flags = [
      '--headless',
      '--no-first-run',
      '--disable-background-networking',
      '--use-mock-keychain',
      '--hide-scrollbars',
      '--force-device-scale-factor=1',
      // Chrome does not start as root with its sandbox on.
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      `--user-data-dir=${profile}`,
      `--window-size=${size.replace('x', ',')}`,
      `--virtual-time-budget=${SETTLE_MS}`,
      `--screenshot=${path}`,
    ];
    const limits = { timeout: PATIENCE_MS, cancelSignal: signal };
    const { stderr, timedOut } = await execa(browser, [...flags, url.href], {
      ...limits,
      stdin: 'ignore',
      reject: false,
    });
    signal.throwIfAborted();
    if (existsSync(path)) return path;
    const cause = timedOut ? 'The page did not finish loading.' : stderr.split('\n').at(-1);
    throw new Refusal(`${browser} took no ${size} screenshot of ${url}. ${cause}`);
  });
}
