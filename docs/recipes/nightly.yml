# Nightly, with perfxpert's own gates: a weighted geomean of 1.20, and no speedup down by 10%.
# Base is the published baseline in the repository. Its times are old, so only speedups are gated.
# Each night also joins a store, in which `trends` looks for lasting slowdowns.
name: nightly kernel benchmarks
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  nightly:
    runs-on: [self-hosted]
    steps:
      - uses: actions/checkout@v4
      - run: ./bench --out results.json

      - uses: OWNER/benchcompare@main
        with:
          base: benchmarks/baseline/mi300x_baseline.json
          head: results.json
          args: --min-geomean 1.20 --max-speedup-drop 10% --allow regressed,suspect

      # A cache can be evicted. For a history that lasts, keep the store in a branch or a bucket.
      - uses: actions/cache/restore@v4
        if: ${{ !cancelled() }}
        with:
          path: store
          key: store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: store-
      - name: Record, and look for steps
        if: ${{ !cancelled() }}
        run: |
          PATH="$RUNNER_TEMP/benchcompare-venv/bin:$PATH"  # where the action installed it
          benchcompare record results.json --to store --machine mi300x
          benchcompare trends store --fail-on-recent 7 -o benchcompare-report/trends.html
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: store
          key: store-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: benchcompare-report, path: benchcompare-report }
