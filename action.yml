name: benchcompare
description: Compare GPU kernel benchmarks, comment on the pull request, and fail on regressions.

inputs:
  head:
    description: Head's results, as a file, folder or glob. Give this or head-command.
    default: ""
  base:
    description: Base's results. Without a base, head's recommendations are audited.
    default: ""
  head-command:
    description: A command that benchmarks head, for `benchcompare measure`.
    default: ""
  base-command:
    description: A command that benchmarks base.
    default: ""
  args:
    description: More options, quoted as in a shell, such as --threshold 3% --fail-on backfired.
    default: ""
  comment:
    description: always, notable (only once there is something to say) or never.
    default: always
  comment-id:
    description: Keeps this job's comment apart from another's.
    default: default
  report-dir:
    description: Where result.json and report.html are written.
    default: benchcompare-report
  token:
    description: A token that may comment on pull requests.
    default: ${{ github.token }}
  python:
    description: A Python 3.11 or later.
    default: python3

outputs:
  passed:
    description: true or false.
    value: ${{ steps.compare.outputs.passed }}
  headline:
    description: The one-line answer.
    value: ${{ steps.compare.outputs.headline }}
  regressed:
    description: How many kernels regressed.
    value: ${{ steps.compare.outputs.regressed }}
  backfired:
    description: How many recommendations backfired.
    value: ${{ steps.compare.outputs.backfired }}

runs:
  using: composite
  steps:
    - name: Install
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        venv="$RUNNER_TEMP/benchcompare-venv"
        if [ ! -x "$venv/bin/benchcompare" ]; then
          "$PYTHON" -m venv "$venv"
          "$venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        fi

    - name: Compare
      id: compare
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        BASE_COMMAND: ${{ inputs.base-command }}
        HEAD_COMMAND: ${{ inputs.head-command }}
        ARGS: ${{ inputs.args }}
        REPORT_DIR: ${{ inputs.report-dir }}
      run: |
        bin="$RUNNER_TEMP/benchcompare-venv/bin"
        if [ -n "$HEAD_COMMAND$BASE_COMMAND" ]; then
          if [ -n "$HEAD$BASE" ]; then
            echo "Give results (base, head) or commands, not both." >&2
            exit 2
          fi
          words=(measure ${BASE_COMMAND:+--base "$BASE_COMMAND"} ${HEAD_COMMAND:+--head "$HEAD_COMMAND"})
        else
          words=(${BASE:+--base "$BASE"} ${HEAD:+--head "$HEAD"})
        fi
        words+=(-o "$REPORT_DIR/result.json" -o "$REPORT_DIR/report.html")
        # ARGS is split like a command line, but nothing in it is expanded or run.
        split='import os, shlex, sys; os.execv(sys.argv[1], sys.argv[1:] + shlex.split(os.environ["ARGS"]))'
        status=0
        "$bin/python" -I -c "$split" "$bin/benchcompare" "${words[@]}" || status=$?
        if [ "$status" -gt 1 ]; then exit "$status"; fi

    - name: Comment
      # A fork's or Dependabot's token cannot comment; see the workflow_run recipe.
      if: >-
        inputs.comment != 'never' &&
        github.event.pull_request.head.repo.full_name == github.repository &&
        github.actor != 'dependabot[bot]'
      shell: bash
      env:
        BENCHCOMPARE_TOKEN: ${{ inputs.token }}
        WHEN: ${{ inputs.comment }}
        COMMENT_ID: ${{ inputs.comment-id }}
        REPORT_DIR: ${{ inputs.report-dir }}
      run: |
        words=(--id "$COMMENT_ID" --report-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID")
        if [ "$WHEN" = notable ]; then words+=(--only-if-notable); fi
        "$RUNNER_TEMP/benchcompare-venv/bin/benchcompare" comment "$REPORT_DIR/result.json" "${words[@]}"

    - name: Gate
      shell: bash
      env:
        PASSED: ${{ steps.compare.outputs.passed }}
      run: test "$PASSED" = true
