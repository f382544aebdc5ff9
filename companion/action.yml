name: yah companion
description: Run one step of yah's judge or build workflow. `yah init --judge --build` writes both.

inputs:
  step:
    description: pick, judge or post in the judge workflow; plan, build, keep or next in the build workflow.
    required: true
  subject:
    description: >-
      For pick, a commit or a pull request's number. For judge and post, pick's result. For plan, the phases to try
      again. For build, the phase.
  verdict:
    description: For post, judge's result.
  token:
    description: >-
      For plan, build and keep, a personal access token, because GITHUB_TOKEN's pushes and pull requests start no CI.
      The other steps use the job's own.
    default: ${{ github.token }}
  app-client-id:
    description: For plan, build and keep, the GitHub App to work as, in place of a personal access token.
  app-key:
    description: That App's private key. The step needs the key and not a token, since it works for more than an hour.
  claude-code-oauth-token:
    description: A subscription's token, from `claude setup-token`. judge, plan and build need this or the key.
  anthropic-api-key:
    description: An API key, used when there is no subscription's token.
  config:
    description: Settings as in yah's config.json, as a JSON object.
  claude-version:
    description: The version of Claude Code to install on a runner that has none.
    default: 2.1.358

outputs:
  result:
    description: What the next job needs, as JSON. Empty when there is nothing for it to do.
    value: ${{ steps.yah.outputs.result }}

runs:
  using: composite
  steps:
    # A step of its own, so that no install script sees a secret.
    - if: inputs.step == 'judge' || inputs.step == 'build'
      shell: bash
      env:
        VERSION: ${{ inputs.claude-version }}
      run: command -v claude || npm install --global --prefix "$RUNNER_TEMP/claude" "@anthropic-ai/claude-code@$VERSION"
    - id: yah
      shell: bash
      env:
        YAH_STEP: ${{ inputs.step }}
        YAH_SUBJECT: ${{ inputs.subject }}
        YAH_VERDICT: ${{ inputs.verdict }}
        YAH_SETTINGS: ${{ inputs.config }}
        GH_TOKEN: ${{ inputs.token }}
        YAH_APP_CLIENT_ID: ${{ inputs.app-client-id }}
        YAH_APP_KEY: ${{ inputs.app-key }}
        CLAUDE_CODE_OAUTH_TOKEN: ${{ inputs.claude-code-oauth-token }}
        ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
      # With exec, the signal that cancels the job reaches yah.
      run: PATH="$PATH:$RUNNER_TEMP/claude/bin" exec node "$GITHUB_ACTION_PATH/../plugin/dist/yah.cjs" hosted "$YAH_STEP"
