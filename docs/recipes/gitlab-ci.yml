# Merge requests on GitLab.
# Set BENCHCOMPARE_TOKEN to a masked project access token with the scope `api`.
kernel-benchmarks:
  tags: [gpu]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - python3 -m venv .venv && .venv/bin/pip install git+https://github.com/OWNER/benchcompare
    # Only a merged-results pipeline sets the first variable, and there the second is too old.
    - base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - env -u BENCHCOMPARE_TOKEN .venv/bin/benchcompare measure --against "$base" --budget 15m
      -o result.json -o report.html -o junit.xml -- pytest benchmarks/
  # A failure here does not change the job's result.
  after_script:
    - .venv/bin/benchcompare comment result.json --report-url "$CI_JOB_URL/artifacts/file/report.html"
      || echo "Warning - the comment could not be posted."
  artifacts:
    when: always
    paths: [report.html, result.json]
    reports:
      junit: junit.xml
