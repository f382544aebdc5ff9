# yaml-language-server: $schema=../docs/yah.schema.json
# yah's rules for this repository. They are read from the default branch, so a branch cannot loosen them.

auto_merge: true
# With no `authors`, a pull request merges only once a maintainer labels it yah:auto-merge.
authors: []

# The workflow runs this repository's own Action, so a change to it is a change to the rules.
sensitive: [action.yml, action/**, .ci/**]

commands:
  setup: npm ci
  lint: npm run lint
  typecheck: npm run typecheck
  test: npm test
