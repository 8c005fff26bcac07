# Pull requests from forks, part 1: measure and gate, with a read-only token.
# This runs the fork's code, so use a runner that is thrown away after each job.
name: kernel benchmarks
on: pull_request

permissions:
  contents: read

jobs:
  compare:
    runs-on: ${{ vars.DISPOSABLE_GPU_RUNNER }}
    steps:
      - uses: actions/checkout@v4
        with: { path: head, fetch-depth: 2, persist-credentials: false }
      # Head is the pull request merged into its target, so base is that merge's first parent.
      - run: git -C head worktree add --detach ../base HEAD^1

      - uses: OWNER/benchcompare@main
        with:
          base-command: cd base && ./bench --filter "$BENCHCOMPARE_FILTER" --out "$BENCHCOMPARE_OUT"
          head-command: cd head && ./bench --filter "$BENCHCOMPARE_FILTER" --out "$BENCHCOMPARE_OUT"
          args: --budget 15m
          comment: never

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: benchcompare-report, path: benchcompare-report }
