import { nameOf } from '../paths.ts';

const MANIFEST =
  /^(package\.json|pnpm-workspace\.yaml|lerna\.json|deno\.jsonc?|Cargo\.toml|pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile|go\.(mod|work)|pom\.xml|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|.*\.(gradle|gradle\.kts|versions\.toml|gemspec|slnx?|[cf]sproj|vbproj))$/;
const TOOL_SETTINGS =
  /^((tox|\.?pytest|\.?mypy)\.(ini|toml)|(GNUm|[Mm])akefile|\.?[Jj]ustfile|Taskfile\.ya?ml|Rakefile|[tj]sconfig.*\.json)$/;
const LOCKFILE = /^(.*\.lockb?|.*[-.]lock\.(json|yaml)|npm-shrinkwrap\.json|go\.(work\.)?sum|gradle\.lockfile)$/;
const CI =
  /^(\.github\/workflows\/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.circleci\/config\.yml|\.buildkite\/.+|Jenkinsfile|(azure|bitbucket)-pipelines\.yml|\.travis\.yml)$/;

/** Declares a package or its dependencies. */
export const isManifest = (path: string) => MANIFEST.test(nameOf(path));

/** The only files whose content the map reads. */
export const shapesMap = (path: string) => isManifest(path) || TOOL_SETTINGS.test(nameOf(path));

export const isLockfile = (path: string) => LOCKFILE.test(nameOf(path));

export const isCi = (path: string) => CI.test(path);
