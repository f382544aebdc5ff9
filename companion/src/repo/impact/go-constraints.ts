// Which platform and tags bring a Go file into a build.
import { stemOf } from '../paths.ts';

export interface GoBuild {
  os: string;
  arch: string;
  tags: string[];
}

const UNIX = 'linux darwin freebsd netbsd openbsd dragonfly solaris illumos aix android ios'.split(' ');
const LINUX_ARCHES = 'amd64 arm64 386 arm loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64 s390x'.split(' ');
/** Those that build with no C compiler. */
const PORTS = [
  ...LINUX_ARCHES.map((arch) => ({ os: 'linux', arch })),
  ...['darwin', 'windows'].flatMap((os) => ['amd64', 'arm64'].map((arch) => ({ os, arch }))),
  ...'freebsd netbsd openbsd dragonfly solaris illumos plan9'.split(' ').map((os) => ({ os, arch: 'amd64' })),
  ...['js', 'wasip1'].map((os) => ({ os, arch: 'wasm' })),
  { os: 'aix', arch: 'ppc64' },
];
const PLATFORM_WORDS = new Set([...UNIX, 'zos', ...PORTS.flatMap(({ os, arch }) => [os, arch])]);
/** The toolchain sets these, or by custom they mark a file that is never built with its package. */
const NOT_FOR_TAGS = /^(unix|cgo|gc|gccgo|race|[am]san|ignore|tools)$|\./;
const GO_NAMES: Record<string, string> = { win32: 'windows', x64: 'amd64', ia32: '386' };

export const HOST = {
  os: GO_NAMES[process.platform] ?? process.platform,
  arch: GO_NAMES[process.arch] ?? process.arch,
};

/** The nearest build that has the file. Undefined when a plain build has it, or none that can be made here. */
export function buildNeededBy(path: string, text: string, host = HOST): GoBuild | undefined {
  const head = text.split(/^package\b/m, 1).join();
  const written = head.match(/^\/\/go:build (.*)/m)?.[1] ?? 'gc';
  const [last, before] = stemOf(path)
    .replace(/_test$/, '')
    .split('_')
    .slice(1)
    .reverse();
  const suffixes = PLATFORM_WORDS.has(last ?? '')
    ? [last, ...(PORTS.some(({ os, arch }) => os === before && arch === last) ? [before] : [])]
    : [];
  const constraint = [`(${written})`, ...suffixes].join('&&');
  const tags = [...new Set(written.match(/(?<![!\w.])[\w.]+/g))].filter(
    (word) => !PLATFORM_WORDS.has(word) && !NOT_FOR_TAGS.test(word),
  );
  const platforms = /^(import)?\s*"C"/m.test(text) ? [host] : [host, ...PORTS];
  const builds = platforms.flatMap((platform) => [[], tags].map((each) => ({ ...platform, tags: each })));
  const found = builds.find(({ os, arch, tags }) =>
    holds(
      constraint,
      (word) =>
        [os, arch, 'gc', ...tags].includes(word) ||
        word.startsWith('go1.') ||
        (word === 'unix' && UNIX.includes(os)) ||
        (word === 'cgo' && os === host.os && arch === host.arch),
    ),
  );
  return found === builds[0] ? undefined : found;
}

function holds(constraint: string, isSet: (word: string) => boolean): boolean {
  const flat = (text: string) => text.split('||').some((all) => all.split('&&').every((each) => /^(1|!0)$/.test(each)));
  const reduced = (text: string): string => {
    const next = text.replace(/\(([^()]*)\)/g, (_, inner: string) => (flat(inner) ? '1' : '0'));
    return next === text ? text : reduced(next);
  };
  return flat(reduced(constraint.replace(/[\w.]+/g, (word) => (isSet(word) ? '1' : '0')).replace(/\s/g, '')));
}
