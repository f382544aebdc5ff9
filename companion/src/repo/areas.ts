import picomatch from 'picomatch';
import type { Policy } from '../../../action/src/rails/policy.ts';

export type Area = keyof Policy['areas'];

const TEST_FOLDER = /(^|\/)(tests?|testing|specs?|__tests?__|e2e|testdata|__mocks__|[\w.]+\.Tests?|src\/\w+Test)\//;
/** Where folders are the names of modules, `lib/rack/test/` and `src/main/java/acme/test/` hold code that ships. */
const SHIPPED_MODULE =
  /(?<=(^|\/)src\/main\/(java|kotlin|scala|groovy)\/).*|(?<=(^|\/)(lib|src)\/([^/]+\/)+)(test|testing|spec)\/(?=.*\.(rb|ex|dart|lua|pm|py|php)$)/;
const TEST_FILE =
  /[._-](test|spec)\.\w+$|(^|\/)(test_[^/]*|tests?|conftest)\.py$|(Tests?|IT|Spec)\.(java|kt|groovy|scala|cs|fs|php)$/;
/** Such as a `test.js` or `test-cart.sh` at the top, and the names of runners that take no file by its path. */
const OTHER_TEST = /^tests?([._-][^/]*)?\.([cm]?[jt]s|sh|rb|c|cpp|lua|php)$|\.(bats|feature|cy\.[jt]sx?)$|^Tests\//;
const SAMPLE_FOLDER = /(^|\/)(_*fixtures?_*|testdata|test[-_]data|__snapshots__|node_modules|vendor|third_party)\//;
const PROSE = /\.(md|mdx|markdown|rst|adoc|asciidoc)$/i;
const ABOUT_FILE =
  /(^|\/)(readme|licen[cs]e(-\w+)?|copying|notice|authors|contributors|contributing|change(log|s)|agents|claude)(\.(md|rst|txt))?$/i;
/** Files that are only named like a README or a changelog, such as `bin/changelog` or `prompts/agents.md`. */
const NOT_ABOUT = /\/(?!readme|licen[cs]e)[a-z][^/]*$/;
const DOC_ASSET =
  /(^|\/)(docs?|documentation)\/(?!.*(requirements|constraints|CMakeLists)).*\.(txt|png|jpe?g|gif|svg|webp|pdf)$/i;
const BUILT_IN = /(^|\/)(src|templates?|prompts?)\//;

/** Tests, and what only they use. */
export function isTest(path: string): boolean {
  return (
    TEST_FILE.test(path) ||
    OTHER_TEST.test(path) ||
    (TEST_FOLDER.test(path) && TEST_FOLDER.test(path.replace(SHIPPED_MODULE, '')))
  );
}

/** Named as a runner would find it, unlike the support files beside it. */
export function isTestCase(path: string): boolean {
  return TEST_FILE.test(path) && !path.endsWith('conftest.py');
}

/** Fixtures and vendored code, whose manifests describe no package of the repository. */
export function isSample(path: string): boolean {
  return SAMPLE_FOLDER.test(path);
}

/** A README, a licence or the like. */
export function isAboutFile(path: string): boolean {
  return ABOUT_FILE.test(path) && !NOT_ABOUT.test(path);
}

/** Prose for people. Markdown among tests or sources is input to a program, so it does not count. */
export function isDoc(path: string): boolean {
  if (isSample(path)) return false;
  if (isAboutFile(path) || DOC_ASSET.test(path)) return true;
  return (
    PROSE.test(path) && !/(^|\/)(tests?|__tests__)\//.test(path) && (!BUILT_IN.test(path) || /(^|\/)docs?\//.test(path))
  );
}

/** Matches whole words of a path, so `auth` finds `requireAuth.ts` and `auth_token.py` but not `author.ts`. */
function words(choices: string): (path: string) => boolean {
  const pattern = new RegExp(`(^|[^a-z])(${choices})([^a-z]|$)`);
  return (path) => pattern.test(path.replace(/([a-z\d])([A-Z])|([A-Z]{2})([A-Z][a-z])/g, '$1$3-$2$4').toLowerCase());
}

const matches = (pattern: RegExp) => (path: string) => pattern.test(path);
const securityWord = words(
  'o?auth[nz]?|authenticat\\w+|authori[sz]\\w+|login|permissions?|rbac|acl|secrets?|credentials?|passwords?|jwt|csrf|crypto|security',
);

const DEFAULT_AREAS: Record<Area, (path: string) => boolean> = {
  frontend: matches(/\.([jt]sx|vue|svelte|astro|css|scss|less|html)$|(^|\/)(frontend|components|pages|ui|web)\//),
  backend: matches(/(^|\/)(backend|server|api|controllers?|handlers?|routes?|services?|middlewares?)[/.]/),
  database: matches(/\.(sql|prisma)$|(^|\/)(migrations?|migrate|alembic|db|database)\//i),
  security: (path) => securityWord(path) || /(^|\/)\.env(\.[^/]*)?$|\.(pem|key|p12)$/.test(path),
  infra: matches(
    /(^|\/)(\.github|\.circleci|\.ci|infra|terraform|k8s|helm|deploy)\/|(^|\/)(Dockerfile|Jenkinsfile|(docker-)?compose\.ya?ml$|\.gitlab-ci)|\.tf$/,
  ),
  test: isTest,
};

/** The areas that a path belongs to. The policy's globs for an area replace its default. */
export function areasOf({ areas }: Pick<Policy, 'areas'>): (path: string) => Area[] {
  const tests = (Object.keys(DEFAULT_AREAS) as Area[]).map((area) => {
    const globs = areas[area];
    return { area, holds: globs ? picomatch(globs, { dot: true }) : DEFAULT_AREAS[area] };
  });
  return (path) => tests.filter(({ holds }) => holds(path)).map(({ area }) => area);
}
