// The git commands that change nothing in their repository. The hook and the `git` wrapper go by the same lists.

export const ALWAYS_READS = `archive blame cat-file check-attr check-ignore cherry clone count-objects describe diff
  diff-files diff-index diff-tree for-each-ref grep help log ls-files ls-remote ls-tree merge-base name-rev range-diff
  rev-list rev-parse shortlog show show-branch show-ref status var version`.split(/\s+/);

/** Matches a command with its arguments. `grep -E` must read it as JavaScript does. */
export const READS = `^(${[
  `(${ALWAYS_READS.join('|')}|stash (list|show)|worktree list|reflog show|remote get-url|submodule status)( .*)?`,
  '(branch|tag|remote|reflog)( -[arv]+| -[0-9]+| --(all|remotes|verbose|show-current)| --(format|sort)=[^ ]+)*',
  '(branch|tag) (.* )?(-l|--list|--contains|--merged|--no-merged|--points-at)( .*)?',
  'config( -[^ ]+)* (get|list|-l|--list|--get[a-z-]*)( .*)?',
  '(config|symbolic-ref)( -q| --(local|global|bool|short|quiet))* [^ -][^ ]*',
].join('|')})$`;
