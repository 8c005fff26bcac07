# Pull requests from forks, part 2: comment, from the default branch.
# Nothing of the fork's is run. Its result is validated and rendered afresh, and the pull request
# is found from the head commit.
name: kernel benchmarks comment
on:
  workflow_run:
    workflows: [kernel benchmarks]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-python@v7
        with: { python-version: "3.12" }
      - run: pip install git+https://github.com/OWNER/benchcompare

      - uses: actions/download-artifact@v8
        with:
          name: benchcompare-report
          path: ${{ runner.temp }}/report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}

      - run: benchcompare comment "$RUNNER_TEMP/report/result.json" --report-url "$RUN_URL"
        env:
          GITHUB_TOKEN: ${{ github.token }}
          RUN_URL: ${{ github.event.workflow_run.html_url }}
