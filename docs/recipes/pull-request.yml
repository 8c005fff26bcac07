# Gate pull requests from branches of this repository, and the merge queue.
name: kernel benchmarks
on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: benchmarks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    # A stranger's code never reaches your GPU. A skipped job would count as passed, so it fails.
    runs-on: ${{ github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository && 'ubuntu-latest' || 'self-hosted' }}
    steps:
      - if: github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository
        run: echo "::error::A fork is not measured. Review it, then push it to a branch here." && exit 1

      - uses: actions/checkout@v7
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: OWNER/benchcompare@main
        with:
          command: pytest benchmarks/
          args: --budget 15m
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: { name: benchcompare-report, path: benchcompare-report }
