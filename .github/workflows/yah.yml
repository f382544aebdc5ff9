# Draws the phase maps and lands stacked pull requests. The rules are in .github/yah.yml.
# Run `yah init` again after you add or rename a CI workflow.
name: yah

# Each event is only a wake-up: the job runs no code from a pull request and reads everything afresh.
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
  issue_comment:
    types: [created]

permissions: {}

jobs:
  # The merge rules know this job by its name, so that they never wait for themselves.
  rails:
    # Each job is billed a whole minute, so none starts for an event that cannot matter. In the order of the clauses:
    # - a pending status
    # - a finished phase whose verdict is still to come
    # - a hosted build's account of its spending
    # - a local run's account of its spending
    # - a status of a commit that has landed
    # - outside CI on the default branch
    # - a workflow that ran for no pull request
    # - a fork, which never merges
    # - a comment that is neither a request nor yah's reply to one
    # - a comment that is not on a phase's pull request
    # - a label that is not yah's
    # - an App's edit or push, such as yah's own. After GITHUB_TOKEN's push, this is the run that a person approves
    # - a pull request that yah has nothing to do with, until it closes: another may stand on it
    if: >-
      !(github.event.state == 'pending')
      && !(github.event.context == 'yah/phase' && endsWith(github.event.description, 'The judge is next.'))
      && !(startsWith(github.event.context, 'yah/build/'))
      && !(startsWith(github.event.context, 'yah/local-run/'))
      && !(contains(github.event.branches.*.name, github.event.repository.default_branch))
      && !(github.event.check_suite && github.event.check_suite.head_branch == github.event.repository.default_branch)
      && !(contains(fromJSON('["push","schedule","merge_group"]'), github.event.workflow_run.event) && toJSON(github.event.workflow_run.pull_requests) == '[]')
      && !((github.event.pull_request.head.repo.full_name || github.event.workflow_run.head_repository.full_name || github.repository) != github.repository)
      && !(github.event.comment
        && !startsWith(github.event.comment.body, '/yah')
        && !startsWith(github.event.comment.body, '<!-- yah:reply'))
      && !(github.event.issue && !contains(github.event.issue.body, 'yah:phase'))
      && !(github.event.label.name && !startsWith(github.event.label.name, 'yah:'))
      && !(github.event.sender.type == 'Bot'
        && github.event.sender.login != 'github-actions[bot]'
        && contains(fromJSON('["edited","synchronize"]'), github.event.action))
      && !(github.event.pull_request.base.ref
        && github.event.pull_request.base.ref == github.event.repository.default_branch
        && !contains(github.event.pull_request.body, 'yah:')
        && !contains(join(github.event.pull_request.labels.*.name), 'yah:')
        && !github.event.label
        && !github.event.changes.base
        && github.event.action != 'closed')
    # Dispatched runs take turns, so that yah's requests for another look do not multiply. No other run shares a group,
    # because a cancelled one would stay on the pull request as a failed check.
    concurrency: yah-${{ github.event_name == 'workflow_dispatch' && 'again' || github.run_id }}
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      actions: write # read workflow runs; dispatch itself and `after_merge`
      checks: read # read check runs
      contents: write # merge, and delete the merged branch
      pull-requests: write # draw the map, comment and retarget
      statuses: write # read them, and repeat yah's own after a restack if they are required
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./
