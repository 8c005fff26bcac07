# Merge requests on GitLab. Base is the merge base, measured in the same job as head.
# Set BENCHCOMPARE_TOKEN to a masked project access token with the scope `api`.
kernel-benchmarks:
  tags: [gpu]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - python3 -m venv .venv && .venv/bin/pip install git+https://github.com/OWNER/benchcompare
    - git worktree add --force --detach .base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - |
      status=0
      env -u BENCHCOMPARE_TOKEN .venv/bin/benchcompare measure --budget 15m \
        --base 'cd .base && ./bench --filter "$BENCHCOMPARE_FILTER" --out "$BENCHCOMPARE_OUT"' \
        --head './bench --filter "$BENCHCOMPARE_FILTER" --out "$BENCHCOMPARE_OUT"' \
        -o result.json -o report.html -o junit.xml || status=$?
      if [ "$status" -le 1 ]; then
        .venv/bin/benchcompare comment result.json --report-url "$CI_JOB_URL/artifacts/file/report.html"
      fi
      exit "$status"
  artifacts:
    when: always
    paths: [report.html, result.json]
    reports:
      junit: junit.xml
