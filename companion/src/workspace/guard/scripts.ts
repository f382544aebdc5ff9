// The programs that stand first on a session's PATH. They are sh, which git brings to Windows too, because Node would
// add 40 ms to every git call.
import { singleQuoted as quote } from '../../base/text/shell.ts';
import { GIT_ALWAYS_READS, GIT_READS } from './checkout-writes.ts';
import { CHECKOUT_ADVICE, DENIAL_NAMES } from './denial.ts';

export interface ScriptFacts {
  /** The git that the wrapper stands in front of. */
  git: string;
  /** The config file that sends every push to the remote helper, and its position among GIT_CONFIG_KEY_<n>. */
  pushConfig: string;
  pushConfigIndex: number;
  /** The file in which forbidden pushes are listed for the driver. */
  refusals: string;
  protectedBranches: string[];
  /** Real paths, as are the next two. */
  clone: string;
  checkoutFolders: string[];
  /** The person's remotes that are folders on this machine. */
  remoteFolders: string[];
}

/** A shell function that succeeds for a path in one of `folders`, unless it is in the clone. */
const isInside = (name: string, folders: string[], clone: string) => `${name}() {
  case $1/ in ${quote(`${clone}/`)}*) return 1 ;; ${['""', ...folders.map((folder) => `${quote(`${folder}/`)}*`)].join(' | ')}) return 0 ;; esac
  return 1
}`;

/**
 * `git-remote-yah`, which git starts for every push in place of a transport (see gitremote-helpers(7)). Unlike a
 * pre-push hook it leaves the repository's own hooks alone, and `--no-verify` does not skip it.
 */
export function remoteHelperScript(facts: ScriptFacts): string {
  return `#!/bin/sh
git=${quote(facts.git)}
${isInside('is_persons', [...facts.checkoutFolders, ...facts.remoteFolders], facts.clone)}
unset CDPATH
path=\${2#file://}
case $path in '~/'*) path=$HOME/\${path#??} ;; esac
# Git Bash has -W, which spells the path as Windows does.
folder=$({ cd -- "$path" || cd -- "$path.git"; } && { pwd -PW || pwd -P; }) 2>/dev/null
case $folder:$path in :/* | :.*) folder=$path ;; esac

if [ -n "$folder" ] && ! is_persons "$folder"; then
  read -r _ && printf 'connect\\n\\n' && read -r _ service && echo || exit 1
  unset $("$git" rev-parse --local-env-vars)
  exec "$git" "\${service#git-}" "$folder"
fi

is_dry= in_batch=
while read -r request rest; do
  case $request in
  capabilities) printf 'push\\noption\\n\\n' ;;
  option) [ "$rest" != 'dry-run true' ] || is_dry=1; echo ok ;;
  list) echo ;;
  push)
    ref=\${rest##*:} in_batch=1 fault=
    name=\${ref#refs/heads/}
    case $rest in +*) fault="The push would overwrite commits on $name" ;; :*) fault="The push would delete $name" ;; esac
    case $name in ${['""', ...facts.protectedBranches.map(quote)].join(' | ')}) fault="$name is a protected branch" ;; esac
    [ -z "$fault" ] || [ -n "$is_dry" ] || echo "$fault" >> ${quote(facts.refusals)}
    echo "error $ref ${DENIAL_NAMES.push}: \${fault:+$fault. }A session does not push. Commit, and yah pushes the work."
    ;;
  *) [ -n "$in_batch" ] || exit 0; in_batch=; echo ;;
  esac
done
`;
}

/** Refuses to change the person's repository, and restores the guard's config where a script has cleared it. */
export function gitWrapperScript({ git, pushConfig, pushConfigIndex, refusals, ...facts }: ScriptFacts): string {
  return `#!/bin/sh
git=${quote(git)}
config=${quote(pushConfig)}
${isInside('is_persons', facts.checkoutFolders, facts.clone)}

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

case $command in
# Otherwise it would write the index of whatever repository it reads.
status) GIT_OPTIONAL_LOCKS=0 exec "$git" "$@" ;;
'' | ${GIT_ALWAYS_READS.join(' | ')}) exec "$git" "$@" ;;
send-pack | http-push)
  echo "git $command would get past the guard" | tee -a ${quote(refusals)} | sed 's/^/${DENIAL_NAMES.push}: /' >&2
  exit 1
  ;;
esac

# Prints the git folder and the working tree that the call's global options lead to.
locate() {
  left=$before
  for word; do
    shift
    [ $left -le 0 ] || set -- "$@" "$word"
    left=$((left - 1))
  done
  "$git" "$@" rev-parse --path-format=absolute --git-common-dir --show-toplevel 2>/dev/null
}
only_reads() { shift $before; printf '%s\\n' "$*" | head -n 1 | grep -Eq ${quote(GIT_READS)}; }
places=$(locate "$@")
newline='
'
for place in "\${places%%"$newline"*}" "\${places#*"$newline"}"; do
  if is_persons "$place" && ! only_reads "$@"; then
    printf '${DENIAL_NAMES.checkout}: %s %s.\\n' "$place" ${quote(CHECKOUT_ADVICE)} >&2
    exit 1
  fi
done

case $command in
remote | config)
  # These show where a push would go, and a project's tests expect its real address.
  [ "$GIT_CONFIG_COUNT $GIT_CONFIG_VALUE_${pushConfigIndex}" != "${pushConfigIndex + 1} $config" ] || GIT_CONFIG_COUNT=${pushConfigIndex}
  exec "$git" "$@"
  ;;
# A remote's pushurl, or the person's own pushInsteadOf, would lead past the helper.
push) export GIT_ALLOW_PROTOCOL=yah:file ;;
esac
exec "$git" -c "include.path=$config" "$@"
`;
}

/** gh finds the person's token in the system's keychain, whichever folder it is given for its settings. */
export function ghWrapperScript(gh: string): string {
  return `#!/bin/sh
case $1 in '' | -* | help | version) exec ${quote(gh)} "$@" ;; esac
[ -z "$GH_TOKEN$GITHUB_TOKEN" ] || exec ${quote(gh)} "$@"
echo 'yah guard: A session is not logged in to GitHub. yah opens and updates the pull request.' >&2
exit 4
`;
}
