name: yah
description: Land stacked pull requests bottom-up, behind gates that fail closed, with a map of the stack on each one.
branding:
  icon: map-pin
  color: purple

inputs:
  token:
    description: >-
      The token that reads, merges and comments. A GitHub App's token also starts CI after a restack, starts push
      workflows and can use a merge queue.
    default: ${{ github.token }}
  dry-run:
    description: Write nothing, and report what a real run would do.
    default: "false"

outputs:
  merged:
    description: The numbers of the pull requests that merged, as a JSON array, in order.
  retargeted:
    description: The numbers of the pull requests whose base changed, as a JSON array.
  restacked:
    description: The numbers of the pull requests that got a commit from the Action, as a JSON array.
  held:
    description: The pull requests that did not merge, as a JSON array of { number, gate, kind, reason, clears }.

runs:
  using: node24
  main: action/dist/main.mjs
