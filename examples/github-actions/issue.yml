# Takes an issue with the label `conductor` to a pull request.
# Copy it to .github/workflows/, and replace YOUR LOGIN in both places. See docs/ci.md.
name: Issue

# Both events check out the default branch, so no pull request supplies the policy.
on:
  issues:
    types: [labeled]
  issue_comment:
    types: [created]

permissions: {}

jobs:
  run:
    # This picks the label. Its logins only spare a runner: PEOPLE, below, is what conductor obeys.
    if: >-
      contains(fromJSON('["YOUR LOGIN"]'), github.event.sender.login) &&
      !github.event.issue.pull_request &&
      (github.event.label.name == 'conductor' || startsWith(github.event.comment.body, '/conductor '))
    runs-on: ubuntu-24.04
    environment: conductor # holds the two secrets, for the default branch alone
    concurrency: conductor-issue-${{ github.event.issue.number }}
    permissions:
      contents: write # the branch, and the ref that keeps the run
      issues: write # the comment that says how the run stands
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false

      # Add whatever your set-up and tests need, and the other CLIs of your panels.
      - name: Install conductor, Claude Code and the sandbox
        run: |
          go install github.com/conductor/conductor/cmd/conductor@latest # pin this
          npm install --global @anthropic-ai/claude-code@2.1.358
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu 24.04 denies bubblewrap its namespaces, and conductor then refuses to start.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      # With exec, a cancelled job's signal reaches conductor, which saves the run.
      - name: Start or steer the run
        run: exec conductor ci --people "$PEOPLE" >>"$GITHUB_STEP_SUMMARY"
        env:
          PEOPLE: YOUR LOGIN # with commas between several
          GITHUB_TOKEN: ${{ github.token }}
          CONDUCTOR_HOME: ${{ runner.temp }}/conductor
          CONDUCTOR_CI_KEY: ${{ secrets.CONDUCTOR_CI_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
