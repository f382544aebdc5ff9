// The rails' shell scripts. They are sh, which git brings to Windows too, because Node would add 40 ms to every git call.
import { singleQuoted as quote } from '../../base/text/shell.ts';
import { candidatePathspecs } from './never-commit.ts';
import { PAUSES_FILE } from './pauses.ts';
import { RAILS_FOLDER, refusalsPath } from './rails-folder.ts';

export interface ScriptPaths {
  folder: string;
  /** The git that the wrapper stands in front of. */
  git: string;
  /** git-hook.cjs */
  checker: string;
  /** The config file that turns the hooks on, and its position among the environment's GIT_CONFIG_KEY_<n>. */
  scope: string;
  scopeIndex: number;
}

/** Matches the `core.hooksPath` of these rails, and of any others that enclose them. */
export const NOT_RAILS = `!/${RAILS_FOLDER}/hooks$`;

/** One script serves every hook name: yah's check for that name, if any, then the repository's own hook. */
export function hookScript({ folder, git, checker }: ScriptPaths, neverCommit: string[]): string {
  return `#!/bin/sh
git=${quote(git)}
name=\${0##*[/\\\\]}
own=$("$git" config --type=path --get core.hooksPath ${quote(NOT_RAILS)}) || own=$("$git" rev-parse --git-common-dir)/hooks
own=$own/$name
# git puts its own folder first for a hook. The repository's hook gets the wrapper back.
[ ! -x "$own" ] || PATH=$(cd ${quote(`${folder}/bin`)} && pwd):$PATH

check() { ${quote(process.execPath)} ${quote(checker)} ${quote(folder)} "$name" "$@"; }
check_index() {
  [ ! -e ${quote(`${folder}/${PAUSES_FILE}`)} ] &&
    "$git" diff --cached --quiet -- ${candidatePathspecs(neverCommit).map(quote).join(' ')} || check
}

case $name in
pre-push)
  updates=$(cat)
  feed() { [ -z "$updates" ] || printf '%s\\n' "$updates"; }
  feed | check "$@" || exit 1
  [ -x "$own" ] || exit 0
  feed | "$own" "$@"
  ;;
pre-commit)
  check_index || exit 1
  [ -x "$own" ] || exit 0
  "$own" "$@" || exit
  # The repository's hook may have staged more.
  check_index
  ;;
*)
  # Only git commit sets this date. A merge, pick or revert starts from a clean index, and must not be cut short.
  [ "$name" != prepare-commit-msg ] || [ -z "$GIT_AUTHOR_DATE" ] || check_index || exit 1
  [ -x "$own" ] || exit 0
  exec "$own" "$@"
  ;;
esac
`;
}

/** Starts no process but git itself, unless the command is an alias or send-pack. */
export function wrapperScript({ folder, git, scope, scopeIndex }: ScriptPaths): string {
  return `#!/bin/sh
git=${quote(git)}
scope=${quote(scope)}

command= before=0 is_value=
for word; do
  if [ -n "$is_value" ]; then is_value=; else
    case $word in
    -c | -C | --git-dir | --work-tree | --namespace | --config-env | --attr-source) is_value=1 ;;
    -*) ;;
    *) command=$word; break ;;
    esac
  fi
  before=$((before + 1))
done

# Runs git with the call's global options and the rails, and with $query in place of its command.
ask() {
  left=$before
  for word; do
    shift
    [ $left -le 0 ] || set -- "$@" "$word"
    left=$((left - 1))
  done
  "$git" "$@" -c "include.path=$scope" $query 2>/dev/null
}

case $command in
config | rev-parse)
  # Hook installers ask these where the hooks are, and must be told the repository's own folder.
  [ "$GIT_CONFIG_COUNT $GIT_CONFIG_VALUE_${scopeIndex}" != "${scopeIndex + 1} $scope" ] || GIT_CONFIG_COUNT=${scopeIndex}
  case $GIT_CONFIG_PARAMETERS in */${RAILS_FOLDER}/*) unset GIT_CONFIG_PARAMETERS ;; esac
  exec "$git" "$@"
  ;;
'' | add | blame | branch | cat-file | check-ignore | checkout | clone | describe | diff* | fetch | for-each-ref | grep | \\
  hash-object | init | log | ls-* | merge-* | remote | reset | restore | rev-list | rm | show* | stash | status | switch | \\
  symbolic-ref | tag | update-* | worktree)
  exec "$git" "$@"
  ;;
send-pack | http-push)
  query='config --get yah.rails'
  ask "$@" >/dev/null || exec "$git" "$@"
  echo "git $command would get past the pre-push hook" | tee -a ${quote(refusalsPath(folder))} | sed 's/^/yah rails: /' >&2
  exit 1
  ;;
push) expansion=push ;;
commit | merge | pull | rebase) expansion= ;;
*)
  query="config --get alias.$command"
  expansion=$(ask "$@")
  ;;
esac

# The rails go last among the global options, so they outrank a hooks path given there or lost from the environment.
# A push's --no-verify becomes an empty hooks path, which skips the repository's hook and leaves yah's.
skips=
case $expansion in push | 'push '*)
  for word in $expansion "$@"; do
    case $word in
    --no-veri | --no-verif | --no-verify) skips=1 ;;
    -n | --dry-run) export YAH_DRY_PUSH=1 ;;
    esac
  done
  ;;
esac
for word; do
  shift
  if [ $before -eq 0 ]; then
    [ -z "$skips" ] || set -- "$@" -c core.hooksPath=/dev/null
    set -- "$@" -c "include.path=$scope"
  elif [ $before -lt 0 ] && [ -n "$skips" ]; then
    case $word in --no-veri | --no-verif | --no-verify) continue ;; esac
  fi
  set -- "$@" "$word"
  # An alias may hold the flag, and the later one counts.
  [ $before -ne 0 ] || [ -z "$skips" ] || set -- "$@" --verify
  before=$((before - 1))
done
exec "$git" "$@"
`;
}
