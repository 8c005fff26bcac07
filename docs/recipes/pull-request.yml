# Pull requests from branches of this repository.
# Base is checked out and measured in the same job as head, because machines drift.
name: kernel benchmarks
on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: benchmarks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    # Never run a stranger's code on your own GPU.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted]
    steps:
      - uses: actions/checkout@v4
        with: { path: head, fetch-depth: 2, persist-credentials: false }
      # Head is the pull request merged into its target, so base is that merge's first parent.
      - run: rm -rf base && git -C head worktree add --force --detach ../base HEAD^1

      - uses: OWNER/benchcompare@main
        with:
          base-command: cd base && ./bench --filter "$BENCHCOMPARE_FILTER" --out "$BENCHCOMPARE_OUT"
          head-command: cd head && ./bench --filter "$BENCHCOMPARE_FILTER" --out "$BENCHCOMPARE_OUT"
          args: --budget 15m --restart

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: benchcompare-report, path: benchcompare-report }
