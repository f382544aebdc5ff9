import { isDoc, isSample, isTest, isTestCase } from '../../areas.ts';
import type { FileKind } from './record.ts';

const CODE = new RegExp(
  `\\.(${`[cm]?[jt]sx? vue svelte astro py[ix]? go rs java kt scala groovy clj[sc]? rb rake erb php cs razor fs vb swift
  mm? exs? heex erl dart [ch] cc [ch]pp cxx cu zig nim lua pl pm r jl hs mli? elm gleam sol sh bash zsh ps1 sql prisma
  proto graphql tf nix s?css sass less hh hxx inl ipp cuh cshtml hrl R rkt scm lisp el vim tcl cr pas f90 f95 asm
  s?v vhdl? gd qml wgsl glsl hlsl metal`
    .split(/\s+/)
    .join('|')})$`,
);
const SETTINGS =
  /\.(jsonc?|ya?ml|toml|ini|cfg|conf|xml|html|properties|gradle|kts|\w+proj|cmake|mk|mod|txt|hbs|j2|twig|jinja2?|ejs|haml|slim|liquid|tmpl|tpl|xaml)$/;
const BARE_NAME = /(^|\/)[^./]+$|(^|\/)\.\w+(rc|ignore|config)$/;
/** Settings that are written as programs, such as `.prettierrc.js`, `vite.config.ts` and `noxfile.py`. */
const SETTINGS_IN_CODE =
  /(^|\/)\.[^/]+$|^(?!(.*\/)?(src|lib|app)\/).*\.conf(ig)?\.[cm]?[jt]s$|(^|\/)(gulp|grunt|nox|danger)file\.\w+$/i;
/** A Python package's own tools for testing, such as `django/test/client.py`, which no runner collects. */
const PYTHON_TEST_TOOLS = /^(?!tests?\/|testing\/)\w+\/test(ing)?\/(?!conftest)\w+\.py$/;
const LOCKFILE = /[-.]lock\.(json|yaml)$/;
const BUILT = /(^|\/)dist\/|\.min\.\w+$|\.pb\.go$|[._]gen\.\w+$/;
const BESIDE_THE_PRODUCT =
  /(^|\/)(docs?|documentation|www|website|examples?|samples|playgrounds?|bench(es|marks?)?|testFixtures|\.github)\//;
const TEST_PROJECT = /(^|\/)(tests?-[\w-]+|[\w-]+-tests?|__tests?[\w-]+__)\/|(^|\/)tests?\.rs$|\.test-d\.ts$/;
const JVM_SOURCES = /^(.*?src\/main\/)(java|kotlin|scala|groovy)\//;

export function kindOf(path: string): FileKind {
  // Below src/main/java the folders are package names: `test` or `build` there proves nothing.
  const place = JVM_SOURCES.exec(path)?.[1] ?? path;
  if (isSample(place) || BUILT.test(place) || LOCKFILE.test(path)) return 'asset';
  const isAmongTests = (isTest(place) && !PYTHON_TEST_TOOLS.test(place)) || TEST_PROJECT.test(place);
  if (CODE.test(path)) {
    if (isTestCase(place)) return 'test';
    if (BESIDE_THE_PRODUCT.test(place)) return 'aside';
    if (isAmongTests) return 'test';
    return SETTINGS_IN_CODE.test(path) ? 'config' : 'source';
  }
  if (isAmongTests) return 'asset';
  if (isDoc(path) || path.endsWith('.md')) return 'doc';
  return SETTINGS.test(path) || BARE_NAME.test(path) ? 'config' : 'asset';
}

const ACCESSORY =
  /\.(s?css|sass|less|sh|bash|ps1|rake|erb|d\.ts)$|(^|\/)([Mm]igrations|db\/migrate|translations|third-?party|\.yarn)\/|(^|\/)(locales?|lang|i18n)\/[a-z]{2}([-_]\w+)?[./]/;

/** Styles, scripts, declarations, past migrations and translations match a task as well as programs do, and change less often. */
export const isAccessory = (path: string) => ACCESSORY.test(path);

const NAMELESS = /^(index|mod|lib|main|__init__|tests?|page|route)$/;

/** What people call a file: its name without extensions, or its folder's when that says nothing. */
export function nameOf(path: string): string {
  const folders = path.split('/');
  const name = folders.pop()?.replace(/^\./, '').split('.')[0] ?? '';
  if (!NAMELESS.test(name)) return name;
  return folders.findLast((folder) => folder !== 'src' && folder !== '__tests__') ?? name;
}

/** The name of what a test tests: `cart` for `test_cart` and `Cart` for `CartTests`. */
export function subjectOf(name: string): string {
  return name.replace(/^test[_-]|^Test(?=[A-Z])|[_-](test|spec)s?$|(?<=.)((Integration)?Tests?|IT|Spec)$/g, '');
}
