import picomatch from 'picomatch';
import type { Policy } from '../../../../action/src/rails/policy.ts';
import { someOf } from '../../base/text/wording.ts';
import { areasOf, isSample, isTest } from '../areas.ts';
import { isCi, isLockfile, isManifest } from '../map/manifest-names.ts';
import type { Package } from '../map/map.ts';

export const TIERS = ['docs', 'standard', 'broad', 'critical'] as const;
export type RiskTier = (typeof TIERS)[number];

export interface Risk {
  tier: RiskTier;
  reason: string;
}

export type RiskPolicy = Pick<Policy, 'areas' | 'sensitive'>;

const SCHEMA =
  /(^|\/)(migrations?|migrate|alembic|changelog\/db|db\/changelog)\/|(^|[/._-])schema\.(sql|rb|graphql|gql)$|(^|\/)(db|database|schema)\/(.*\.sql|schema\.\w+)$|\.prisma$/i;
const RULES = /^\.github\/(yah\.yml$|actions\/)|^\.ci\/|(^|\/)CODEOWNERS$/;
const MANY_PACKAGES = 3;
const SHARED_BY = 2;

export function isSensitive({ sensitive }: RiskPolicy): (path: string) => boolean {
  return picomatch(sensitive, { dot: true });
}

/** `code` is the changed paths that are not documentation; `users` counts the packages that use a changed one. */
export function assessRisk(
  code: string[],
  changed: { name: Package['name']; users: number }[],
  policy: RiskPolicy,
): Risk {
  if (code.length === 0) return { tier: 'docs', reason: 'documentation only' };
  const areas = areasOf(policy);
  const real = code.filter((path) => !isSample(path));
  const shipped = real.filter((path) => !isTest(path));
  const inArea = (area: keyof Policy['areas']) =>
    (policy.areas[area] ? code : shipped).filter((path) => areas(path).includes(area));

  const critical: [string, string[]][] = [
    ['sensitive paths', code.filter(isSensitive(policy))],
    ['auth, permissions or secrets', inArea('security')],
    ['migrations or schema', policy.areas.database ? inArea('database') : shipped.filter((path) => SCHEMA.test(path))],
    ['CI or merge rules', code.filter((path) => isCi(path) || RULES.test(path))],
    ['lockfiles', shipped.filter(isLockfile)],
  ];
  const found = critical.filter(([, paths]) => paths.length > 0);
  if (found.length > 0) {
    return { tier: 'critical', reason: found.map(([what, paths]) => `${what}: ${someOf(paths)}`).join('; ') };
  }

  const broad = (reason: string): Risk => ({ tier: 'broad', reason });
  const manifests = real.filter(isManifest);
  const shared = changed.filter(({ users }) => users >= SHARED_BY);
  // A file can be in two areas, so layers are told apart by each file's first.
  const layers = [...new Set(shipped.flatMap((path) => areas(path).slice(0, 1)))].filter((area) => area !== 'infra');
  if (manifests.length > 0) return broad(`dependencies or build: ${someOf(manifests)}`);
  if (changed.length >= MANY_PACKAGES) return broad(`${changed.length} packages changed`);
  if (shared.length > 0)
    return broad(`shared package: ${someOf(shared.map(({ name, users }) => `${name} (used by ${users})`))}`);
  if (layers.length > 1) return broad(`crosses layers: ${layers.sort().join(', ')}`);
  return {
    tier: 'standard',
    reason: changed.length > 0 ? `ordinary code in ${someOf(changed.map(({ name }) => name))}` : 'ordinary code',
  };
}
