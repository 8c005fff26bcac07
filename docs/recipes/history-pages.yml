# Keeps every night's results in a store on the branch benchmark-history, publishes the trends page,
# and fails for a week after a kernel gets slower. In Settings > Pages, choose "GitHub Actions".
name: benchmark history
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: benchmark-history

jobs:
  measure:
    runs-on: [self-hosted]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: ./bench --out results.json
      - uses: actions/upload-artifact@v7
        with: { name: results, path: results.json, if-no-files-found: error }

  # This job can write to the repository, so it runs none of the repository's code.
  publish:
    needs: measure
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with: { name: results }
      - uses: actions/setup-python@v7
        with: { python-version: "3.12" }
      - run: pip install git+https://github.com/OWNER/benchcompare

      - name: Record the run
        run: |
          if git fetch --depth 1 origin benchmark-history; then
            git worktree add -B benchmark-history history FETCH_HEAD
          else
            git worktree add --detach history
            git -C history switch --orphan benchmark-history
          fi
          benchcompare record results.json --to history/store --machine mi300x
          cd history
          git add store
          git -c user.name=benchcompare -c user.email=benchcompare@users.noreply.github.com \
            commit --allow-empty -m "Record $GITHUB_SHA"
          git push origin benchmark-history

      - name: Look for slowdowns
        run: |
          mkdir -p site
          benchcompare trends history/store --fail-on-recent 7 -o site/index.html

      # The page matters most on the nights when the gate fails.
      - uses: actions/upload-pages-artifact@v5
        id: upload
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        with: { path: site }
      - uses: actions/deploy-pages@v5
        id: pages
        if: ${{ !cancelled() && steps.upload.outcome == 'success' }}
