# Checks conductor's policy on every pull request, with no model and no secret.
# Copy it to .github/workflows/. See docs/ci.md.
name: Policy

# No path filter: prompts, imports and CLAUDE.md are part of a policy too.
on: pull_request

permissions:
  contents: read

jobs:
  policy:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      # HEAD is the pull request merged into its base, so HEAD^1 is the base.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false

      - name: Install conductor
        run: go install github.com/conductor/conductor/cmd/conductor@latest # pin this

      - name: Format
        run: conductor fmt --check

      - name: Validate
        if: ${{ !cancelled() }}
        run: conductor validate

      - name: Test
        if: ${{ !cancelled() && hashFiles('**/*.test.hcl') != '' }}
        run: conductor test

      - name: Show what changes, and fail if anything is weaker
        if: ${{ !cancelled() }}
        run: conductor diff 'HEAD^1' --format markdown >>"$GITHUB_STEP_SUMMARY"
