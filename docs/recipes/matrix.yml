# Several GPUs, with one gate and one comment. Make the job `gate` the required check.
name: kernel benchmarks on every GPU
on: [pull_request, merge_group]

permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  measure:
    # A fork's code never reaches your GPUs. It then has no results, so the gate fails.
    if: github.event_name == 'merge_group' || github.event.pull_request.head.repo.full_name == github.repository
    strategy:
      fail-fast: false
      matrix:
        gpu: [mi300x, mi250, h100]
    runs-on: [self-hosted, "${{ matrix.gpu }}"]
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: OWNER/benchcompare@main
        with:
          command: pytest benchmarks/
          args: --machine ${{ matrix.gpu }} --budget 15m
          comment: never
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: { name: "leg-${{ matrix.gpu }}", path: benchcompare-report, overwrite: true }

  gate:
    needs: measure
    if: always() # A skipped job would count as passed.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with: { pattern: leg-*, path: legs }
      - name: Ask why any leg has no result
        run: gh run view "$GITHUB_RUN_ID" --repo "$GITHUB_REPOSITORY" --json jobs > jobs.json
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: OWNER/benchcompare@main
        with:
          combine: legs
          args: --expect mi300x,mi250,h100 --context jobs.json
