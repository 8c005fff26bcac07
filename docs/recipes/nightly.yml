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
      - uses: actions/checkout@v7
      # Each suite's driver writes a file of its own.
      - run: |
          python3 tests/benchmarks/drive_tritonbench.py --suite-root benchmarks/tritonbench-rocm
          python3 tests/benchmarks/drive_kernelbench.py --suite-root benchmarks/kernelbench-rocm --level level1

      - uses: OWNER/benchcompare@main
        with:
          base: benchmarks/baseline/mi300x_baseline.json
          head: |
            benchmarks/tritonbench-rocm/results.json
            benchmarks/kernelbench-rocm/results.csv
          args: --min-geomean 1.20 --max-speedup-drop 10% --allow regressed,suspect

      # A cache can be evicted. For a history that lasts, see history-pages.yml.
      - uses: actions/cache/restore@v5
        if: ${{ !cancelled() }}
        with:
          path: store
          key: store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: store-
      - name: Record, and look for steps
        if: ${{ !cancelled() }}
        run: |
          PATH="$RUNNER_TEMP/benchcompare-venv/bin:$PATH"  # where the action installed it
          benchcompare record benchmarks/tritonbench-rocm/results.json benchmarks/kernelbench-rocm/results.csv --to store --machine mi300x
          benchcompare trends store --fail-on-recent 7 -o benchcompare-report/trends.html
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: store
          key: store-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: { name: benchcompare-report, path: benchcompare-report }
