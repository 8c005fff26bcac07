# Pull requests from forks, part 1: measure and gate, with a read-only token.
# This runs the fork's code, so use a runner that is thrown away after each job.
name: kernel benchmarks
on: [pull_request, merge_group]

permissions:
  contents: read

jobs:
  compare:
    runs-on: ${{ vars.DISPOSABLE_GPU_RUNNER }}
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: OWNER/benchcompare@main
        with:
          command: pytest benchmarks/
          args: --budget 15m
          comment: never
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: { name: benchcompare-report, path: benchcompare-report }
