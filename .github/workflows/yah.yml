# Draws the phase maps and lands stacked pull requests. The rules are in .github/yah.yml.
# Run `yah init` again after you add or rename a CI workflow.
name: yah

# Each event is only a wake-up: the job runs no code from a pull request and reads everything afresh.
# It has no concurrency group, because a cancelled run would stay on the pull request as a failed check.
on: # zizmor: ignore[dangerous-triggers]
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, ready_for_review, converted_to_draft, closed]
  pull_request_review:
    types: [submitted, dismissed]
  workflow_run:
    workflows: ["CI"]
    types: [completed]
  status:
  check_suite:
    types: [completed]
  workflow_dispatch:
    inputs:
      attempt:
        description: Set by yah when it asks for another look. Leave it as it is.
        type: string
        default: "0"
  schedule:
    - cron: "23 5 * * *"

permissions: {}

jobs:
  # The merge rules know this job by its name, so that they never wait for themselves.
  rails:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      actions: write # read workflow runs; dispatch itself and `after_merge`
      checks: read # read check runs
      contents: write # merge, and delete the merged branch
      pull-requests: write # draw the map, comment and retarget
      statuses: read # read yah/phase, yah/judge and outside CI
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./
